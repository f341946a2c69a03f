"""The measures: data in, a frozen dataclass out."""
