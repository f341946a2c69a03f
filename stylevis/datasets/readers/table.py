"""What passes between the steps of reading: a table for each file, and then the rows of them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import pandas as pd

from stylevis.datasets import limits
from stylevis.datasets.dataset import Skipped
from stylevis.errors import StyleVisError

Row = tuple[int, Sequence[str]]  # a line number and its cells
_BLOCK_ROWS = 50_000


@dataclass(eq=False)
class Table:
    """Cells as strings, indexed by their line in `file`. A file with a text on each line has one column."""

    file: str
    cells: pd.DataFrame
    named: bool = True  # False where the columns are only numbered
    choices: dict[str, str] = field(default_factory=dict)  # what the reader worked out
    skipped: list[Skipped] = field(default_factory=list)
    options: tuple[str, ...] = ()  # those that apply to its format
    split: str | None = None
    is_export: bool = False  # whether StyleVis wrote it, so that the columns' order gives their roles
    details: bytes | None = None  # of the dataset that it was exported from, as JSON

    @property
    def width(self) -> int:
        return len(self.cells.columns)

    def skipped_for_lacking(self, role: str) -> Skipped:
        """Return the record of a whole file that gives no row, such as a shared task's test file."""
        reason = f"this file has no {role}, so its {len(self.cells):,} rows are left out"
        return Skipped(int(self.cells.index[0]) if len(self.cells) else 1, reason, self.file)


@dataclass(frozen=True)
class Part:
    """What a dataset's publisher says of one of its files."""

    split: str | None = None
    language: str = ""
    subset: str = ""  # the name of a part that is neither a split nor a language, such as a domain


@dataclass
class Reading:
    """Rows in a dataset's columns, with how they were found. The other fields are those of `Info`."""

    rows: pd.DataFrame
    choices: dict[str, str]
    styles: tuple[str, ...] = ()
    skipped: list[Skipped] = field(default_factory=list)
    columns: tuple[str, ...] = ()
    kept: dict[str, str] = field(default_factory=dict)


def frame(rows: Iterable[Row], file: str, headings: Sequence[str] | None = None) -> pd.DataFrame:
    """Return the rows padded or cut to fit the headings, or else padded to the widest and numbered from 0.

    A blank heading becomes its column's number, from 1, and a repeated one gains that number.
    """
    width = None if headings is None else len(headings)
    limits.check_columns(width or 0, file)
    remaining = iter(rows)
    blocks: list[pd.DataFrame] = []
    while block := list(islice(remaining, _BLOCK_ROWS)):  # a block at a time, to spare memory
        limits.check_rows(len(blocks) * _BLOCK_ROWS + len(block), file)
        columns = islice(zip_longest(*(cells for _, cells in block), fillvalue=""), width)
        blocks.append(pd.DataFrame(dict(enumerate(columns)), [line for line, _ in block], dtype="str"))
    if len(blocks) == 1 and blocks[0].shape[1] == width:  # as for each of a folder's many small files
        cells = blocks[0]
    else:
        cells = pd.concat(blocks) if blocks else pd.DataFrame()
        cells = cells.reindex(columns=range(width or cells.shape[1])).astype("str").fillna("")
    if headings is not None:
        cells.columns = unique(headings)
    return cells


def unique(headings: Iterable[str]) -> list[str]:
    seen: list[str] = []
    for number, heading in enumerate(headings, 1):
        seen.append(heading if heading and heading not in seen else f"{heading} {number}".strip())
    return seen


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


def empty_file(file: str) -> StyleVisError:
    return StyleVisError(f"{file} is empty. Give a file with a row for each pair or text.")
