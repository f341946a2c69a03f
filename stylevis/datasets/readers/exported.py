"""Files in the layouts that `stylevis export` writes. They are read exactly, with nothing to detect."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import unquote

import pandas as pd
from pydantic import TypeAdapter

from stylevis.datasets.archives import Files
from stylevis.datasets.dataset import SPLITS, Credit, Info, is_reference
from stylevis.datasets.readers.decoding import csv_rows, text_lines
from stylevis.datasets.readers.table import Table, frame
from stylevis.errors import StyleVisError

KEPT_PREFIX = "own-"  # before the name of a column with no role, in the name of its file
DETAILS = b"stylevis"  # the key of a dataset's details, in the metadata of a Parquet file
JSON_LINE = "{ "  # how each line of an export starts, which is unlike what JSON libraries write
_LEADING = (["source", "target"], ["text", "label", "group"])
_HEADER = re.compile(
    rb'\xef\xbb\xbf"(?:source"([,\t])"target|text"([,\t])"label".?"group)"(?:.?"reference_\d+")*.?"split"'
)
_TEXT_FILE = re.compile(
    rf"(.*)\.({'|'.join(SPLITS)})\.(source|target|text|label|group|reference_\d+|{KEPT_PREFIX}.+)\.txt"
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


def with_details(info: Info, table: Table) -> Info:
    """Add the details of the dataset that the table was exported from, if it has them."""
    if table.details is None:
        return info
    try:
        details = TypeAdapter(Details).validate_json(table.details)
    except ValueError as error:
        raise StyleVisError(
            f"{table.file} is damaged, or was exported by a newer StyleVis. Export it again."
        ) from error
    return replace(
        info,
        styles=details.styles,
        language=details.language,
        credit=Credit(details.licence, details.citation),
        description=details.description,
        offensive=details.offensive,
    )


def stem_of(file: str) -> str | None:
    """Return the name that a line-aligned export was given, if this is one of its files."""
    return match[1] if (match := _TEXT_FILE.fullmatch(file)) else None


def roles(columns: Sequence[str]) -> dict[str, str] | None:
    """Return the roles of the columns up to the split, if they are an export's. Later columns have no role."""
    leading = columns[: columns.index("split")] if "split" in columns else []
    sides = [column for column in leading if not is_reference(column)]
    if sides not in _LEADING:
        return None
    references = enumerate(filter(is_reference, leading), 2 if "source" in sides else 1)
    return {role: role for role in (*sides, "split")} | {f"reference_{n}": column for n, column in references}


def read_csv(content: bytes, file: str) -> Table | None:
    """Read an exported CSV or TSV file. Return None for any other, and for an export that is damaged."""
    if not (match := _HEADER.match(content)):
        return None
    try:
        lines = io.StringIO(content.decode("utf-8-sig"), newline="")
        (_, header), *rows = csv_rows(lines, file, delimiter=(match[1] or match[2]).decode(), strict=True)
    except (UnicodeError, StyleVisError):
        return None
    if any(len(cells) != len(header) for _, cells in rows) or len(set(header)) < len(header):
        return None
    return Table(
        file, frame(rows, file, header), choices={"format": "as StyleVis exports it"}, is_export=True
    )


def read_line_aligned(contents: Files) -> list[Table]:
    """Return a table for each split, if the files are all called STEM.SPLIT.COLUMN.txt and their lengths agree."""
    matches = [match for file in contents if (match := _TEXT_FILE.fullmatch(file))]
    if len(matches) < len(contents) or len({match[1] for match in matches}) != 1:
        return []
    tables = []
    for split in SPLITS:
        files = {match[3]: match[0] for match in matches if match[2] == split}
        if not files:
            continue
        columns = {name: text_lines(contents[file], file) for name, file in files.items()}
        leading = next((each for each in _LEADING if set(each[:2]) <= set(columns)), None)
        if not leading or len(set(map(len, columns.values()))) > 1:
            return []
        references = sorted(filter(is_reference, columns), key=lambda name: (len(name), name))
        cells = pd.DataFrame({name: columns.get(name, "") for name in (*leading, *references)})
        cells["split"] = split
        for name in columns:
            if name.startswith(KEPT_PREFIX):
                cells[unquote(name.removeprefix(KEPT_PREFIX))] = columns[name]
        cells = cells.astype("str").set_axis(cells.index + 1)
        tables.append(Table(files[leading[0]], cells, split=split, is_export=True))
    return tables
