"""What every signature names, beside the data."""

__version__ = "0.2.0"
SEED = 0
