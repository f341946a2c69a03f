"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from stylevis.datasets import limits
from stylevis.datasets.readers import join, names
from stylevis.datasets.readers.formats import BinaryFormat, delimited
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Row, Table, as_text
from stylevis.errors import StyleVisError, listed


def read(content: bytes, name: str, options: ReadOptions) -> list[Table]:
    """Return the one sheet that holds a table, or each of several that are named after splits."""
    import openpyxl

    try:
        entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
        limits.check_unpacked(sum(entry.file_size for entry in entries), name)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            values = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=False)
            titles = _choose(values, name, options.sheet)
            tables = []
            for title in titles:
                label = f"{name}/{title}" if len(titles) > 1 else name
                table = delimited.from_rows(_rows(values[title], formulas[title]), label, options)
                table.choices = {"sheet": listed(titles)} | table.choices
                table.options = ("sheet", "header")
                tables.append(table)
            return tables
    except StyleVisError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise StyleVisError(
            f"{name} is not a readable workbook ({error}). Save it again as xlsx or CSV."
        ) from error


def _choose(book: Any, name: str, wanted: str | None) -> list[str]:
    titles = [sheet.title for sheet in book.worksheets]
    if wanted is not None:
        if wanted not in titles:
            raise StyleVisError(f"{name} has no sheet {wanted!r}. Give --sheet one of: {listed(titles)}.")
        return [wanted]
    tables = [
        sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible" and _holds_table(sheet)
    ]
    if len(tables) > 1 and not all(title.strip().casefold() in names.SPLIT_NAMES for title in tables):
        raise StyleVisError(f"{name} has several sheets with data. Give --sheet one of: {listed(tables)}.")
    return tables or titles[:1]


def _holds_table(sheet: Any) -> bool:
    sheet.reset_dimensions()  # programs often record them wrongly
    rows = sheet.iter_rows(max_row=50, values_only=True)
    wide = [row for row in rows if len(row) - row.count(None) > 1]
    return len(wide) > 1


def _rows(values: Any, formulas: Any) -> Iterator[Row]:
    """Yield the rows. A text that starts with `=` is saved as a formula with no result, and is read as typed."""
    values.reset_dimensions()
    formulas.reset_dimensions()
    for line, (row, typed) in enumerate(zip(values.rows, formulas.values, strict=True), 1):
        cells = []
        for cell, formula in zip(row, typed, strict=True):
            has_no_result = cell.value is None and cell.data_type == "n"
            text = as_text(formula if has_no_result else cell.value)
            cells.append(re.sub(r"(?:_x000D_|\r)\n?", "\n", text))
        yield line, cells[: join.lengths(cells).start]


XLSX = BinaryFormat(name="xlsx", suffixes=(".xlsx", ".xlsm"), magic=b"PK\x03\x04", read=read)
