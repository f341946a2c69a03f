"""The first step: a file's bytes to a table.

A new format is a `TextFormat` or `BinaryFormat` in a file of this folder. A file is in a format if it has the
format's suffix, or starts as the format does. Any other file is delimited or plain text.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from stylevis import registry
from stylevis.datasets import formulas
from stylevis.datasets.readers import exported, names
from stylevis.datasets.readers.decoding import decode, with_line_feeds
from stylevis.datasets.readers.formats import delimited
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError, counted

UNREAD = {".p", ".pkl", ".pickle", ".pt", ".npy", ".bin", ".xls", ".ods", ".doc", ".docx", ".pdf"}
OPTIONS = ("encoding", "separator", "quoting", "header", "sheet")
_START = 100_000  # characters, by which a text format is recognised


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    suffixes: tuple[str, ...] = ()
    rank: int = 100  # the lowest is tried first


@dataclass(frozen=True, kw_only=True)
class BinaryFormat(Format):
    read: Callable[[bytes, str, ReadOptions], list[Table]]
    magic: bytes


@dataclass(frozen=True, kw_only=True)
class TextFormat(Format):
    read: Callable[[str, str], Table]  # from the decoded text and the file's name
    pattern: str = r"(?!)"  # which matches nothing


@cache
def _formats() -> list[Format]:
    return list(registry.instances(__name__, Format, "name").values())


def suffix(file: str) -> str:
    return PurePosixPath(file).suffix.lower()


def is_known_by_suffix(file: str) -> bool:
    """Say whether the file's name rules out that it is plain or delimited text."""
    return suffix(file) in UNREAD or any(suffix(file) in each.suffixes for each in _formats())


def read(content: bytes, file: str, options: ReadOptions) -> list[Table]:
    """Return the file's table. A workbook may give one for each split."""
    tables = _read_bytes(content, file, options)
    for table in tables:
        table.split = names.split_of(table.file)
    return tables


def _read_bytes(content: bytes, file: str, options: ReadOptions) -> list[Table]:
    if suffix(file) in UNREAD:
        raise StyleVisError(
            f"StyleVis does not open {suffix(file)} files. Save {file} as CSV, xlsx or Parquet."
        )
    for each in _formats():
        if isinstance(each, BinaryFormat) and (
            suffix(file) in each.suffixes or content.startswith(each.magic)
        ):
            return each.read(content, file, options)
    table = None if options.given(*OPTIONS) else exported.read_csv(content, file)
    if table is None:
        text, encoding = decode(content, file, options.encoding)
        text, strays = with_line_feeds(text)
        table = _read_text(text, file, options)
        table.options += ("encoding",)
        table.choices = {"encoding": encoding} | table.choices
        if strays:
            table.choices["carriage returns"] = f"{counted(strays, 'stray one')} read as a space"
    if formulas.is_our_export(content, table.cells) and (table.is_export or "format" not in table.choices):
        guarded, table.cells = table.cells, formulas.unguarded(table.cells)
        if not guarded.equals(table.cells):
            table.choices["apostrophes"] = "taken off where an export had guarded against formulas"
    return [table]


def _read_text(text: str, file: str, options: ReadOptions) -> Table:
    for each in _formats():
        if isinstance(each, TextFormat) and (
            suffix(file) in each.suffixes or re.search(each.pattern, text[:_START])
        ):
            table = each.read(text, file)
            table.choices["format"] = each.name
            return table
    return delimited.read(text, file, options)
