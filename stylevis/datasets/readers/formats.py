"""The first step: a file's bytes to a table. A workbook may give one for each split."""

import re
from pathlib import PurePosixPath

from stylevis.datasets import formulas
from stylevis.datasets.readers import delimited, exported, line_formats, names, spreadsheet, structured
from stylevis.datasets.readers.decoding import decode, with_line_feeds
from stylevis.datasets.readers.options import Options
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError, counted

UNREAD = {".p", ".pkl", ".pickle", ".pt", ".npy", ".bin", ".xls", ".ods", ".doc", ".docx", ".pdf", ".arrow"}
OPTIONS = ("encoding", "separator", "quoting", "header", "sheet")


def suffix(file: str) -> str:
    return PurePosixPath(file).suffix.lower()


def read(content: bytes, file: str, options: Options) -> list[Table]:
    if suffix(file) in UNREAD:
        raise StyleVisError(
            f"StyleVis does not open {suffix(file)} files. Save {file} as CSV, xlsx or Parquet."
        )
    if content.startswith(b"PAR1") or suffix(file) == ".parquet":
        tables = [structured.read_parquet(content, file)]
    elif content.startswith(b"PK\x03\x04") or suffix(file) in (".xlsx", ".xlsm"):
        tables = spreadsheet.read(content, file, options)
    elif not options.given(*OPTIONS) and (ours := exported.delimited(content, file)):
        tables = [ours]
    else:
        tables = [_read_text(content, file, options)]
    for table in tables:
        table.split = names.split_of(table.file)
    return tables


def _read_text(content: bytes, file: str, options: Options) -> Table:
    text, encoding = decode(content, file, options.encoding)
    text, strays = with_line_feeds(text)
    if suffix(file) in (".json", ".jsonl", ".ndjson") or re.match(r'\s*\[?\s*\{\s*"[^"]*"\s*:', text):
        table = structured.read_json(text, file)
        table.is_export = text.startswith(f'{exported.JSON_LINE}"')
    elif known := line_formats.read(text, file):
        table = known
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
