"""CSV that a spreadsheet opens as text, and that reads back unchanged.

A cell that a spreadsheet would take for a formula gains an apostrophe. So does one that only looks guarded,
which lets the reader take exactly one off again.
"""

import csv
import re
from collections.abc import Iterable

import pandas as pd

_FORMULA = r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])"


def to_csv(table: pd.DataFrame, separator: str = ",") -> bytes:
    def guarded(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell

    safe = table.astype(object).map(guarded).rename(columns=guarded)
    return safe.to_csv(
        sep=separator, index=False, lineterminator="\r\n", quoting=csv.QUOTE_NONNUMERIC
    ).encode("utf-8-sig")


def is_our_export(content: bytes, columns: Iterable[str]) -> bool:
    """Say whether `to_csv` wrote it. A spreadsheet never quotes a heading, and only our rows have a file and line."""
    return content.startswith('"'.encode("utf-8-sig")) or {"split", "file", "line"} <= set(columns)


def unguarded(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the cells and headings without the apostrophes that `to_csv` added."""
    guard = f"\\A'({_FORMULA})"
    restored = cells.apply(lambda column: column.str.replace(guard, r"\1", regex=True))
    return restored.rename(columns=lambda heading: re.sub(guard, r"\1", heading))
