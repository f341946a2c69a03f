"""A user's own files, in any ordinary form, to a `Dataset`. It takes three steps:

1. `formats` makes a table of each file's bytes.
2. `text_files` or `tables` gives each file a role, from its name and shape: a split, a side, a reference, a
   label or a lookup table.
3. `columns` gives a table's columns their roles.

Where two readings are plausible, the files are refused with the option that picks each.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from stylevis.datasets.archives import Files, is_archive, read_files
from stylevis.datasets.assembly import assemble
from stylevis.datasets.dataset import Credit, Dataset, Info
from stylevis.datasets.readers import (
    columns,
    delimited,
    exported,
    formats,
    names,
    tables,
    text_files,
)
from stylevis.datasets.readers.formats import structured
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Reading, Table
from stylevis.datasets.splits import SPLIT_NAMES
from stylevis.errors import StyleVisError, listed, without_options
from stylevis.language.identify import check_language

__all__ = ["ReadOptions", "gather", "read_memory", "read_pairs", "read_paths"]

_NOT_DATA = re.compile(
    r"(^|/)((readme|licen[cs]e|copying|changelog)(\.txt)?|(dataset_infos?|dataset_dict|state)\.json"
    r"|[^/]*\.(md|rtf|py|sh|ipynb|png|jpe?g|html?|ya?ml|bib|cff|ini|db))$",
    re.IGNORECASE,
)


def read_paths(name: str, paths: Sequence[Path], options: ReadOptions) -> Dataset:
    """Read any mix of files, folders and archives that makes one dataset."""
    options.check()
    ordered = not any(path.is_dir() or is_archive(path.name) for path in paths)
    contents, not_data = gather(paths)
    formats_read = "Give CSV, TSV, JSON, Parquet, xlsx or plain text files."
    if not contents:
        raise StyleVisError(f"{listed(paths)} holds no data file. {formats_read}")
    if ordered and len(contents) < len(paths):
        raise StyleVisError(f"{listed(paths)} names the same file twice. {formats_read}")
    ours = (
        None
        if options.given(*formats.OPTIONS, *columns.OPTIONS, "realign")
        else exported.line_aligned(contents)
    )
    found = ours or _tables(contents, options)
    del contents  # to free the bytes, which may run to gigabytes
    if len(found) == 1 and found[0].cells.empty and not found[0].named:
        raise StyleVisError(f"{found[0].file} is empty. Give a file with a row for each pair or text.")
    if all(table.width == 1 for table in found):
        if ordered:  # a further reference may be named by its path alone
            more = [Path(each) for each in options.reference or () if Path(each).is_file()]
            references, _ = gather([path for path in more if path not in paths])
            found += _tables(references, options)
        reading = text_files.read(found, options, ordered)
    else:
        reading = tables.read(found, options)
    if not_data:
        reading.choices["not data"] = listed(not_data)
    return _dataset(name, reading, found, options)


def read_pairs(path: Path) -> Dataset:
    """Read a table that comes with no options for reading it."""
    with without_options("Save it as a CSV or xlsx file with two columns, headed source and target."):
        return read_paths(path.name, [path], ReadOptions())


def read_memory(name: str, data: Any, options: ReadOptions) -> Dataset:
    """Read a DataFrame, a Hugging Face `Dataset` or a list of records; or a mapping of splits to those."""
    options.check()
    options.refuse(["realign"], "to a table in memory")
    if not isinstance(data, Mapping):
        found = [structured.from_memory(data, name)]
    elif data and all(str(key).casefold() in SPLIT_NAMES for key in data):
        found = [
            replace(structured.from_memory(part, key), split=SPLIT_NAMES[key.casefold()])
            for key, part in data.items()
        ]
    else:
        raise StyleVisError(f"A mapping must go from train, dev and test to tables, but has: {listed(data)}.")
    return _dataset(name, tables.read(found, options), found, options)


def gather(paths: Sequence[Path]) -> tuple[Files, list[str]]:
    """Return the data files' contents, and the names of the others."""
    contents: Files = {}
    not_data = set()

    def is_data(file: str) -> bool:
        if _NOT_DATA.search(file) or formats.suffix(file) in formats.UNREAD or is_archive(file):
            not_data.add(file)
        return file not in not_data

    for path in paths:
        prefix = ""
        if [other.name for other in paths].count(path.name) > 1:  # informal/train and formal/train
            prefix = f"{path.resolve().parent.name}/"
        if len(paths) > 1 and path.is_dir():
            prefix += f"{path.resolve().name}/"
        contents |= {prefix + inner: content for inner, content in read_files(path, is_data).items()}
    return contents, sorted(not_data)


def _tables(contents: Files, options: ReadOptions) -> list[Table]:
    found = [table for file, content in contents.items() for table in formats.read(content, file, options)]
    if not options.separator and _are_sentences_cut_by_chance(found):
        return _tables(contents, options.model_copy(update={"separator": delimited.NONE}))
    return found


def _are_sentences_cut_by_chance(found: list[Table]) -> bool:
    """A short file of sentences can look like a table by chance. Among others of its kind, it is none."""
    wide = [table for table in found if table.width > 1]
    if not wide or any(table.named or "separator" not in table.options for table in wide):
        return False
    roles = names.distinctive([table.file for table in found])
    has_source = any(names.denotes(role, names.SOURCE) for role in roles)
    has_target = any(names.denotes(role, names.TARGET) for role in roles)
    if has_source and has_target:
        return True
    return (
        len(wide) < len(found) and any(roles) and all(table.choices["separator"] != "tab" for table in wide)
    )


def _dataset(name: str, reading: Reading, found: list[Table], options: ReadOptions) -> Dataset:
    unused = [option for option in formats.OPTIONS if all(option not in table.options for table in found)]
    options.refuse(unused, f"to the format of {listed((table.file for table in found), 3)}")
    choices = _format_choices(found) | reading.choices
    rows = reading.rows
    splits = rows["split"]
    # Files that are all called train are a dataset that nobody has split yet.
    if options.resplit or splits.isna().all() or ((splits == "train").all() and "split" not in choices):
        rows = rows.drop(columns="split")
    elif splits.isna().any():
        raise StyleVisError(
            f"Some files are named after a split, and {listed(rows['file'][splits.isna()].unique())} is not. "
            "Rename it or leave it out, or pool all the rows with --resplit."
        )
    elif "split" not in choices:
        choices["splits"] = "from the names of the files"
    paired = "source" in rows
    info = Info(
        name=name,
        kind="paired" if paired else "labelled",
        language=check_language(options.language) if options.language else "",
        styles=tuple(options.styles or reading.styles or ("source", "target")) if paired else (),
        choices=choices,
        columns=reading.columns,
        skipped=tuple(reading.skipped),
        kept=reading.kept,
    )
    if found[0].is_export and not options.given("source", "target", "text", "label"):
        info = _with_exported_details(info, found[0], options)
    dataset = assemble(info, rows)
    if options.styles and not paired:
        return _with_named_labels(dataset, options.styles)
    return dataset


def _with_exported_details(info: Info, table: Table, options: ReadOptions) -> Info:
    if table.details is None:
        return info
    try:
        details = TypeAdapter(exported.Details).validate_json(table.details)
    except ValueError as error:
        raise StyleVisError(
            f"{table.file} is damaged, or was exported by a newer StyleVis. Export it again."
        ) from error
    return replace(
        info,
        styles=info.styles if options.styles else details.styles,
        language=info.language or check_language(details.language),
        credit=Credit(details.licence, details.citation),
        description=details.description,
        offensive=details.offensive,
    )


def _format_choices(found: list[Table]) -> dict[str, str]:
    """Return what was chosen in reading the files. Where they differ, each choice comes with its files."""
    files: dict[str, dict[str, list[str]]] = {}
    for table in found:
        for what, chosen in table.choices.items():
            files.setdefault(what, {}).setdefault(chosen, []).append(table.file)
    choices = {}
    for what, by_choice in files.items():
        if len(by_choice) == 1:
            choices[what] = next(iter(by_choice))
        else:
            choices[what] = "; ".join(f"{chosen} ({listed(own, 3)})" for chosen, own in by_choice.items())
    return choices


def _with_named_labels(dataset: Dataset, styles: Sequence[str]) -> Dataset:
    """Two numbered labels take the names in order. Two that have those names already take their order."""
    labels = dataset.info.styles
    if set(labels) == set(styles):
        return Dataset.build(replace(dataset.info, styles=tuple(styles)), dataset.rows)
    numbers = {label: int(match[0]) for label in labels if (match := re.search(r"-?\d+$", label))}
    if len(labels) != 2 or len(numbers) != 2:
        raise StyleVisError(
            f"The labels of {dataset.name} have names already. --styles names two numbered labels, and those of "
            f"{dataset.name} are {listed(labels)}. Leave it out, or rename the labels in the files."
        )
    ordered = sorted(labels, key=lambda label: (numbers[label], label))
    called = dict(zip(ordered, styles, strict=True))
    renaming = listed(f"{label} is {style}" for label, style in called.items())
    info = replace(dataset.info, styles=tuple(styles), choices=dataset.info.choices | {"styles": renaming})
    return Dataset.build(info, dataset.rows.assign(label=dataset.rows["label"].map(called)))
