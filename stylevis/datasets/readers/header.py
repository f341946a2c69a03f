"""Rows of cells, from a delimited file or a sheet, to a table: where the header is, and what is not data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import median

from stylevis.datasets.dataset import Skipped
from stylevis.datasets.readers import names
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Row, Table, frame
from stylevis.errors import StyleVisError, counted

HEAD = 200  # the rows by which a file's layout is judged
RAGGED_SHARE = 0.05  # with more rows of the wrong width, the file is being misread
_DEEPEST_HEADER = 20  # rows
_LONGEST_HEADING = 4  # words


def filled(cells: Sequence[str]) -> int:
    """Return how many cells a row has, up to its last one that holds something."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def to_table(rows: Iterator[Row], name: str, options: ReadOptions) -> Table:
    empty = 0

    def with_content() -> Iterator[Row]:
        nonlocal empty
        for row in rows:
            if filled(row[1]):
                yield row
            else:
                empty += 1

    remaining = with_content()
    head = list(islice(remaining, HEAD))
    if not head:
        raise StyleVisError(f"{name} is empty. Give a file with a row for each pair or text.")
    at = None if options.header is False else _header_index(head, certain=bool(options.header))
    if at is None:
        above, body = [], head
        header_line, header_cells = 0, None
    else:
        above, body = head[:at], head[at + 1 :]
        header_line, header_cells = head[at]
    header = [" ".join(cell.split()).lstrip("# ") for cell in header_cells or ()]
    usual = Counter(len(cells) for _, cells in body).most_common(1)[0][0] if body else 0
    if header and usual == len(header) + 1 and all(cells[0].strip().isdigit() for _, cells in body):
        header.insert(0, "")  # R writes no heading over its row numbers
    width = len(header) or usual
    skipped = [Skipped(line, "above the header", name) for line, _ in above]
    ragged: list[Skipped] = []

    def data() -> Iterator[Row]:
        for line, cells in chain(body, remaining):
            # With a blank last column, a stray separator shifts the row and pushes out only a blank.
            if len(cells) > width and (filled(cells) > width or len(cells) > max(width, usual) > 2):
                ragged.append(Skipped(line, f"{len(cells)} cells where {width} were expected", name))
            elif cells == header_cells:
                skipped.append(Skipped(line, "the header again", name))
            else:
                yield line, cells

    cells = frame(data(), name, width)
    if len(ragged) > RAGGED_SHARE * (len(cells) + len(ragged)):
        raise StyleVisError(
            f"{name}, line {ragged[0].line}: {ragged[0].reason} ({counted(len(ragged), 'such row')}). Put "
            "quotation marks around texts that hold the separator, or set --separator or --quoting."
        )
    cells.columns = unique(header or [""] * width)
    if width == 1 and len(cells):  # its empty rows stay, since another file may be aligned with it
        cells = cells.reindex(range(header_line + 1, cells.index[-1] + 1), fill_value="")
        empty = 0
    choices = {"header": "none" if at is None else f"line {header_line}"}
    if empty:
        choices["empty rows"] = f"{empty:,} passed over"
    return Table(name, cells, named=at is not None, choices=choices, skipped=skipped + ragged)


def unique(headings: Sequence[str]) -> list[str]:
    """A column with no heading goes by its number, from 1; a repeated heading gains that number."""
    seen: list[str] = []
    for number, heading in enumerate(headings, 1):
        if not heading or heading in seen:
            heading = f"{heading} {number}".strip()
        seen.append(heading)
    return seen


def is_lone_heading(cell: str, file: str) -> bool:
    """Say whether the first cell of a single column names it: a usual name for one, or a word of the file's own."""
    return _short_labels([cell]) and (
        names.denotes(cell, names.KNOWN | names.OUTPUT) or cell.strip().casefold() in names.words(file)
    )


def _header_index(head: list[Row], certain: bool) -> int | None:
    """The header is the first row that is as wide as the data, unless one just below has known names."""
    counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    needed = max(min(2, max(counts)), int(median(counts)) - 1)
    wide = [index for index, count in enumerate(counts[:_DEEPEST_HEADER]) if count >= needed] or [0]
    for place, index in enumerate(wide[:4]):
        cells = head[index][1]
        known = {cell.strip().casefold() for cell in cells if names.denotes(cell, names.KNOWN)}
        if _short_labels(cells) and len(known) >= 2 and not _recurs(head, index):
            if place > 0 and _is_header(head, wide[0], strict=True):
                return wide[0]
            return index
    if certain or _is_header(head, wide[0]):
        return wide[0]
    return None


def _short_labels(cells: Sequence[str]) -> bool:
    labels = [cell.strip() for cell in cells if cell.strip()]
    return all(
        len(label.split()) <= _LONGEST_HEADING and not re.fullmatch(r"[-+\d.,:/ ]+|.*[.!?،؟]", label)
        for label in labels
    )


def _recurs(head: list[Row], index: int) -> bool:
    """A heading does not come again as a value of its own column; a label such as `formal` does."""
    heading = head[index][1]
    below = (cells for _, cells in head[index + 1 :] if cells != heading)
    return any(
        mine.strip() and mine == theirs
        for cells in below
        for mine, theirs in zip(heading, cells, strict=False)
    )


def _is_header(head: list[Row], index: int, strict: bool = False) -> bool:
    cells = head[index][1]
    if not _short_labels(cells) or _recurs(head, index):
        return False
    if any(names.denotes(cell, names.KNOWN) for cell in cells):
        return True
    if strict:
        return False
    below = [other for _, other in head[index + 1 :]]
    for at, cell in enumerate(cells):  # words above a column of numbers
        numbers = [row[at].strip() for row in below if at < len(row) and row != cells]
        if (
            cell.strip()
            and len(numbers) > 1
            and all(re.fullmatch(r"-?\d+(\.\d+)?", each) for each in numbers)
        ):
            return True
    # With unknown names, only a row that is unlike the data can be told from it.
    # "casual version, polite version" is a header. "thx a lot, Thank you" may be a pair, so it is kept.
    phrases = [set(names.words(cell)) for cell in cells if len(cell.split()) > 1]
    if phrases and not all(words & names.HEADING_WORDS for words in phrases):
        return False
    longest = _most_words(cells)
    alike = [other for other in below if _short_labels(other) and _most_words(other) <= longest]
    allowed_share = 0.25 if longest == 1 else 0.05
    return bool(below) and len(alike) <= allowed_share * len(below)


def _most_words(cells: Sequence[str]) -> int:
    return max(len(cell.split()) for cell in cells)
