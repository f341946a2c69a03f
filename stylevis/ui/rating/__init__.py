"""The Rating page."""
