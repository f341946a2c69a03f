"""What the readers share: the user's options, and a table of texts with the line of each row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import pandas as pd

from stylevis.datasets import limits
from stylevis.datasets.dataset import Skipped


@dataclass(frozen=True)
class Options:
    """Whatever is left at None is worked out from the files."""

    source: str | None = None
    target: str | None = None
    references: Sequence[str] | None = None
    text: str | None = None
    label: str | None = None
    group: str | None = None
    split: str | None = None
    labelled: bool = False  # each text file holds one label
    resplit: bool = False
    styles: Sequence[str] | None = None
    language: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quoting: bool | None = None
    header: bool | None = None
    sheet: str | None = None


@dataclass
class Table:
    """Cells as strings, indexed by their line in `file`."""

    file: str
    cells: pd.DataFrame
    named: bool = True  # False where the columns are only numbered
    choices: dict[str, str] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)


Row = tuple[int, Sequence[str]]  # a line number and its cells


def frame(rows: Iterable[Row], name: str, width: int | None = None) -> pd.DataFrame:
    """Rows padded or cut to `width`, or padded to the widest; gathered a block at a time to keep Python objects few."""
    limits.check_columns(width or 0, name)
    remaining, blocks, count = iter(rows), [], 0
    while block := list(islice(remaining, 50_000)):
        limits.check_rows(count := count + len(block), name)
        columns = islice(zip_longest(*(cells for _, cells in block), fillvalue=""), width)
        blocks.append(pd.DataFrame(dict(enumerate(columns)), [line for line, _ in block], dtype="str"))
    cells = pd.concat(blocks) if blocks else pd.DataFrame()
    return cells.reindex(columns=range(width or cells.shape[1])).astype("str").fillna("")


def as_text(value: object) -> str:
    """A cell of a typed format as the user would see it. Only a true null is blank."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return ""
    if isinstance(value, bytes):
        return "" if b"\0" in value else value.decode(errors="replace")  # an image, say, is no text
    return (
        str(int(value))
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15
        else str(value)
    )
