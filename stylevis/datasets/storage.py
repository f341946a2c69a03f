"""A dataset on disk: a folder with `dataset.json` and `rows.parquet`."""

import json
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from stylevis import files
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError

FORMAT = 3
_INFO = TypeAdapter(Info)


def write(dataset: Dataset, folder: Path) -> None:
    table = pa.Table.from_pandas(dataset.rows, preserve_index=False).replace_schema_metadata()
    try:
        with files.new_folder(folder) as scratch:
            pq.write_table(table, scratch / "rows.parquet", compression="zstd", write_page_checksum=True)
            description = {"format": FORMAT, **asdict(dataset.info)}
            (scratch / "dataset.json").write_text(json.dumps(description, indent=1), "utf-8")
    except OSError as error:
        raise StyleVisError(
            f"{dataset.name} could not be saved in {folder.parent} ({error}). Nothing was changed. "
            "Free some space, or choose a folder that you can write to."
        ) from error


def read_info(folder: Path) -> Info:
    try:
        description = json.loads((folder / "dataset.json").read_bytes())
        if description["format"] > FORMAT:
            raise StyleVisError(f"The dataset in {folder} was saved by a newer StyleVis. Upgrade to open it.")
        if description["format"] < 3:  # which had no id. This one is stored at the next save
            description["id"] = files.digest(description["name"] + description["fingerprint"], 32)
        return _INFO.validate_python(description)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(folder / "dataset.json") from error


def read(folder: Path) -> Dataset:
    info = read_info(folder)
    try:
        rows = pq.read_table(folder / "rows.parquet", page_checksum_verification=True).to_pandas()
    except (OSError, ValueError, pa.ArrowException) as error:
        raise _damaged(folder / "rows.parquet") from error
    return Dataset(info, rows)


def _damaged(file: Path) -> StyleVisError:
    return StyleVisError(
        f"{file} is missing or damaged. Restore it from a backup, or add or fetch the dataset again with "
        "--overwrite."
    )
