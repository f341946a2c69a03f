"""Text files: whether each line is one text or a row of cells, and whether a quotation mark is syntax or text.

The usual sniffers cannot tell: they cut plain sentences at their commas, and take dialogue for quoted cells.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from stylevis.datasets import limits
from stylevis.datasets.readers import header, names
from stylevis.datasets.readers.decoding import lines
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Row, Table, frame
from stylevis.errors import StyleVisError

NONE = "none"
SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", NONE: NONE}
_UNQUOTED: dict[str, Any] = {"quoting": csv.QUOTE_NONE}
_QUOTED: dict[str, Any] = {}
_ESCAPED: dict[str, Any] = {"escapechar": "\\", "doublequote": False}
_OPTIONS = ("separator", "quoting", "header")
# The share of rows that a separator must cut into the same number of cells.
_LEAST_EVENNESS, _LEAST_TAB_EVENNESS = 0.5, 0.3
_TAB_BONUS = 0.3  # prose has no tabs, so they win a near tie


class _BrokenQuotes(StyleVisError):
    pass


def read(text: str, name: str, options: ReadOptions) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS + 1))
    separator = _given(options.separator)
    if hint := re.match(r'"?sep=(.)"?(?=\n)', text):  # a spreadsheet's note to itself
        text = text[hint.end() :]
        separator = separator or hint[1]
    separator = separator or _separator(text)
    if separator == NONE:
        return _one_column(text, name, options)
    dialect = _dialect(text, name, separator, options.quoting)
    table = header.to_table(_rows(lines(text), name, separator, dialect), name, options)
    called = {character: word for word, character in SEPARATORS.items()}.get(separator, separator)
    if dialect is _UNQUOTED:
        quoting = "none: a quotation mark is text"
    elif dialect is _ESCAPED:
        quoting = "double quotes, escaped by backslashes"
    else:
        quoting = "double quotes"
    table.choices = {"separator": called, "quoting": quoting} | table.choices
    table.options = _OPTIONS
    return table


def _given(separator: str | None) -> str | None:
    character = {**SEPARATORS, r"\t": "\t"}.get(separator or "", separator)
    if character not in (None, NONE) and not re.fullmatch(r'[^"\r\n]', str(character)):
        raise StyleVisError(
            f"{separator!r} cannot be a separator. Give --separator one character, `tab` or `none`."
        )
    return character


def _one_column(text: str, name: str, options: ReadOptions) -> Table:
    """Blank lines stay, since another file may be aligned with this one."""
    is_sheet = name.lower().endswith((".csv", ".tsv"))
    rows: Iterable[Row] = ((number, [line.removesuffix("\n")]) for number, line in enumerate(lines(text), 1))
    choices = {}
    quoted = options.quoting
    if quoted is None:
        quoted = name.lower().endswith(".csv") and _is_quoted_column(text)
    if quoted:
        rows = _rows(lines(text), name, "\0", _QUOTED)
        choices["quoting"] = "double quotes"
    cells = frame(rows, name, 1)
    named = options.header
    if named is None:
        named = is_sheet and len(cells) > 0 and header.is_lone_heading(cells.iat[0, 0], name)
    if not (named and len(cells)):
        return Table(
            name, cells.set_axis(["1"], axis="columns"), named=False, choices=choices, options=_OPTIONS
        )
    choices["header"] = "line 1"
    body = cells[1:].set_axis([cells.iat[0, 0].strip()], axis="columns")
    return Table(name, body, choices=choices, options=_OPTIONS)


def _is_quoted_column(text: str) -> bool:
    """Say whether a program wrote it as CSV, which quotes every text that has a comma or a quotation mark."""
    return '"' in text and bool(re.fullmatch(r'(?:(?:"(?:[^"]++|"")*+"|[^",\n]*+)(?:\n|\Z))*+', text))


def _rows(source: Iterable[str], name: str, separator: str, dialect: dict[str, Any]) -> Iterator[Row]:
    if dialect is _ESCAPED:  # the csv module would also swallow the backslash of C:\new
        source = (re.sub(r'\\["\\]?', lambda match: match[0].ljust(2, "\\"), line) for line in source)
    settings = {"strict": True, "skipinitialspace": dialect is not _UNQUOTED, **dialect}
    reader = csv.reader(source, delimiter=separator, **settings)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error) and reader.line_num == line:
            raise limits.text_too_long(name, line) from error
        raise _BrokenQuotes(
            f"{name}, line {line}: a quotation mark opens a cell and does not close it properly. Correct the line, "
            "or turn --quoting off (`--no-quoting`) if quotation marks are part of the text."
        ) from error


def _separator(text: str) -> str:
    """Return the one that cuts most rows into the same number of cells, unless it looks like punctuation."""
    sample = [line[: limits.TEXT_CHARACTERS] for line in islice(lines(text), header.HEAD) if line.strip()]
    ranks = {}
    for separator in ",;|\t":
        evenness = max(_evenness(sample, separator, dialect) for dialect in ({"strict": False}, _UNQUOTED))
        if separator == "\t" and evenness >= _LEAST_TAB_EVENNESS:
            ranks[separator] = evenness + _TAB_BONUS
        elif evenness >= _LEAST_EVENNESS and not _is_punctuation(sample, separator, evenness):
            ranks[separator] = evenness
    return max(reversed(ranks), key=ranks.__getitem__, default=NONE)


def _evenness(sample: list[str], separator: str, dialect: dict[str, Any]) -> float:
    try:
        widths = [len(cells) for _, cells in _rows(sample, "", separator, dialect) if cells]
    except StyleVisError:
        return 0
    cut = Counter(width for width in widths if width > 1)
    return max(cut.values()) / len(widths) if cut else 0


def _is_punctuation(sample: list[str], separator: str, evenness: float) -> bool:
    """In a sentence a space follows it, and no heading stands above."""
    if (
        any(names.denotes(cell, names.KNOWN) for cell in sample[0].split(separator))
        and separator in sample[0]
    ):
        return False
    if separator != "," and evenness >= 0.9 and len(sample) >= 5:
        return False
    mark = re.escape(separator)
    tight = re.compile(rf'{mark}(?![ \n"”’]|\d{{3}}\b ?\w|$)|{mark} *"\S|"{mark}|\d{mark}$')
    # Inside a quoted cell, which may run over several lines, it is punctuation in any case.
    outside = re.sub(rf'(?<![^\n{mark}])"(?:[^"]|"")*+"(?![^\n{mark}])', '""', "".join(sample))
    holding = [line for line in lines(outside) if separator in line]
    return sum(bool(tight.search(line)) for line in holding) < len(holding) / 2


def _dialect(text: str, name: str, separator: str, quoting: bool | None) -> dict[str, Any]:
    if quoting is False:
        return _UNQUOTED
    if '"' not in text:
        return _QUOTED
    failures = []
    candidates = [_QUOTED]
    if '\\"' in text:
        candidates.append(_ESCAPED)
    for dialect in candidates:
        try:
            widths = Counter(len(cells) for _, cells in _rows(lines(text), name, separator, dialect) if cells)
        except _BrokenQuotes as error:
            failures.append(error)
            continue
        if quoting or separator != "\t" or _tsv_is_quoted(text, name, widths):
            return dialect
        return _UNQUOTED
    is_uneven = separator != "\t" and len(_unquoted_widths(text, separator)) > 1
    if quoting or is_uneven or _has_quoted_heading(text, separator):
        raise failures[0]
    return _UNQUOTED


def _unquoted_widths(text: str, separator: str) -> Counter[int]:
    return Counter(line.count(separator) + 1 for line in lines(text) if line != "\n")


def _has_quoted_heading(text: str, separator: str) -> bool:
    return bool(re.match(rf'"\w*"({re.escape(separator)}"\w*")+\n', text))


def _tsv_is_quoted(text: str, name: str, widths: Counter[int]) -> bool:
    """Decide for a file that reads either way.

    Tab-separated corpora seldom quote; a program that does has reason to.
    """
    quoted, bare = [], []
    for cell in re.finditer(r'(?<![^\t\n]) *(?:"([^"]*(?:""[^"]*)*)"|([^\t\n]+))', text):
        if cell[1] is not None:
            quoted.append(cell)
        else:
            bare.append(cell[2])
    unquoted_widths = _unquoted_widths(text, "\t")
    if not quoted or (unquoted_widths != widths and len(unquoted_widths) > 1):
        return True
    if any('"' in cell for cell in bare):  # a program that quotes would have quoted this cell too
        return False
    if unquoted_widths != widths and not _has_quoted_heading(text, "\t"):
        start = next(cell.start() for cell in quoted if re.search(r"[\t\n]", cell[1]))
        line = text.count("\n", 0, start) + 1
        raise _BrokenQuotes(
            f"{name}, line {line}: a quotation mark could enclose a cell or be part of the text, and the rows "
            "differ. Turn --quoting on, or off (`--no-quoting`)."
        )
    quotes_every_text = not any(re.search(r"[^\W\d]", cell) for cell in bare[max(widths) :])
    if quotes_every_text or any('""' in cell[1] for cell in quoted):
        return True
    # Spreadsheets also quote every cell that has a comma, and dialogue looks just the same.
    return all("," in cell[1] for cell in quoted) and not any("," in cell for cell in bare)
