"""Writing a dataset, a split or some rows to files."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from stylevis import files, progress
from stylevis.api.datasets import Data, filtered, paths_among
from stylevis.api.result import Result
from stylevis.datasets import writing
from stylevis.datasets.conditions import Where
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import exported
from stylevis.errors import StyleVisError, counted, listed
from stylevis.reports import markdown
from stylevis.reports.contents import Contents

FOLDER = "/"  # in place of a file's ending


def part_of(dataset: Dataset, rows: pd.DataFrame) -> Dataset:
    if rows.index.equals(dataset.rows.index):
        return dataset
    if rows.empty:
        raise StyleVisError(f"That leaves no rows of {dataset.name}, so nothing was written. Choose others.")
    info = dataset.info
    note = f"These are {len(rows):,} of the {counted(len(dataset), 'row')} of {dataset.name}."
    if len(rows) < len(dataset):
        info = replace(info, notes=(*info.notes, note))
    return Dataset.build(info, dataset.rows.loc[rows.index])


def contents(dataset: Dataset, stem: str, suffix: str) -> writing.Files:
    if suffix == FOLDER:
        return writing.hub_files(dataset) | {
            "README.md": markdown.dataset_card(Contents.known(dataset), True).encode()
        }
    return writing.files(dataset, stem, suffix)


@progress.shown()
def export(
    data: Data,
    output: str | os.PathLike[str],
    *,
    split: str | None = None,
    where: Where = (),
    rows: Iterable[int] | pd.DataFrame | None = None,
    overwrite: bool = False,
) -> Result:
    """Write a dataset's rows to files, with your own columns.

    Args:
        output: A .csv, .tsv, .jsonl, .parquet or .txt file; or a folder, for the Hugging Face Hub.
        split: One of train, dev and test. By default, all rows.
        rows: The position, from 0, of a row to write. In Python, also a part of the dataset's own `rows`.
    """
    dataset, path = filtered(data, where), Path(output).expanduser()
    if where and rows is not None:
        raise StyleVisError("Rows are picked by position or by conditions. Give either --rows or --where.")
    chosen = dataset.select(split)
    if rows is not None:
        wanted = rows.index if isinstance(rows, pd.DataFrame) else pd.Index(list(rows))
        if len(unknown := wanted.difference(dataset.rows.index)):
            raise StyleVisError(f"{dataset.name} has no row {listed(unknown, 3)}. Give positions from 0.")
        chosen = chosen[chosen.index.isin(wanted)]
    is_folder = path.is_dir() or not path.suffix or os.fspath(output).endswith(("/", os.sep))
    progress.report("Writing")
    written = contents(part_of(dataset, chosen), path.stem, FOLDER if is_folder else path.suffix)
    targets = {(path if is_folder else path.parent) / name: content for name, content in written.items()}
    # An earlier export's files would be read back with these.
    if is_folder:
        stale = [path / writing.hub_path(each) for each in writing.HUB_SPLITS]
    elif path.suffix.lower() == ".txt":
        stale = [each for each in path.parent.glob("*.txt") if exported.stem_of(each.name) == path.stem]
    else:
        stale = []
    files.check_writable([*targets, *stale], overwrite, paths_among(data))
    for target, content in targets.items():
        files.write_bytes(target, content)
    for each in set(stale) - set(targets):
        each.unlink(missing_ok=True)
    sentence = f"Wrote {counted(len(chosen), 'row')} to {listed(targets)}."
    return Result({"files": list(map(str, targets)), "rows": len(chosen)}, [sentence])
