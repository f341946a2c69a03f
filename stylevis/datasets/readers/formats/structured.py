"""JSON, JSON Lines, Parquet, Arrow and tables in memory: records whose fields may nest."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stylevis.datasets import limits
from stylevis.datasets.readers import chats, exported, names
from stylevis.datasets.readers.formats import BinaryFormat, TextFormat
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Row, Table, as_text, empty_file, frame, unique
from stylevis.errors import StyleVisError, listed

Record = tuple[int, Any]  # a line number and what stands there
_LONGEST_LIST = 100  # a longer one is an embedding or the like, and is passed over
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # numbers stay as typed
_VALUE_START = re.compile(r"[^\s,\ufeff]")


def _from_records(records: Iterable[Record], name: str) -> Table:
    columns: dict[str, str] = {}  # every field so far, in order
    fullest: list[str] = []  # a first record that lacks a key must not change which column comes first

    def rows() -> Iterator[Row]:
        for line, record in records:
            if not isinstance(record, str | Mapping | list | tuple):
                raise StyleVisError(
                    f"{name}, line {line}: a row must be a text, an object or a list of texts."
                )
            fields = dict(_flatten([record] if isinstance(record, str) else record, "", 0, name, line))
            if len(fields) > len(fullest):
                fullest[:] = fields
            columns.update(fields)
            limits.check_columns(len(columns), name)
            yield line, [fields.get(key, "") for key in columns]

    try:
        cells = frame(rows(), name)
    except UnicodeError as error:
        raise StyleVisError(
            f"{name} holds a text that is not valid Unicode ({error}). Correct it."
        ) from error
    if cells.empty:
        raise empty_file(name)
    order = list(dict.fromkeys([*fullest, *columns]))
    cells = cells.set_axis(list(columns), axis="columns")[order].set_axis(unique(order), axis="columns")
    return Table(name, cells, named=not all(key.isdigit() for key in columns))


def _flatten(value: Any, key: str, depth: int, name: str, line: int) -> Iterator[tuple[str, str]]:
    if not isinstance(value, Mapping | list | tuple | np.ndarray):
        yield key, as_text(value)
        return
    if depth >= limits.NESTING:
        raise limits.too_deep(name, line)
    value = chats.fields(value) or value
    if not isinstance(value, Mapping) and key and len(value) > _LONGEST_LIST:
        return
    items = value.items() if isinstance(value, Mapping) else enumerate(value, 1)
    for inner, item in items:
        if not key:
            inner_key = str(inner).strip()
        elif inner == 1:  # a list's first item goes under its name, where other rows may have a single text
            inner_key = key
        else:
            inner_key = f"{key}.{inner}"
        yield from _flatten(item, inner_key, depth + 1, name, line)


def _read_json(text: str, name: str) -> Table:
    table = _from_records(_json_records(text, name), name)
    table.is_export = text.startswith(f'{exported.JSON_LINE}"')
    return table


def _json_records(text: str, name: str) -> Iterator[Record]:
    """Yield the records of one document, or of many in a row. Outside a plain list, their lines are positions."""
    start = re.match(r"\s*\[(?=\s*[{\[])", text)
    if start and text.rstrip().endswith("]") and "]\n[" not in text:  # which would be a list on each line
        last = 0
        for line, record in _values(text, name, start.end(), text.rindex("]")):
            last = max(line, last + 1)  # records that share a line are numbered on from it
            yield last, record
        return
    values = _values(text, name, 0, len(text))
    first = list(islice(values, 2))
    yield from enumerate(_unwrap(first[0][1]), 1) if len(first) == 1 else chain(first, values)


def _values(text: str, name: str, position: int, end: int) -> Iterator[Record]:
    line = 1
    start = 0
    while match := _VALUE_START.search(text, position, end):
        line += text.count("\n", start, match.start())
        start = match.start()
        try:
            value, position = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise StyleVisError(
                f"{name}, line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
                f"Correct the record that starts on line {line}."
            ) from error
        except RecursionError as error:
            raise limits.too_deep(name, line) from error
        yield line, value


def _unwrap(document: Any) -> list[Any]:
    """Return the rows of a single document, in the shapes that pandas and web services write."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or not document:
        return []
    values = list(document.values())
    nested = {key: value for key, value in document.items() if isinstance(value, list | dict)}
    # {"train": [...], "test": [...]}
    if nested and all(key.casefold() in names.SPLIT_NAMES for key in nested):
        return _rows_of_splits(nested)
    # {"columns": [...], "data": [[...], ...]}
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    lists = [value for value in values if isinstance(value, list) and value]
    if len(lists) == len(values) > 1:
        # {"source": [...], "target": [...]}
        if len(set(map(len, lists))) == 1 and not isinstance(lists[0][0], dict):
            return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
        # {"formal": [...], "informal": [...]}, of different lengths
        if all(isinstance(value[0], str) for value in lists):
            return _rows_of_labels(document)
    # {"version": 1, "rows": [...]}
    tables = [value for value in lists if isinstance(value[0], dict | list)]
    if len(tables) == 1:
        return tables[0]
    if not all(isinstance(value, dict) for value in values):
        return [document]
    # {"result": {...}}, round any of these shapes
    if len(values) == 1 and any(isinstance(inner, list | dict) for inner in values[0].values()):
        return _unwrap(values[0])
    # {"source": {"0": ..., "1": ...}, "target": {...}}
    if all(key.isdigit() for value in values for key in value):
        return [{column: cells.get(key) for column, cells in document.items()} for key in values[0]]
    return values


def _rows_of_splits(parts: dict[str, Any]) -> list[dict[str, Any]]:
    rows = []
    for split, part in parts.items():
        for row in _unwrap(part):
            fields = row if isinstance(row, dict) else {"text": row}
            rows.append(fields | {"split": split})
    return rows


def _rows_of_labels(lists: dict[str, list[str]]) -> list[dict[str, str]]:
    if names.select(lists, "source", "target", "text"):
        sizes = listed(f"{key} has {len(texts):,}" for key, texts in lists.items())
        raise StyleVisError(f"The lists cannot be paired, since {sizes}. Put back the missing texts.")
    return [{"text": text, "label": label} for label, texts in lists.items() for text in texts]


def _read_parquet(content: bytes, name: str, options: ReadOptions) -> list[Table]:
    try:
        file = pq.ParquetFile(io.BytesIO(content))
        limits.check_rows(file.metadata.num_rows, name)
        table = _from_records(
            enumerate(_arrow_rows(file.schema_arrow, file.iter_batches(1024), name), 1), name
        )
        table.details = (file.schema_arrow.metadata or {}).get(exported.DETAILS)
        table.is_export = table.details is not None
        return [table]
    except (pa.ArrowException, OSError) as error:
        raise StyleVisError(f"{name} is not a readable Parquet file ({error}). Save it again.") from error


def _read_arrow(content: bytes, name: str, options: ReadOptions) -> list[Table]:
    """Read an Arrow stream, as `save_to_disk` writes, or an Arrow file, which is also called Feather."""
    try:
        if content.startswith(ARROW.magic):
            reader = pa.ipc.open_file(content)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            reader = batches = pa.ipc.open_stream(content)
        return [_from_records(enumerate(_arrow_rows(reader.schema, batches, name), 1), name)]
    except (pa.ArrowException, OSError) as error:
        raise StyleVisError(f"{name} is not a readable Arrow file ({error}). Save it again.") from error


def _arrow_rows(schema: pa.Schema, batches: Iterable[pa.RecordBatch], name: str) -> Iterator[dict[str, Any]]:
    # Hugging Face keeps a label column as numbers, and their names in the file's metadata.
    metadata = schema.metadata or {}
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features", {})
    labels = {
        column: kind["names"]
        for column, kind in features.items()
        if isinstance(kind, dict) and "names" in kind
    }
    unpacked = 0
    for batch in batches:
        batch.validate(full=True)
        unpacked += batch.nbytes
        limits.check_unpacked(unpacked, name)
        yield from (_name_labels(row, labels) for row in batch.to_pylist())


def _name_labels(row: dict[str, Any], labels: dict[str, list[str]]) -> dict[str, Any]:
    """Replace labels' numbers by their names. One with no name, such as a withheld label's -1, becomes blank."""
    for column, known in labels.items():
        row = row | {column: dict(enumerate(known)).get(row.get(column, -1))}
    return row


def from_memory(data: Any, name: str) -> Table:
    """Read a DataFrame, a Hugging Face `Dataset`, or a list of records."""
    if isinstance(data, pd.DataFrame):
        columns = unique([str(column) for column in data.columns])
        records: Iterable[Any] = (
            dict(zip(columns, row, strict=True)) for row in data.itertuples(index=False)
        )
    elif features := getattr(data, "features", None):
        labels = {column: kind.names for column, kind in features.items() if hasattr(kind, "names")}
        records = (_name_labels(row, labels) for row in data)
    else:
        records = data
    return _from_records(enumerate(records, 1), name)


JSON = TextFormat(
    name="JSON",
    suffixes=(".json", ".jsonl", ".ndjson"),
    pattern=r'\A\s*\[?\s*\{\s*"[^"]*"\s*:',
    read=_read_json,
    rank=1,
)
PARQUET = BinaryFormat(name="Parquet", suffixes=(".parquet",), magic=b"PAR1", read=_read_parquet, rank=1)
ARROW = BinaryFormat(name="Arrow", suffixes=(".arrow", ".feather"), magic=b"ARROW1", read=_read_arrow, rank=1)
