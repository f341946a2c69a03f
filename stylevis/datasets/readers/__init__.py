"""A user's own files, in any ordinary form, to a `Dataset`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from stylevis.datasets.archives import is_archive, read_files
from stylevis.datasets.assembly import assemble
from stylevis.datasets.dataset import Dataset, Info
from stylevis.datasets.readers import columns, delimited, names, spreadsheet, structured, text_files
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
    r"(^|/)((readme|licen[cs]e|copying|citation|changelog|notice|dataset_infos?|state|thumbs)([._-][^/]*)?"
    r"|[^/]*\.(md|rtf|py|sh|ipynb|png|jpe?g|html?|ya?ml|bib|ini))$",
    re.IGNORECASE,
)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_data(name: str) -> bool:
    return not (_NOT_DATA.search(name) or _suffix(name) in _UNREAD or is_archive(name))


def read_paths(name: str, paths: Sequence[Path], options: Options) -> Dataset:
    """One table, two line-aligned files, or a folder, archive or list of files named after splits or labels."""
    loose = not any(path.is_dir() or is_archive(path.name) for path in paths)
    contents: dict[str, bytes] = {}
    for path in paths:
        # Files of one name are told apart by their folders: informal/train and formal/train.
        prefix = f"{path.resolve().parent.name}/" if [p.name for p in paths].count(path.name) > 1 else ""
        prefix += f"{path.name}/" if len(paths) > 1 and path.is_dir() else ""
        contents |= {prefix + inner: content for inner, content in read_files(path, _is_data).items()}
    if not contents or (loose and len(contents) < len(paths)):
        problem = "names the same file twice" if contents else "holds no data file"
        raise StyleVisError(
            f"{listed(paths)} {problem}. Give CSV, TSV, JSON, Parquet, xlsx or plain text files."
        )
    tabular = [file for file in contents if _suffix(file) in _TABLES]
    if len(contents) == 1 or len(tabular) == len(contents) or _only_splits(list(contents)):
        tables = [table for file in list(contents) for table in _tables(contents.pop(file), file, options)]
        return _from_tables(name, tables, options)
    if tabular:
        raise StyleVisError(
            f"{listed(contents)} mixes tables with plain text files. Name the files that you want."
        )
    files, encodings = [], set()
    for file in list(contents):
        text, encoding = decode(contents.pop(file), file, options.encoding)
        files.append(TextFile.of(text, file))
        encodings.add(encoding)
    rows, styles, choices = text_files.read(files, options, ordered=loose and len(files) == 2)
    roles = tuple(dict.fromkeys(text_files.roles_of([file.name for file in files])))
    choices = {"encoding": listed(sorted(encodings))} | choices
    return _finish(Info(name, "paired", "", styles, choices=choices, columns=roles), rows, options)


def read_memory(name: str, data: Any, options: Options) -> Dataset:
    """A DataFrame, a Hugging Face `Dataset` or a list of records; or a mapping of splits to those."""
    if not isinstance(data, Mapping):
        return _from_tables(name, [structured.from_memory(data, name)], options)
    if all(str(key).casefold() in SPLIT_NAMES for key in data) and data:
        return _from_tables(name, [structured.from_memory(part, key) for key, part in data.items()], options)
    raise StyleVisError(f"A mapping must go from train, dev and test to tables, but has: {listed(data)}.")


def _only_splits(files: list[str]) -> bool:
    """train.txt and test.txt differ in nothing but their split, so each must be a table."""
    return all(map(split_of, files)) and not any(text_files.roles_of(files))


def _tables(content: bytes, file: str, options: Options) -> list[Table]:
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
    table = structured.read_json(text, file) if is_json else delimited.read(text, file, options)
    table.choices = {"encoding": encoding} | table.choices
    return [table]


def _from_tables(name: str, tables: list[Table], options: Options) -> Dataset:
    tables.sort(key=lambda table: text_files.split_order(split_of(table.file)))
    largest = max(tables, key=lambda table: len(table.cells))
    if largest.cells.empty:
        raise StyleVisError(f"{largest.file} has a header and no rows. Add rows, or pass --no-header.")
    roles = columns.roles(largest, options)
    parts = []
    for table in tables:
        own = roles if set(roles.values()) <= set(table.cells) else columns.roles(table, options)
        if ("source" in own) != ("source" in roles):
            raise StyleVisError(
                f"{table.file} and {largest.file} have different columns. Add them separately."
            )
        if table is not largest:
            own = columns.with_references(table, own, options)
        rows = pd.DataFrame({role: table.cells[column] for role, column in own.items()})
        if "split" in rows:
            rows["split"] = _splits(rows["split"], table.file)
        elif len(tables) > 1:
            rows["split"] = split_of(table.file)
        parts.append(rows.assign(file=table.file, line=rows.index))
    styles: tuple[str, ...] = ()
    if "source" in roles:
        styles = _styles(roles["source"], roles["target"]) if largest.named else ("source", "target")
    skipped = tuple(skip for table in tables for skip in table.skipped)
    found = tuple(largest.cells.columns)
    info = Info(name, "paired", "", styles, choices=largest.choices | roles, columns=found, skipped=skipped)
    return _finish(info, pd.concat(parts), options)


def _styles(source: str, target: str) -> tuple[str, ...]:
    for shorten in (lambda column: names.stem(column).rpartition(".")[2], str.casefold):
        if len({shorten(source), shorten(target)} - {""}) == 2:
            return shorten(source), shorten(target)
    return source, target


def _splits(values: pd.Series, file: str) -> pd.Series:
    splits = values.str.strip().str.casefold().map(SPLIT_NAMES)
    if splits.isna().any():
        first = splits.isna().argmax()
        raise StyleVisError(
            f"{file}, line {values.index[first]}: {values.iloc[first]!r} is not a split. Write train, dev or "
            "test there, or pass --resplit to draw new splits."
        )
    return splits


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
