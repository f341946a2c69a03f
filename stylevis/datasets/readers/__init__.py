"""A user's files, in any ordinary form, to a `Dataset`. It takes four steps:

1. `formats` makes a table of each file's bytes.
2. `text_files`, or `tables` and `columns`, give each file and column a role, by the table in `names`.
3. `join` puts the records of several files into rows.
4. `assembly` checks the rows, and lists those that it leaves out.

Where two readings are plausible, the files are refused with the option that picks each.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from stylevis.datasets import details
from stylevis.datasets.archives import Files, is_archive, read_files
from stylevis.datasets.assembly import assemble
from stylevis.datasets.dataset import Dataset, Info
from stylevis.datasets.readers import (
    columns,
    exported,
    formats,
    instructions,
    languages,
    names,
    tables,
    text_files,
)
from stylevis.datasets.readers.formats import structured
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Part, Reading, Table, empty_file
from stylevis.errors import StyleVisError, listed, without_options
from stylevis.language.identify import check_language

__all__ = ["ReadOptions", "gather", "is_data", "read_memory", "read_pairs", "read_parts", "read_paths"]

_NOT_DATA = re.compile(
    r"(^|/)((readme|licen[cs]e|copying|changelog)(\.txt)?|(dataset_infos?|dataset_dict|state)\.json|cache-\w+\.arrow"
    r"|[^/]*\.(md|rtf|py|sh|ipynb|png|jpe?g|html?|ya?ml|bib|cff|ini|db))$",
    re.IGNORECASE,
)


def read_paths(name: str, paths: Sequence[Path], options: ReadOptions) -> Dataset:
    """Read any mix of files, folders and archives that makes one dataset."""
    options.check()
    options.refuse(["config"], "to files, only to a dataset on the Hugging Face Hub")
    ordered = not any(path.is_dir() or is_archive(path.name) for path in paths)
    contents, not_data = gather(paths)
    remedy = "Give CSV, TSV, JSON, Parquet, xlsx or plain text files."
    if not contents:
        raise StyleVisError(f"{listed(paths)} holds no data file. {remedy}")
    if ordered and len(contents) < len(paths):
        raise StyleVisError(f"{listed(paths)} names the same file twice. {remedy}")
    has_options = options.given(*formats.OPTIONS, *columns.OPTIONS, "realign")
    found = (not has_options and exported.read_line_aligned(contents)) or _tables(contents, options)
    del contents  # to free the bytes, which may run to gigabytes
    if len(found) == 1 and found[0].cells.empty and not found[0].named:
        raise empty_file(found[0].file)
    if _are_text_files(found, options):
        if ordered:  # a further reference may be named by its path alone
            more = [
                path for path in map(Path, options.reference or ()) if path.is_file() and path not in paths
            ]
            found += _tables(gather(more)[0], options)
        reading = text_files.read(found, options, ordered)
    else:
        reading = tables.read(found, options)
    if not_data:
        reading.choices["not data"] = listed(not_data)
    return _dataset(name, reading, found, options)


def _are_text_files(found: list[Table], options: ReadOptions) -> bool:
    """Say whether each file has a text on each line. A label's references may have their texts beside them."""
    wide = [table for table in found if table.width > 1]
    if wide and len(wide) < len(found) and options.labelled:
        return set(wide) <= set(text_files.references_for_labels(found, options))
    return not wide


def read_parts(name: str, contents: Files, parts: Mapping[str, Part], options: ReadOptions) -> Dataset:
    """Read files whose publisher says which split or language each is. `parts` has that for some of them."""
    options.check()
    options.refuse(["realign"], "to a dataset on the Hugging Face Hub")
    found = _tables(contents, options)
    for table in found:
        if table.file in parts:
            table.split = parts[table.file].split
    is_text = _are_text_files(found, options)
    reading = text_files.read(found, options, ordered=False) if is_text else tables.read(found, options)
    rows = reading.rows
    has_languages = any(languages.is_language_column(column, rows[column]) for column in reading.kept)
    for field in ("subset",) if has_languages else ("language", "subset"):
        values = {file: getattr(part, field) for file, part in parts.items()}
        if any(values.values()):
            column = f"{field} name" if field in rows else field
            rows[column] = rows["file"].map(values).astype("str").fillna("")
            reading.kept[column] = column
    return _dataset(name, reading, found, options)


def read_pairs(path: Path) -> Dataset:
    """Read a table that comes with no options for reading it."""
    with without_options("Save it as a CSV or xlsx file with two columns, headed source and target."):
        return read_paths(path.name, [path], ReadOptions())


def read_memory(name: str, data: Any, options: ReadOptions) -> Dataset:
    """Read a DataFrame, a Hugging Face `Dataset` or a list of records; or a mapping of splits to those."""
    options.check()
    options.refuse(["realign", "config"], "to a table in memory")
    if not isinstance(data, Mapping):
        found = [structured.from_memory(data, name)]
    elif data and all(str(key).casefold() in names.SPLIT_NAMES for key in data):
        found = [
            replace(structured.from_memory(part, key), split=names.SPLIT_NAMES[key.casefold()])
            for key, part in data.items()
        ]
    else:
        raise StyleVisError(f"A mapping must go from train, dev and test to tables, but has: {listed(data)}.")
    return _dataset(name, tables.read(found, options), found, options)


def is_data(file: str) -> bool:
    """Say whether the file's name allows that it holds rows, and is no README, script or pickle."""
    return not (_NOT_DATA.search(file) or formats.suffix(file) in formats.UNREAD or is_archive(file))


def gather(paths: Sequence[Path]) -> tuple[Files, list[str]]:
    """Return the data files' contents, and the names of the other files."""
    contents: Files = {}
    not_data = set()

    def is_wanted(file: str) -> bool:
        if not is_data(file):
            not_data.add(file)
        return file not in not_data

    for path in paths:
        prefix = ""
        if [other.name for other in paths].count(path.name) > 1:  # informal/train and formal/train
            prefix = f"{path.resolve().parent.name}/"
        if len(paths) > 1 and path.is_dir():
            prefix += f"{path.resolve().name}/"
        contents |= {prefix + inner: content for inner, content in read_files(path, is_wanted).items()}
    return contents, sorted(not_data)


def _tables(contents: Files, options: ReadOptions) -> list[Table]:
    found = [table for file, content in contents.items() for table in formats.read(content, file, options)]
    if not options.separator and _are_split_at_punctuation(found):
        return _tables(contents, options.model_copy(update={"separator": "none"}))
    return found


def _are_split_at_punctuation(found: list[Table]) -> bool:
    """Say whether the other files show that a short file of sentences only looks like a table by chance."""
    wide = [table for table in found if table.width > 1]
    if not wide or any(table.named or "separator" not in table.options for table in wide):
        return False
    first_cells = [table.cells.iloc[:, 0] for table in wide]
    narrow = (table.cells.iloc[:, 0] for table in found if table.width == 1)
    if any(cells.isin(lines).mean() > 0.5 for lines in narrow for cells in first_cells):
        return False  # it has another file's texts beside their rewrites
    roles = names.distinctive(table.file for table in found)
    if names.select(roles, "source") and names.select(roles, "target"):
        return True
    has_tabs = any(table.choices["separator"] == "tab" for table in wide)
    return len(wide) < len(found) and any(roles) and not has_tabs


def _dataset(name: str, reading: Reading, found: list[Table], options: ReadOptions) -> Dataset:
    unused = [option for option in formats.OPTIONS if all(option not in table.options for table in found)]
    options.refuse(unused, f"to the format of {listed((table.file for table in found), 3)}")
    if "source" not in reading.rows:
        options.refuse(["keep_instruction"], "to labelled texts")
    elif not (options.keep_instruction or any(table.is_export for table in found)):
        reading = instructions.taken_off(reading)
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
        language="",
        styles=(reading.styles or ("source", "target")) if paired else (),
        choices=choices,
        columns=reading.columns,
        skipped=tuple(reading.skipped),
        kept=reading.kept,
    )
    if not options.given(*columns.REQUIRED):
        info = exported.with_details(info, found[0])
    if language := options.language or info.language:
        info = replace(info, language=check_language(language))
    if options.styles and paired:
        info = replace(info, styles=options.styles)
    dataset = assemble(*languages.with_languages(info, rows))
    return _with_named_labels(dataset, options.styles) if options.styles and not paired else dataset


def _format_choices(found: list[Table]) -> dict[str, str]:
    """Return what was chosen in reading the files. Where they differ, each choice comes with its files."""
    files: dict[str, dict[str, list[str]]] = {}
    for table in found:
        for what, chosen in table.choices.items():
            files.setdefault(what, {}).setdefault(chosen, []).append(table.file)
    choices = {}
    for what, by_choice in files.items():
        with_files = (f"{chosen} ({listed(each, 3)})" for chosen, each in by_choice.items())
        choices[what] = "; ".join(by_choice if len(by_choice) == 1 else with_files)
    return choices


def _with_named_labels(dataset: Dataset, styles: tuple[str, str]) -> Dataset:
    """Name two numbered labels in order, or reorder two labels that have these names already."""
    info = dataset.info
    if set(info.styles) == set(styles):
        return Dataset.build(replace(info, styles=styles), dataset.rows)
    numbers = {label: int(match[0]) for label in info.styles if (match := re.search(r"-?\d+$", label))}
    if len(info.styles) != 2 or len(numbers) != 2:
        raise StyleVisError(
            f"The labels of {dataset.name} have names already. --styles names two numbered labels, and those of "
            f"{dataset.name} are {listed(info.styles)}. Leave it out, or rename the labels in the files."
        )
    labels = tuple(sorted(info.styles, key=lambda label: (numbers[label], label)))
    renaming = listed(f"{label} is {style}" for label, style in zip(labels, styles, strict=True))
    info = replace(info, styles=labels, choices=info.choices | {"styles": renaming})
    return details.with_styles(Dataset(info, dataset.rows), styles)
