"""Results as the values that JSON can hold."""

import math
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np
import pandas as pd


def as_json(value: Any) -> Any:
    """Return the value as lists, dictionaries and plain scalars. A figure that is not finite becomes None."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, pd.DataFrame):
        return as_json(value.to_dict("records"))
    if is_dataclass(value):
        return as_json(vars(value))
    return as_json(value()) if callable(value) else [as_json(item) for item in value]
