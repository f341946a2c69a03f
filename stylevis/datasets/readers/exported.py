"""Files in the layouts that `stylevis export` writes. Those leave nothing to work out, so nothing can be misjudged."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

import pandas as pd

from stylevis.datasets import formulas, limits
from stylevis.datasets.archives import Files
from stylevis.datasets.dataset import SPLITS, is_reference
from stylevis.datasets.readers.decoding import text_lines
from stylevis.datasets.readers.table import Row, Table, frame

OWN = "own-"  # before the name of a user's column, in that of its file
DETAILS = b"stylevis"  # the key of a dataset's details, in the metadata of a Parquet file
JSON_LINE = "{ "  # how each line of an export starts, which is unlike what JSON libraries write
_FIRST = (["source", "target"], ["text", "label", "group"])
_HEADING = re.compile(
    rb'\xef\xbb\xbf"(?:source"([,\t])"target|text"([,\t])"label".?"group)"(?:.?"reference_\d+")*.?"split"'
)
_TEXT_FILE = re.compile(
    rf"(.*)\.({'|'.join(SPLITS)})\.(source|target|text|label|group|reference_\d+|{OWN}.+)\.txt"
)


@dataclass(frozen=True)
class Details:
    """What a Parquet export says of its dataset, beyond the rows."""

    styles: tuple[str, ...]
    language: str
    licence: str
    citation: str
    description: str
    offensive: bool
    format: Literal[1] = 1


def stem_of(file: str) -> str | None:
    """Return the name that a line-aligned export was given, if this is one of its files."""
    return match[1] if (match := _TEXT_FILE.fullmatch(file)) else None


def roles(columns: Sequence[str]) -> dict[str, str] | None:
    """Return the roles of the columns before the split. In an export, all that follow it are the user's own."""
    if "split" not in columns:
        return None
    leading = list(columns[: list(columns).index("split")])
    if [column for column in leading if not is_reference(column)] not in _FIRST:
        return None
    references = list(filter(is_reference, leading))
    numbered = enumerate(references, 2 if "source" in leading else 1)
    own = {column: column for column in (*leading, "split") if column not in references}
    return own | {f"reference_{number}": column for number, column in numbered}


def delimited(content: bytes, file: str) -> Table | None:
    """Return None for any other file, and for one of ours that has been damaged since."""
    if not (match := _HEADING.match(content)):
        return None
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS + 1))
    separator, rows, line = (match[1] or match[2]).decode(), list[Row](), 1
    try:
        reader = csv.reader(
            io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator, strict=True
        )
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except (UnicodeError, csv.Error):
        return None
    if len({len(cells) for _, cells in rows}) > 1 or len(set(rows[0][1])) < len(rows[0][1]):
        return None
    cells, choices = frame(rows, file), {"format": "as StyleVis exports it"}
    if (restored := formulas.unguarded(cells)) is not None:
        cells, choices["apostrophes"] = restored, formulas.NOTE
    return Table(
        file, cells[1:].set_axis(list(cells.iloc[0]), axis="columns"), choices=choices, is_export=True
    )


def line_aligned(contents: Files) -> list[Table] | None:
    """Return a table for each split, from files called STEM.SPLIT.COLUMN.txt whose lengths agree."""
    matches = [match for file in contents if (match := _TEXT_FILE.fullmatch(file))]
    if len(matches) < len(contents) or len({match[1] for match in matches}) != 1:
        return None
    tables = []
    for split in SPLITS:
        files = {match[3]: match[0] for match in matches if match[2] == split}
        if not files:
            continue
        columns = {name: text_lines(contents[file], file) for name, file in files.items()}
        first = next((each for each in _FIRST if set(each[:2]) <= set(columns)), None)
        if not first or len(set(map(len, columns.values()))) > 1:
            return None
        references = sorted(filter(is_reference, columns), key=lambda name: (len(name), name))
        cells = pd.DataFrame({name: columns.get(name, "") for name in (*first, *references)}).assign(
            split=split
        )
        for name in (name for name in columns if name.startswith(OWN)):
            cells[unquote(name.removeprefix(OWN))] = columns[name]
        cells = cells.astype("str").set_axis(cells.index + 1)
        tables.append(Table(files[first[0]], cells, split=split, is_export=True))
    return tables
