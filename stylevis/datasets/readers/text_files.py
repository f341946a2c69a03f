"""The second step, for files with a text on each line: line-aligned sides, or a file or folder for each label."""

from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from stylevis.datasets.dataset import paired_columns
from stylevis.datasets.readers import file_roles, labelled_references, names
from stylevis.datasets.readers.file_roles import File
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Reading, Table, lacking
from stylevis.errors import StyleVisError, UnequalLengths, counted, listed


def read(tables: list[Table], options: ReadOptions, ordered: bool) -> Reading:
    """`ordered` says that the user named each file, and so put the source first."""
    options.refuse(["group", "split"], "to files with one text a line")
    if not ordered:
        tables = sorted(tables, key=lambda table: names.in_natural_order(table.file))
    if options.labelled and (references := labelled_references.among(tables, options)):
        others = [table for table in tables if not any(table is each for each in references)]
        return labelled_references.attach(
            read(others, options.model_copy(update={"reference": None}), ordered), references
        )
    if options.text or options.label:
        options.refuse(
            ["references"],
            "to these files. For a file with each label, use --labelled",
        )
    files = file_roles.assign(tables, options)
    if len(file_roles.distinct(files)) < 2:
        raise StyleVisError(
            f"{listed(file.name for file in files)} has one text a line, and nothing to compare it with. Give a "
            "second, line-aligned file, or one with another label; or add a label column; or name the character "
            "between the columns with --separator."
        )
    if columns := file_roles.text_and_label(files, options):
        reading = _side_by_side(files, columns, options)
    elif sides := file_roles.sides(files, options, ordered):
        reading = _side_by_side(files, dict(zip(paired_columns(len(sides)), sides, strict=True)), options)
        reading.styles = _styles(sides)
    else:
        options.refuse(["realign"], "to files that each hold one label")
        reading = _stacked(files)
    used = {file.name for file in files if file.role in reading.columns}
    if unused := [table.file for table in tables if table.file not in used]:
        reading.choices["not used"] = listed(unused)
    by_role = {file.role: file for file in files}
    reading.columns = tuple(role or file.name for role, file in by_role.items())
    return reading


def _styles(sides: list[str]) -> tuple[str, ...]:
    source = sides[0]
    target = names.stem(sides[1]) or sides[1]
    if source and target and source != target:
        return source, target
    return "source", "target"


def _side_by_side(files: list[File], columns: dict[str, str], options: ReadOptions) -> Reading:
    """`columns` has each of the dataset's columns, with the role of the files that fill it."""
    roles = list(columns.values())
    first, second, *_ = columns
    used = sorted((file for file in files if file.role in roles), key=lambda file: roles.index(file.role))
    if len(used) == len(roles):  # one file each, so a split that any of them names is that of all
        split = names.only(list({file.table.split for file in used if file.table.split}))
        used = [File(replace(file.table, split=split), file.role, "") for file in used]
    groups: dict[tuple[str | None, str], list[File]] = {}
    for file in sorted(used, key=lambda file: names.split_order(file.table.split)):
        groups.setdefault((file.table.split, file.part), []).append(file)
    parts, skipped = [], []
    for (split, part), group in groups.items():
        if group[0].role != roles[0] or len({file.role for file in group}) < len(group):
            raise StyleVisError(
                f"The {split or 'unsplit'} files are {listed(file.name for file in group)}, but they need one "
                f"{first} file among them, and one for each other side. Add or remove a file."
            )
        if _has_references_both_ways(files, group[0], part):
            group = [file for file in group if file is group[0] or names.mentions(file.role, names.REFERENCE)]
        if len(group) == 1:
            skipped.append(lacking(group[0].table, second))
        else:
            parts.append(_aligned(group, list(columns), options).assign(split=split))
    if not parts:
        raise StyleVisError(f"No {first} file has a {second} file of its split. Give both the same split.")
    shown = {file.role: file.name if len(groups) == 1 else file.role for file in used}
    choices = {first: shown[roles[0]], second: shown[roles[1]]}
    if roles[2:]:
        choices["references"] = listed(shown[role] for role in roles[2:])
    return Reading(pd.concat(parts), (), choices, tuple(roles), skipped)


def _has_references_both_ways(files: list[File], source: File, part: str) -> bool:
    """Say whether, as in GYAFC's test split, `formal` is the input of the other direction, and no target."""
    return any(
        (file.table.split, file.part) == (source.table.split, part)
        and source.role in file.role.split(".")
        and names.mentions(file.role, names.REFERENCE)
        for file in files
    )


def _aligned(group: list[File], columns: list[str], options: ReadOptions) -> pd.DataFrame:
    """Blank lines at the end of one file shift nothing."""
    longest = max(group, key=lambda file: len(file.texts))
    length = len(longest.texts)
    for file in group:
        if len(file.table.cells) < length and not options.realign:
            raise UnequalLengths(
                f"{longest.name} has {counted(length, 'line')} and {file.name} has {len(file.table.cells):,}, so "
                "they cannot be paired line by line. Put back the missing lines, or use --realign, which finds "
                "the gap and drops the lines that have no partner. If each file holds one label, use --labelled."
            )
    sides = [file.table.cells.iloc[:length, 0].reset_index(drop=True) for file in group]
    rows = pd.DataFrame(dict(zip(columns, sides, strict=False)))
    lines = group[0].table.cells.index[:length].tolist()
    last = lines[-1] if lines else 0
    missing = length - len(lines)  # with --realign, the first file may be the shorter
    return rows.assign(file=group[0].name, line=[*lines, *range(last + 1, last + 1 + missing)])


def _stacked(files: list[File]) -> Reading:
    """Numbered files of one name, such as pos-1 and pos-2, are parts of one label."""
    roles = file_roles.distinct(files)
    stems = {names.stem(role) for role in roles}
    are_parts = "" not in stems and 1 < len(stems) < len(roles)
    labels = [file.role or PurePosixPath(file.name).stem for file in files]
    if are_parts:
        labels = list(map(names.stem, labels))
    texts = pd.concat([file.texts for file in files])
    by_file = pd.DataFrame(
        {
            "label": labels,
            "split": [file.table.split for file in files],
            "file": [file.name for file in files],
        }
    )
    rows = by_file.loc[by_file.index.repeat([len(file.texts) for file in files])]
    rows.insert(0, "text", texts.array)
    choices = {"labels": f"from the names of the files or folders: {listed(dict.fromkeys(labels))}"}
    return Reading(rows.assign(line=texts.index), tuple(dict.fromkeys(labels)), choices, tuple(roles))
