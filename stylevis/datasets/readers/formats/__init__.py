"""The first step: a file's bytes to a table. A new format is an instance of `Format` in a file of this folder."""

from functools import cache

from stylevis import registry
from stylevis.datasets import formulas
from stylevis.datasets.readers import delimited, exported, names
from stylevis.datasets.readers.decoding import decode, with_line_feeds
from stylevis.datasets.readers.formats.base import BinaryFormat, Format, TextFormat, suffix
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError, counted

UNREAD = {".p", ".pkl", ".pickle", ".pt", ".npy", ".bin", ".xls", ".ods", ".doc", ".docx", ".pdf", ".arrow"}
OPTIONS = ("encoding", "separator", "quoting", "header", "sheet")


@cache
def every() -> list[Format]:
    return list(registry.instances(__name__, Format, "name").values())


def is_known_by_suffix(file: str) -> bool:
    """Say whether the file's name rules out that it is plain or delimited text."""
    return suffix(file) in UNREAD or any(suffix(file) in each.suffixes for each in every())


def read(content: bytes, file: str, options: ReadOptions) -> list[Table]:
    """Return the file's table. A workbook may give one for each split."""
    if suffix(file) in UNREAD:
        raise StyleVisError(
            f"StyleVis does not open {suffix(file)} files. Save {file} as CSV, xlsx or Parquet."
        )
    if binary := next(
        (each for each in every() if isinstance(each, BinaryFormat) and each.fits(content, file)), None
    ):
        tables = binary.read(content, file, options)
    elif not options.given(*OPTIONS) and (ours := exported.delimited(content, file)):
        tables = [ours]
    else:
        tables = [_read_text(content, file, options)]
    for table in tables:
        table.split = names.split_of(table.file)
    return tables


def _read_text(content: bytes, file: str, options: ReadOptions) -> Table:
    text, encoding = decode(content, file, options.encoding)
    text, strays = with_line_feeds(text)
    if known := next(
        (each for each in every() if isinstance(each, TextFormat) and each.fits(text, file)), None
    ):
        table = known.read(text, file)
        table.choices["format"] = known.name
    else:
        table = delimited.read(text, file, options)
        is_ours = formulas.is_our_export(content, table.cells.columns)
        if is_ours and (restored := formulas.unguarded(table.cells)) is not None:
            table.cells = restored
            table.choices["apostrophes"] = formulas.NOTE
    table.choices = {"encoding": encoding} | table.choices
    if strays:
        table.choices["carriage returns"] = f"{counted(strays, 'stray one')} read as a space"
    table.options += ("encoding",)
    return table
