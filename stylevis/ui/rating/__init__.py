"""The Rating page: taking part in a study and, for the host, making one, leading it and reading its results."""
