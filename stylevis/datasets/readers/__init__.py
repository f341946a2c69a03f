"""A user's own files, in any ordinary form, to a `Dataset`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from stylevis.datasets.archives import Files, is_archive, read_files
from stylevis.datasets.assembly import assemble
from stylevis.datasets.dataset import Dataset, Info
from stylevis.datasets.readers import delimited, spreadsheet, structured, tables, text_files
from stylevis.datasets.readers.decoding import decode
from stylevis.datasets.readers.table import Options, Table
from stylevis.datasets.readers.text_files import TextFile, split_of
from stylevis.datasets.splits import SPLIT_NAMES
from stylevis.errors import StyleVisError, listed
from stylevis.language.identify import check_language

__all__ = ["Options", "read_memory", "read_paths"]

_TABLES = {".csv", ".tsv", ".tab", ".psv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm"}
_UNREAD = {".p", ".pkl", ".pickle", ".pt", ".npy", ".bin", ".xls", ".ods", ".doc", ".docx", ".pdf", ".arrow"}
_NOT_DATA = re.compile(
    r"(^|/)((readme|licen[cs]e|copying|changelog)(\.txt)?|(dataset_infos?|dataset_dict|state)\.json"
    r"|[^/]*\.(md|rtf|py|sh|ipynb|png|jpe?g|html?|ya?ml|bib|cff|ini|db))$",
    re.IGNORECASE,
)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def read_paths(name: str, paths: Sequence[Path], options: Options) -> Dataset:
    """One table, two line-aligned files, or a folder, archive or list of files named after splits or labels."""
    loose = not any(path.is_dir() or is_archive(path.name) for path in paths)
    contents, passed_over = _gather(paths)
    if not contents or (loose and len(contents) < len(paths)):
        problem = "names the same file twice" if contents else "holds no data file"
        raise StyleVisError(
            f"{listed(paths)} {problem}. Give CSV, TSV, JSON, Parquet, xlsx or plain text files."
        )
    ordered = loose and len(contents) == 2
    if _are_tables(contents, ordered):
        alone = len(contents) == 1
        found = [
            table for file in list(contents) for table in _tables(contents.pop(file), file, options, alone)
        ]
        info, rows = tables.combine(name, found, options)
    else:
        info, rows = _from_text_files(name, contents, options, ordered)
    if passed_over:
        info = replace(info, choices=info.choices | {"not data": listed(passed_over)})
    return _finish(info, rows, options)


def _gather(paths: Sequence[Path]) -> tuple[Files, list[str]]:
    contents: Files = {}
    passed_over: list[str] = []

    def wanted(file: str) -> bool:
        if unread := bool(_NOT_DATA.search(file) or _suffix(file) in _UNREAD or is_archive(file)):
            passed_over.append(file)
        return not unread

    for path in paths:
        # Files of one name are told apart by their folders: informal/train and formal/train.
        prefix = f"{path.resolve().parent.name}/" if [p.name for p in paths].count(path.name) > 1 else ""
        prefix += f"{path.name}/" if len(paths) > 1 and path.is_dir() else ""
        contents |= {prefix + inner: content for inner, content in read_files(path, wanted).items()}
    return contents, sorted(passed_over)


def _are_tables(contents: Files, ordered: bool) -> bool:
    files = list(contents)
    # train.txt and test.txt differ in nothing but their split, so each must be a table.
    if len(files) == 1 or (all(map(split_of, files)) and not any(text_files.roles_of(files))):
        return True
    if ordered and all(
        _suffix(file) in (".csv", ".tsv") for file in files
    ):  # parts of one table share a header
        return len({tuple(content[:10_000].splitlines()[:1]) for content in contents.values()}) == 1
    tabular = [_suffix(file) in _TABLES for file in files]
    if any(tabular) and not all(tabular):
        raise StyleVisError(
            f"{listed(files)} mixes tables with plain text files. Name the files that you want."
        )
    return all(tabular)


def _from_text_files(
    name: str, contents: Files, options: Options, ordered: bool
) -> tuple[Info, pd.DataFrame]:
    roles = tuple(dict.fromkeys(text_files.roles_of(list(contents))))
    files, encodings = [], set()
    for file in list(contents):
        text, encoding = decode(contents.pop(file), file, options.encoding)
        files.append(TextFile.of(text, file))
        encodings.add(encoding)
    rows, styles, choices = text_files.read(files, options, ordered)
    if "split" in rows and rows["split"].nunique(dropna=False) == 1:
        rows = rows.drop(columns="split")
    choices = {"encoding": listed(sorted(encodings))} | choices
    return Info(name, "paired", "", styles, choices=choices, columns=roles), rows


def read_memory(name: str, data: Any, options: Options) -> Dataset:
    """A DataFrame, a Hugging Face `Dataset` or a list of records; or a mapping of splits to those."""
    parts = data if isinstance(data, Mapping) else {name: data}
    if isinstance(data, Mapping) and not (data and all(str(key).casefold() in SPLIT_NAMES for key in data)):
        raise StyleVisError(f"A mapping must go from train, dev and test to tables, but has: {listed(data)}.")
    found = [structured.from_memory(part, key) for key, part in parts.items()]
    return _finish(*tables.combine(name, found, options), options)


def _tables(content: bytes, file: str, options: Options, alone: bool) -> list[Table]:
    if content.startswith(b"PAR1") or _suffix(file) == ".parquet":
        return [structured.read_parquet(content, file)]
    if _suffix(file) in _UNREAD:
        raise StyleVisError(
            f"StyleVis does not open {_suffix(file)} files. Save {file} as CSV, xlsx or Parquet."
        )
    if content.startswith(b"PK\x03\x04") or _suffix(file) in (".xlsx", ".xlsm"):
        return spreadsheet.read(content, file, options)
    text, encoding = decode(content, file, options.encoding)
    del content
    is_json = _suffix(file) in (".json", ".jsonl", ".ndjson") or re.match(r'\s*\[?\s*\{\s*"[^"]*"\s*:', text)
    table = structured.read_json(text, file) if is_json else delimited.read(text, file, options, alone)
    table.choices = {"encoding": encoding} | table.choices
    return [table]


def _finish(info: Info, rows: pd.DataFrame, options: Options) -> Dataset:
    if "split" in rows and (options.resplit or rows["split"].isna().all()):
        rows = rows.drop(columns="split")
    elif "split" in rows and rows["split"].isna().any():
        raise StyleVisError(
            f"Some files are named after a split, and {listed(rows['file'][rows['split'].isna()].unique())} is not. "
            "Rename it or leave it out, or pass --resplit to pool all the rows."
        )
    paired = "source" in rows
    if options.styles:
        if not paired or len({style.strip() for style in options.styles} - {""}) != 2:
            raise StyleVisError(
                "--styles takes two different names, for the source and target of a paired dataset."
            )
        info = replace(info, styles=tuple(options.styles))
    language = check_language(options.language) if options.language else ""
    return assemble(replace(info, kind="paired" if paired else "labelled", language=language), rows)
