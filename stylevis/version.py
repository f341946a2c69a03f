"""What every signature names, beside the data."""

__version__ = "0.1.0"
SEED = 0
