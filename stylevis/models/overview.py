"""Tables that a kind of model hands to a page or a command, which know nothing of what is in them."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of its download, and its key in JSON
    heading: str = ""
    frame: pd.DataFrame | None = None
    note: str = ""
    formats: dict[str, str] = field(default_factory=dict)  # by column, as printf has them
    records: Any = None  # for JSON


@dataclass(frozen=True)
class Overview:
    """A kind's view on the Experiments page."""

    finding: str
    tables: list[Table]
