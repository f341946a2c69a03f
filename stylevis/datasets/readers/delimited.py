"""CSV, TSV and their kin: finding the separator, and whether a quotation mark is syntax or text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from stylevis.datasets import limits
from stylevis.datasets.readers.decoding import lines
from stylevis.datasets.readers.grid import HEAD, to_table
from stylevis.datasets.readers.table import Options, Row, Table
from stylevis.errors import StyleVisError

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|"}
_BY_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_UNQUOTED: dict[str, Any] = {"quoting": csv.QUOTE_NONE}
_QUOTED: tuple[dict[str, Any], ...] = ({}, {"escapechar": "\\", "doublequote": False})


class _BrokenQuotes(StyleVisError):
    pass


def read(text: str, name: str, options: Options, alone: bool = True) -> Table:
    """A file that is not `alone` may have a single column, since its name can be its label."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS + 1))
    separator = _given(options.separator)
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # a spreadsheet's note to itself
        text, separator = text[hint.end() :], separator or hint[1]
    separator = separator or _separator(text, name, alone)
    dialect = _dialect(text, name, separator, options.quoting)
    table = to_table(_rows(lines(text), name, separator, dialect), name, options)
    called = {character: word for word, character in SEPARATORS.items()}.get(separator, separator)
    quoting = "none: a quotation mark is text" if dialect is _UNQUOTED else "double quotes"
    quoting += ", escaped by backslashes" * ("escapechar" in dialect)
    table.choices = {"separator": called, "quoting": quoting} | table.choices
    return table


def _given(separator: str | None) -> str | None:
    character = {**SEPARATORS, r"\t": "\t"}.get(separator or "", separator)
    if character is not None and (len(character) != 1 or character in '"\r\n'):
        raise StyleVisError(f"{separator!r} cannot be a separator. Give --separator one character, or `tab`.")
    return character


def _rows(source: Iterable[str], name: str, separator: str, dialect: dict[str, Any]) -> Iterator[Row]:
    quoted = dialect is not _UNQUOTED
    if "escapechar" in dialect:  # the csv module would also swallow the backslash of C:\new
        source = (re.sub(r'\\["\\]?', lambda match: match[0].ljust(2, "\\"), line) for line in source)
    reader = csv.reader(
        source, delimiter=separator, **{"strict": True, "skipinitialspace": quoted, **dialect}
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error) and reader.line_num == line:
            raise limits.text_too_long(name, line) from error
        raise _BrokenQuotes(
            f"{name}, line {line}: a quotation mark opens a cell and does not close it properly. Correct the "
            "line, or pass --no-quoting if quotation marks are part of the text."
        ) from error


def _separator(text: str, name: str, alone: bool) -> str:
    """The one that cuts most rows into the same number of cells. A tab wins a tie: prose has none."""
    sample = list(islice(lines(text), HEAD))
    usual = _BY_SUFFIX.get(PurePosixPath(name).suffix.lower())

    def evenness(separator: str, dialect: dict[str, Any]) -> float:
        try:
            rows = [cells for _, cells in _rows(sample, name, separator, dialect) if "".join(cells).strip()]
        except _BrokenQuotes:
            return 0
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return widths.most_common(1)[0][1] / len(rows) if widths else 0

    def rank(separator: str) -> tuple[float, bool, bool, bool]:
        even = max(evenness(separator, {"strict": False}), evenness(separator, _UNQUOTED))
        # Prose has commas, each before a space; a separator is seldom followed by one.
        tight = any(re.search(f"{re.escape(separator)}[^ \n]", line) for line in sample)
        return even + (0.3 if separator == "\t" and even else 0), tight, separator != ",", separator == usual

    best = max(SEPARATORS.values(), key=rank)
    if not alone and usual and rank(best)[0] < 0.5:
        return usual
    if text.strip() and (rank(best)[0] == 0 or (not usual and not rank(best)[1])):
        raise StyleVisError(
            f"{name} has one text a line, and nothing to compare it with. Give a second, line-aligned file, "
            "or name the character between its columns with --separator."
        )
    return best


def _dialect(text: str, name: str, separator: str, quoting: bool | None) -> dict[str, Any]:
    if quoting is False:
        return _UNQUOTED
    if '"' not in text:
        return _QUOTED[0]
    failure = None
    for dialect in _QUOTED[: 1 + ('\\"' in text)]:
        try:
            widths = Counter(len(cells) for _, cells in _rows(lines(text), name, separator, dialect) if cells)
        except _BrokenQuotes as error:
            failure = failure or error
            continue
        return dialect if quoting or _quotes_are_syntax(text, name, separator, widths) else _UNQUOTED
    plain = _plain_widths(text, separator)
    if quoting or (separator != "\t" and len(plain) > 1) or _quoted_heading(text, separator):
        raise failure or AssertionError
    return _UNQUOTED


def _plain_widths(text: str, separator: str) -> Counter[int]:
    return Counter(line.count(separator) + 1 for line in lines(text) if line != "\n")


def _quoted_heading(text: str, separator: str) -> bool:
    return bool(re.match(rf'"\w*"({re.escape(separator)}"\w*")+[\r\n]', text))


def _quotes_are_syntax(text: str, name: str, separator: str, widths: Counter[int]) -> bool:
    """For a file that reads either way. Tab-separated corpora seldom quote; a program that does has reason to."""
    if separator != "\t":
        return True
    quoted, bare = [], []
    for cell in re.finditer(r'(?<![^\t\r\n]) *(?:"([^"]*(?:""[^"]*)*)"|([^\t\r\n]+))', text):
        if cell[1] is not None:
            quoted.append(cell)
        else:
            bare.append(cell[2])
    if not quoted:
        return True
    plain = _plain_widths(text, separator)
    if plain != widths and len(plain) > 1:
        return True
    if any('"' in cell for cell in bare):  # a program that quotes would have quoted this cell too
        return False
    every_text = not any(re.search(r"[^\W\d]", cell) for cell in bare[max(widths) :])
    if plain != widths and not _quoted_heading(text, separator):
        raise _ambiguous(text, name, next(cell.start() for cell in quoted if re.search(r"[\t\r\n]", cell[1])))
    if every_text or any('""' in cell[1] for cell in quoted):
        return True
    # Spreadsheets also quote every cell that has a comma, and dialogue looks just the same.
    return all("," in cell[1] for cell in quoted) and not any("," in cell for cell in bare)


def _ambiguous(text: str, name: str, position: int) -> _BrokenQuotes:
    line = sum(1 for _ in lines(text[: position + 1]))
    return _BrokenQuotes(
        f"{name}, line {line}: a quotation mark could enclose a cell or be part of the text, and the rows "
        "differ. Pass --quoting or --no-quoting."
    )
