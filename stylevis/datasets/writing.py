"""A dataset's rows as files that StyleVis, and any other program, reads back unchanged."""

import io
import json
import math
from collections.abc import Callable
from dataclasses import asdict
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stylevis.datasets.dataset import SPLITS, Dataset, Info
from stylevis.datasets.formulas import to_csv
from stylevis.datasets.readers.exported import DETAILS, JSON_LINE, KEPT_PREFIX, Details
from stylevis.errors import StyleVisError, listed

Files = dict[str, bytes]
HUB_SPLITS = {"train": "train", "dev": "validation", "test": "test"}
_BREAKS = "[\n\r\x0b\x0c\x1a\x1c-\x1e\x85\u2028\u2029]|^\ufeff"  # where one program or another ends a line


def table(dataset: Dataset) -> pd.DataFrame:
    """Return the columns with a role, then the split, and then the other columns. The reader knows this order."""
    first = ["source"] if dataset.paired else ["text", "label", "group"]
    rows = dataset.rows[[*first, *dataset.reference_columns, "split", *dataset.info.kept]]
    # Scores stay numbers. One that is missing is a null, or an empty cell.
    return rows.astype({column: "str" for column in rows if not pd.api.types.is_float_dtype(rows[column])})


def _json_lines(rows: pd.DataFrame) -> bytes:
    # The JSON writer of pandas rounds numbers.
    records = (
        rows.astype(object).where(rows.notna() & ~rows.isin([math.inf, -math.inf]), None).to_dict("records")
    )
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in records)
    text = "".join(f"{JSON_LINE}{line[1:]}\n" for line in lines)
    return text.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}).encode()


def _parquet(rows: pd.DataFrame, info: Info) -> bytes:
    credit = info.credit
    details = Details(
        info.styles, info.language, credit.licence, credit.citation, info.description, info.offensive
    )
    table = pa.Table.from_pandas(rows, preserve_index=False)
    written = io.BytesIO()
    pq.write_table(
        table.replace_schema_metadata({DETAILS: json.dumps(asdict(details))}), written, compression="zstd"
    )
    return written.getvalue()


_TEXT_TABLES: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": to_csv,
    ".tsv": lambda rows: to_csv(rows, "\t"),
    ".jsonl": _json_lines,
}
TABLES = (*_TEXT_TABLES, ".parquet")
TITLES = {
    ".csv": "CSV",
    ".tsv": "TSV",
    ".jsonl": "JSON Lines",
    ".parquet": "Parquet",
    ".txt": "Line-aligned text",
}


def files(dataset: Dataset, stem: str, suffix: str) -> Files:
    if suffix.lower() not in TITLES:
        raise StyleVisError(
            f"A dataset cannot be written as {suffix!r}. End the file's name in {listed(TITLES)}; or name a folder, "
            "with a slash after it."
        )
    if suffix.lower() == ".txt":
        return _line_aligned(dataset, stem)
    if suffix.lower() == ".parquet":
        return {stem + suffix: _parquet(table(dataset), dataset.info)}
    return {stem + suffix: _TEXT_TABLES[suffix.lower()](table(dataset))}


def _by_split(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {split: rows[rows["split"] == split] for split in SPLITS if (rows["split"] == split).any()}


def check_lines(dataset: Dataset) -> None:
    rows = table(dataset).astype("str").fillna("")
    for column in rows:
        if (broken := rows[column].str.contains(_BREAKS)).any():
            row = dataset.rows[broken].iloc[0]
            raise StyleVisError(
                f"{row['file']}, line {row['line']}: the {column} holds a line break, which would shift every later "
                "line of a text file. Export a table, such as CSV or JSON Lines."
            )


def _line_aligned(dataset: Dataset, stem: str) -> Files:
    check_lines(dataset)
    found = {}
    for split, part in _by_split(table(dataset).astype("str").fillna("")).items():
        for column in part.columns.drop("split"):
            if part[column].ne("").any():
                name = KEPT_PREFIX + quote(column, safe=" ") if column in dataset.info.kept else column
                found[f"{stem}.{split}.{name}.txt"] = "".join(f"{cell}\n" for cell in part[column]).encode()
    return found


def hub_path(split: str) -> str:
    return f"data/{HUB_SPLITS[split]}.parquet"


def hub_files(dataset: Dataset) -> Files:
    return {
        hub_path(split): _parquet(part, dataset.info) for split, part in _by_split(table(dataset)).items()
    }
