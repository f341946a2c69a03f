"""What passes between the steps of reading: a table for each file, and then the rows of them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import pandas as pd

from stylevis.datasets import limits
from stylevis.datasets.dataset import Skipped

Row = tuple[int, Sequence[str]]  # a line number and its cells
_BLOCK_ROWS = 50_000


@dataclass
class Table:
    """Cells as strings, indexed by their line in `file`. A file with a text on each line has one column."""

    file: str
    cells: pd.DataFrame
    named: bool = True  # False where the columns are only numbered
    choices: dict[str, str] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    options: tuple[str, ...] = ()  # those that bear on its format
    split: str | None = None
    is_export: bool = (
        False  # whether the file bears StyleVis's own mark, so that its columns' order says their roles
    )
    details: bytes | None = None  # of the dataset that it was exported from, as JSON

    @property
    def width(self) -> int:
        return len(self.cells.columns)


@dataclass
class Reading:
    """Rows in a dataset's own columns, with how they were found."""

    rows: pd.DataFrame
    styles: tuple[str, ...]  # of pairs, or the labels in the order of the user's files
    choices: dict[str, str]
    columns: tuple[str, ...]  # the columns or files that were chosen among
    skipped: list[Skipped] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)


def frame(rows: Iterable[Row], name: str, width: int | None = None) -> pd.DataFrame:
    """Return rows padded or cut to `width`, or padded to the widest. They go a block at a time, to spare memory."""
    limits.check_columns(width or 0, name)
    remaining = iter(rows)
    blocks = []
    count = 0
    while block := list(islice(remaining, _BLOCK_ROWS)):
        count += len(block)
        limits.check_rows(count, name)
        columns = islice(zip_longest(*(cells for _, cells in block), fillvalue=""), width)
        blocks.append(pd.DataFrame(dict(enumerate(columns)), [line for line, _ in block], dtype="str"))
    if len(blocks) == 1 and blocks[0].shape[1] == width:  # as for each of a folder's many small files
        return blocks[0]
    cells = pd.concat(blocks) if blocks else pd.DataFrame()
    return cells.reindex(columns=range(width or cells.shape[1])).astype("str").fillna("")


def as_text(value: object) -> str:
    """Return a cell of a typed format as the user would see it. Only a true null is blank."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT or value != value:  # the last is NaN
        return ""
    if isinstance(value, bytes):
        return "" if b"\0" in value else value.decode(errors="replace")  # an image, say, is no text
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value)


def lacking(table: Table, role: str) -> Skipped:
    """Return the record of a whole file that gives no row, such as a shared task's test file."""
    reason = f"this file has no {role}, so its {len(table.cells):,} rows are left out"
    return Skipped(int(table.cells.index[0]) if len(table.cells) else 1, reason, table.file)
