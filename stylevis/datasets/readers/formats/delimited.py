"""Plain and delimited text: its separator, whether a quotation mark is syntax or text, and where its header is.

The usual sniffers cannot tell: they split plain sentences at their commas, and take dialogue for quoted cells.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median
from typing import Any

from stylevis.datasets import limits
from stylevis.datasets.dataset import Skipped
from stylevis.datasets.readers import join, names
from stylevis.datasets.readers.decoding import BrokenQuotes, csv_rows, lines
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Row, Table, empty_file, frame
from stylevis.errors import StyleVisError, counted

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "none": "none"}
_UNQUOTED = "none: a quotation mark is text"
_QUOTED = "double quotes"
_ESCAPED = "double quotes, escaped by backslashes"
_DIALECTS: dict[str, dict[str, Any]] = {
    _UNQUOTED: {"quoting": csv.QUOTE_NONE},
    _QUOTED: {"skipinitialspace": True},
    _ESCAPED: {"skipinitialspace": True, "escapechar": "\\", "doublequote": False},
}
_SAMPLE_ROWS = 200  # by which a file's layout is judged
# A separator must split this share of the rows into the same number of cells.
_LEAST_EVENNESS = 0.5
_LEAST_TAB_EVENNESS = 0.3
_TAB_BONUS = 0.3  # prose has no tabs, so they win a near tie
_MOST_RAGGED = 0.05  # with a larger share of rows that are too wide, the file is being misread
_DEEPEST_HEADER = 20  # rows
_LONGEST_HEADING = 4  # words
_HEADING_WORDS = names.HEADINGS | names.vocabulary("comment", "heading")


def read(text: str, file: str, options: ReadOptions) -> Table:
    separator = (SEPARATORS | {r"\t": "\t"}).get(options.separator or "", options.separator)
    if separator is not None and not re.fullmatch(r'none|[^"\r\n]', separator):
        raise StyleVisError(
            f"{options.separator!r} cannot be a separator. Give --separator one character, `tab` or `none`."
        )
    if hint := re.match(r'"?sep=(.)"?(?=\n)', text):  # Excel's way to name the separator
        text = text[hint.end() :]
        separator = separator or hint[1]
    separator = separator or _separator(text)
    if separator == "none":
        table = _one_column(text, file, options)
    else:
        quoting = _quoting(text, file, separator, options.quoting)
        table = from_rows(_rows(lines(text), file, separator, quoting), file, options)
        name = {character: word for word, character in SEPARATORS.items()}.get(separator, separator)
        table.choices = {"separator": name, "quoting": quoting} | table.choices
    table.options = ("separator", "quoting", "header")
    return table


def _rows(
    source: Iterable[str], file: str, separator: str, quoting: str, strict: bool = True
) -> Iterator[Row]:
    if quoting == _ESCAPED:  # the csv module would also swallow the backslash of C:\new
        source = (re.sub(r'\\["\\]?', lambda match: match[0].ljust(2, "\\"), line) for line in source)
    return csv_rows(source, file, delimiter=separator, strict=strict, **_DIALECTS[quoting])


def _one_column(text: str, file: str, options: ReadOptions) -> Table:
    """Read a text from each line. Blank lines stay, since another file may be aligned with this one."""
    rows: Iterable[Row] = ((number, [line.removesuffix("\n")]) for number, line in enumerate(lines(text), 1))
    choices = {}
    is_quoted = options.quoting
    if is_quoted is None and file.lower().endswith(".csv") and '"' in text:
        # A CSV writer quotes every text that has a comma or a quotation mark.
        is_quoted = bool(re.fullmatch(r'(?:(?:"(?:[^"]++|"")*+"|[^",\n]*+)(?:\n|\Z))*+', text))
    if is_quoted:
        rows, choices["quoting"] = _rows(lines(text), file, "\0", _QUOTED), _QUOTED
    cells = frame(rows, file, ["1"])
    first = cells.iat[0, 0].strip() if len(cells) else ""
    has_header = options.header
    if has_header is None and file.lower().endswith((".csv", ".tsv")) and _could_be_headings([first]):
        has_header = names.is_heading(first, "output") or first.casefold() in names.words(file)
    if has_header and len(cells):
        return Table(
            file, cells[1:].set_axis([first], axis="columns"), choices=choices | {"header": "line 1"}
        )
    return Table(file, cells, named=False, choices=choices)


def _separator(text: str) -> str:
    """Return the one that splits most rows into the same number of cells, unless it looks like punctuation."""
    sample = [line[: limits.TEXT_CHARACTERS] for line in islice(lines(text), _SAMPLE_ROWS) if line.strip()]
    scores = {}
    for separator in "\t|;,":
        evenness = max(_evenness(sample, separator, quoting) for quoting in (_QUOTED, _UNQUOTED))
        if separator == "\t" and evenness >= _LEAST_TAB_EVENNESS:
            scores[separator] = evenness + _TAB_BONUS
        elif evenness >= _LEAST_EVENNESS and not _is_punctuation(sample, separator, evenness):
            scores[separator] = evenness
    return max(scores, key=scores.__getitem__, default="none")


def _evenness(sample: list[str], separator: str, quoting: str) -> float:
    try:
        widths = _widths(_rows(sample, "", separator, quoting, strict=False))
    except StyleVisError:
        return 0
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)


def _widths(rows: Iterable[Row]) -> Counter[int]:
    return Counter(len(cells) for _, cells in rows if cells)


def _is_punctuation(sample: list[str], separator: str, evenness: float) -> bool:
    """Say whether a space mostly follows the separator, as in a sentence, with no header above."""
    if separator in sample[0] and any(map(names.is_heading, sample[0].split(separator))):
        return False
    if separator != "," and evenness >= 0.9 and len(sample) >= 5:
        return False
    mark = re.escape(separator)
    tight = re.compile(rf'{mark}(?![ \n"”’]|\d{{3}}\b ?\w|$)|{mark} *"\S|"{mark}|\d{mark}$')
    # Inside a quoted cell, which may run over several lines, it is punctuation in any case.
    outside = re.sub(rf'(?<![^\n{mark}])"(?:[^"]|"")*+"(?![^\n{mark}])', '""', "".join(sample))
    with_separator = [line for line in lines(outside) if separator in line]
    return sum(bool(tight.search(line)) for line in with_separator) < len(with_separator) / 2


def _quoting(text: str, file: str, separator: str, given: bool | None) -> str:
    if given is False:
        return _UNQUOTED
    if '"' not in text:
        return _QUOTED
    has_quoted_header = bool(re.match(rf'"\w*"({re.escape(separator)}"\w*")+\n', text))
    failures = []
    for quoting in (_QUOTED, _ESCAPED) if '\\"' in text else (_QUOTED,):
        try:
            widths = _widths(_rows(lines(text), file, separator, quoting))
        except BrokenQuotes as error:
            failures.append(error)
            continue
        if given or separator != "\t":
            return quoting
        unquoted_widths = _unquoted_widths(text, separator)
        if unquoted_widths != widths and len(unquoted_widths) > 1:
            return quoting
        is_unclear = unquoted_widths != widths and not has_quoted_header
        return quoting if _tsv_is_quoted(text, file, max(widths), is_unclear) else _UNQUOTED
    if given or has_quoted_header or (separator != "\t" and len(_unquoted_widths(text, separator)) > 1):
        raise failures[0]
    return _UNQUOTED


def _unquoted_widths(text: str, separator: str) -> Counter[int]:
    return Counter(line.count(separator) + 1 for line in lines(text) if line != "\n")


def _tsv_is_quoted(text: str, file: str, width: int, is_unclear: bool) -> bool:
    """Say whether a program quoted the cells of a file that reads either way. Corpora in TSV are seldom quoted."""
    cells = list(re.finditer(r'(?<![^\t\n]) *(?:"([^"]*(?:""[^"]*)*)"|([^\t\n]+))', text))
    quoted = [cell for cell in cells if cell[1] is not None]
    bare = [cell[2] for cell in cells if cell[1] is None]
    if not quoted:
        return True
    if any('"' in cell for cell in bare):  # a program that quotes would have quoted this cell too
        return False
    if is_unclear:
        start = next(cell.start() for cell in quoted if re.search(r"[\t\n]", cell[1]))
        line = text.count("\n", 0, start) + 1
        raise StyleVisError(
            f"{file}, line {line}: a quotation mark could enclose a cell or be part of the text, and the rows "
            "differ. Turn --quoting on, or off (`--no-quoting`)."
        )
    quotes_every_text = not any(re.search(r"[^\W\d]", cell) for cell in bare[width:])
    if quotes_every_text or any('""' in cell[1] for cell in quoted):
        return True
    # Spreadsheets also quote every cell that has a comma, and dialogue looks just the same.
    return all("," in cell[1] for cell in quoted) and not any("," in cell for cell in bare)


def from_rows(rows: Iterator[Row], file: str, options: ReadOptions) -> Table:
    """Make a table of the rows of a delimited file or a sheet, without those that are not data."""
    empty = 0

    def with_content() -> Iterator[Row]:
        nonlocal empty
        for line, cells in rows:
            if any(map(str.strip, cells)):
                yield line, cells
            else:
                empty += 1

    remaining = with_content()
    sample = list(islice(remaining, _SAMPLE_ROWS))
    if not sample:
        raise empty_file(file)
    at = (
        None
        if options.header is False
        else _find_header([cells for _, cells in sample], bool(options.header))
    )
    header_line, header = (0, []) if at is None else sample[at]
    body = [row for row in sample if row[0] > header_line]
    skipped = [Skipped(line, "above the header", file) for line, _ in sample if line < header_line]
    usual_width = _widths(body).most_common(1)[0][0] if body else 0
    headings = [" ".join(cell.split()).lstrip("# ") for cell in header] or [""] * usual_width
    if usual_width == len(headings) + 1 and all(cells[0].strip().isdigit() for _, cells in body):
        headings.insert(0, "")  # R writes no heading over its row numbers
    width = len(headings)
    ragged: list[Skipped] = []

    def data() -> Iterator[Row]:
        for line, cells in chain(body, remaining):
            # With a blank last column, a stray separator shifts the row and pushes out only a blank.
            if len(cells) > width and (
                join.lengths(cells).start > width or len(cells) > max(width, usual_width) > 2
            ):
                ragged.append(Skipped(line, f"{len(cells)} cells where {width} were expected", file))
            elif cells == header:
                skipped.append(Skipped(line, "the header again", file))
            else:
                yield line, cells

    cells = frame(data(), file, headings)
    if len(ragged) > _MOST_RAGGED * (len(cells) + len(ragged)):
        raise StyleVisError(
            f"{file}, line {ragged[0].line}: {ragged[0].reason} ({counted(len(ragged), 'such row')}). Put "
            "quotation marks around texts that hold the separator, or set --separator or --quoting."
        )
    choices = {"header": f"line {header_line}" if header else "none"}
    if width == 1 and len(cells):  # its empty rows stay, since another file may be aligned with it
        cells = cells.reindex(range(header_line + 1, cells.index[-1] + 1), fill_value="")
    elif empty:
        choices["empty rows"] = f"{empty:,} passed over"
    return Table(file, cells, named=bool(header), choices=choices, skipped=skipped + ragged)


def _find_header(rows: list[Sequence[str]], is_certain: bool) -> int | None:
    """Return the first row that is as wide as the data, or one just below it with two known names, if a header."""
    counts = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    needed = max(min(2, max(counts)), int(median(counts)) - 1)
    wide = [at for at, count in enumerate(counts[:_DEEPEST_HEADER]) if count >= needed] or [0]
    possible = [
        at for at in wide[:4] if _could_be_headings(rows[at]) and not _recurs(rows[at], rows[at + 1 :])
    ]
    for at in possible:
        known = {cell.strip().casefold() for cell in rows[at] if names.is_heading(cell)}
        if len(known) >= (1 if at == wide[0] else 2):
            return at
    if is_certain or (wide[0] in possible and _is_unlike_data(rows[wide[0]], rows[wide[0] + 1 :])):
        return wide[0]
    return None


def _could_be_headings(cells: Sequence[str]) -> bool:
    """Say whether every cell is short, and neither a number nor a sentence."""
    return all(
        len(cell.split()) <= _LONGEST_HEADING and not re.fullmatch(r"[-+\d.,:/ ]+|.*[.!?،؟]", cell.strip())
        for cell in cells
    )


def _recurs(first: Sequence[str], below: list[Sequence[str]]) -> bool:
    """Say whether a cell comes again in its column, as a label such as `formal` does and a heading does not."""
    pairs = (pair for row in below if row != first for pair in zip(first, row, strict=False))
    return any(cell.strip() and cell == other for cell, other in pairs)


def _is_unlike_data(first: Sequence[str], below: list[Sequence[str]]) -> bool:
    """Say whether a row of unknown names stands above a column of numbers, or is shorter than the rows below."""
    for at, cell in enumerate(first):
        values = [row[at].strip() for row in below if at < len(row) and row != first]
        if cell.strip() and len(values) > 1 and all(re.fullmatch(r"-?\d+(\.\d+)?", each) for each in values):
            return True
    # "casual version, polite version" is a header. "thx a lot, Thank you" may be a pair, so it is kept.
    if any(len(cell.split()) > 1 and _HEADING_WORDS.isdisjoint(names.words(cell)) for cell in first):
        return False
    longest = max(len(cell.split()) for cell in first)
    alike = [
        row for row in below if _could_be_headings(row) and all(len(each.split()) <= longest for each in row)
    ]
    return bool(below) and len(alike) <= (0.25 if longest == 1 else 0.05) * len(below)
