"""The audit's checks. A new one is a subclass of `Check` or `RowCheck` in a file of this folder."""
