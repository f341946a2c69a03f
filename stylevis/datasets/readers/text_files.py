"""The second step, for files with a text on each line: line-aligned sides, or a file or folder for each label."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from statistics import mean

import pandas as pd

from stylevis.datasets.dataset import paired_columns
from stylevis.datasets.readers import names
from stylevis.datasets.readers.options import Options
from stylevis.datasets.readers.table import Reading, Table, lacking
from stylevis.errors import StyleVisError, UnclearColumns, UnequalLengths, counted, listed
from stylevis.language.tokens import tokenize


@dataclass(frozen=True)
class File:
    table: Table
    role: str  # what its path says of its side or label
    part: str  # the rest, such as its domain. Files of one split and part are aligned

    @property
    def name(self) -> str:
        return self.table.file

    @property
    def texts(self) -> pd.Series:
        """By line, up to the last one that holds something."""
        column = self.table.cells.iloc[:, 0]
        return column.loc[: max(column.index[column.str.strip() != ""][-1:], default=0)]


def read(tables: list[Table], options: Options, ordered: bool) -> Reading:
    """`ordered` says that the user named each file, and so put the source first."""
    options.refuse(["group", "split"], "to files with one text a line")
    if not ordered:
        tables = sorted(tables, key=lambda table: names.in_natural_order(table.file))
    files = _with_roles(_beside_the_sources(tables), options)
    roles = list(dict.fromkeys(file.role for file in files))
    if len(roles) < 2:
        raise StyleVisError(
            f"{listed(file.name for file in files)} has one text a line, and nothing to compare it with. Give "
            "a second, line-aligned file, or one with another label; or add a label column; or name the character "
            "between the columns with --separator."
        )
    if columns := _text_and_label(files, options):
        reading = _side_by_side(files, columns, options)
    elif sides := _sides(files, options, ordered):
        reading = _side_by_side(files, dict(zip(paired_columns(len(sides)), sides, strict=True)), options)
        reading.styles = _styles(sides)
    else:
        options.refuse(["realign"], "to files that each hold one label")
        reading = _stacked(files)
    used = {file.name for file in files if file.role in reading.columns}
    if unused := [table.file for table in tables if table.file not in used]:
        reading.choices["not used"] = listed(unused)
    reading.columns = tuple(file.role or file.name for file in {file.role: file for file in files}.values())
    return reading


def _beside_the_sources(tables: list[Table]) -> list[Table]:
    """Where sources have their targets beside them, other folders hold something else, such as outputs."""
    paths = [PurePosixPath(table.file) for table in tables]
    sources = [path for path in paths if names.holds(path.name, names.SOURCE)]
    folders = {path.parent for path in sources}
    if not any(path.parent in folders and path not in sources for path in paths):
        return tables
    return [
        table
        for table, path in zip(tables, paths, strict=True)
        if path.parent in folders or names.holds(table.file, names.REFERENCE)
    ]


def _with_roles(tables: list[Table], options: Options) -> list[File]:
    paths = [PurePosixPath(table.file) for table in tables]
    folders = names.distinctive([str(path.parent) for path in paths])
    own = names.distinctive([path.name for path in paths])
    if _folders_are_the_roles(folders, own, options):
        return list(map(File, tables, folders, own))
    return list(map(File, tables, own, folders))


def _folders_are_the_roles(folders: list[str], own: list[str], options: Options) -> bool:
    if options.label in ("folder", "file"):
        return options.label == "folder"
    if len(set(folders)) == 1 or len(set(own)) == 1:
        return len(set(folders)) > 1
    families = set(map(names.stem, own))
    if options.source and options.source.casefold() in folders:
        return True
    if options.source or names.usual_pair(families) or any(names.tells(name, names.SOURCE) for name in own):
        return False
    if len(families) == 1 or len(set(zip(folders, own, strict=True))) == len(set(own)):
        return True  # the files are only numbered, or no name comes in two folders
    raise StyleVisError(
        f"The label could be the folder ({listed(dict.fromkeys(folders), 4)}) or the file's name "
        f"({listed(dict.fromkeys(own), 4)}). Pass --label folder or --label file, or give only the folder that "
        "holds the dataset."
    )


def _find(files: list[File], given: str | None) -> str | None:
    """The role of the file that the user named, by its role or by its path."""
    if given is None:
        return None
    for file in files:
        if given.casefold() == file.role or file.name in (
            given,
            PurePosixPath(given.replace("\\", "/")).name,
        ):
            return file.role
    for file in files:
        if given.casefold() == names.stem(file.role):
            return file.role
    roles = dict.fromkeys(file.role or file.name for file in files)
    raise UnclearColumns(f"No file is named after {given!r}. Choose from: {listed(roles)}.", roles)


def _text_and_label(files: list[File], options: Options) -> dict[str, str] | None:
    """For a file of texts beside a file of their labels."""
    if options.label in ("folder", "file") or options.given("source", "target", "references", "labelled"):
        return None
    roles = list(dict.fromkeys(file.role for file in files))
    label = _find(files, options.label) or _only([r for r in roles if r in ("label", "labels")])
    others = [role for role in roles if role != label]
    text = _find(files, options.text)
    if text is None:
        text = _only(others if len(others) == 1 else [r for r in others if names.tells(r, names.TEXT)])
    if label is not None and text is not None:
        return {"text": text, "label": label}
    if options.text or options.label:
        raise UnclearColumns(f"Give both --text and --label, from: {listed(roles)}.", roles)
    return None


def _only(roles: list[str]) -> str | None:
    return roles[0] if len(roles) == 1 else None


def _sides(files: list[File], options: Options, ordered: bool) -> list[str] | None:
    """The roles of the source, the target and any further references; or None if the files are labels."""
    if options.labelled or options.label:
        return None
    roles = list(dict.fromkeys(file.role for file in files))
    source, target = _find(files, options.source), _find(files, options.target)
    references = [str(_find(files, given)) for given in options.references or ()]
    others = [role for role in roles if role != target and role not in references]
    if source is None:
        source = _source(
            files, others, ordered, is_paired=bool(options.given("target", "references", "realign"))
        )
    if source is None:
        return None
    others = [role for role in others if role != source]
    if not ordered or options.source or options.target:
        others = _targets(others, source, target, ordered, roles)
    if options.references is not None:
        others = [] if target else others[:1]
    sides = list(dict.fromkeys([source, *([target] if target is not None else []), *others, *references]))
    if len(sides) < 2:
        raise UnclearColumns(f"Give --target too, from: {listed(roles)}.", roles)
    return sides


def _source(files: list[File], roles: list[str], ordered: bool, is_paired: bool) -> str | None:
    """By a name, by being the one file that is not a numbered reference, or by coming first."""
    first = {file.role: file for file in reversed(files)}
    plain = [role for role in roles if not names.holds(role, names.REFERENCE)]
    headings = {file.table.cells.columns[0] for file in files if file.table.named}
    share_a_heading = len(headings) == 1 and all(file.table.named for file in files)
    if ordered and len(files) == 2 and roles and not share_a_heading:
        return roles[0]
    if (named := _only([role for role in plain if names.tells(role, names.SOURCE)])) is not None:
        return named
    is_paired = is_paired or len(plain) < len(roles) or any(names.tells(r, names.TARGET) for r in plain)
    families = [names.stem(role) for role in plain]
    lone = _only(
        [r for r in plain if families.count(names.stem(r)) == 1 and not names.tells(r, names.TARGET)]
    )
    if is_paired and lone is not None:
        return lone
    if is_paired and ordered and plain:
        return plain[0]
    places = {(file.table.split, file.part) for file in files}
    has_no_counterparts = len(places) == len(files) > len(first)
    if (share_a_heading or has_no_counterparts) and not is_paired:
        return None
    lengths_agree = len({(f.table.split, f.part, len(f.texts)) for f in files}) == len(places)
    look_aligned = len(roles) > 1 and _share_words(first[roles[0]], first[roles[1]])
    if (pair := names.usual_pair(set(families))) and (lengths_agree or look_aligned or is_paired):
        return plain[families.index(pair[0])]
    if lone is not None and len(set(families)) == 2 and (lengths_agree or look_aligned):
        return lone
    if ordered and look_aligned and len(roles) == len(files):
        return roles[0]
    if is_paired or pair or look_aligned or (lengths_agree and len(roles) == 2):
        shown = [role or first[role].name for role in roles]
        raise UnclearColumns(
            f"The files for {listed(shown, 6)} could be the sides of pairs, or each hold one label. Pass "
            f"--source {shown[0]} --target {shown[-1]} (or the other way round), or --labelled.",
            shown,
        )
    return None


def _targets(
    others: list[str], source: str, target: str | None, ordered: bool, roles: list[str]
) -> list[str]:
    """The target's numbered family, and the files named as references. Those of the source's own are not."""
    references = [role for role in others if names.holds(role, names.REFERENCE)]
    plain = [role for role in others if role not in references]
    references = [role for role in references if source not in role.split(".")]
    family = names.stem(target) if target else None
    if target is None and len(set(map(names.stem, plain))) > 1 and not ordered:
        family = _only(list({names.stem(role) for role in plain if names.tells(role, names.TARGET)}))
        if family is None:
            raise UnclearColumns(f"The target could be any of: {listed(plain)}. Choose with --target.", roles)
    return [role for role in plain if family is None or (family and names.stem(role) == family)] + references


def _share_words(first: File, second: File) -> bool:
    """Whether lines have more in common with the same line of the other file than with its next."""
    count = min(len(first.texts), len(second.texts), 50)
    if count < 3:
        return False
    left, right = ([set(tokenize(text)) for text in file.texts.iloc[:count]] for file in (first, second))

    def overlap(shift: int) -> float:
        pairs = zip(left, right[shift:] + right[:shift], strict=True)
        return mean(len(a & b) / max(1, len(a | b)) for a, b in pairs)

    return overlap(0) > 1.25 * overlap(1) + 0.05


def _styles(sides: list[str]) -> tuple[str, ...]:
    source, target = sides[0], names.stem(sides[1]) or sides[1]
    return (source, target) if source and target and source != target else ("source", "target")


def _side_by_side(files: list[File], columns: dict[str, str], options: Options) -> Reading:
    """`columns` has each of the dataset's columns, with the role of the files that fill it."""
    roles, (first, second, *_) = list(columns.values()), columns
    used = sorted((file for file in files if file.role in roles), key=lambda file: roles.index(file.role))
    if len(used) == len(roles):  # one file each, so a split that any of them names is that of all
        split = _only(list({file.table.split for file in used if file.table.split}))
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
            group = [file for file in group if file is group[0] or names.holds(file.role, names.REFERENCE)]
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
    """As in GYAFC's test split, where `formal` is the input of the other direction, and no target."""
    return any(
        (file.table.split, file.part) == (source.table.split, part)
        and source.role in file.role.split(".")
        and names.holds(file.role, names.REFERENCE)
        for file in files
    )


def _aligned(group: list[File], columns: list[str], options: Options) -> pd.DataFrame:
    """Blank lines at the end of one file shift nothing."""
    longest = max(group, key=lambda file: len(file.texts))
    length = len(longest.texts)
    for file in group:
        if len(file.table.cells) < length and not options.realign:
            raise UnequalLengths(
                f"{longest.name} has {counted(length, 'line')} and {file.name} has {len(file.table.cells):,}, so "
                "they cannot be paired line by line. Put back the missing lines, or pass --realign to find the "
                "gap and drop the lines that have no partner. If each file holds one label, pass --labelled."
            )
    sides = [file.table.cells.iloc[:length, 0].reset_index(drop=True) for file in group]
    rows = pd.DataFrame(dict(zip(columns, sides, strict=False)))
    lines = group[0].table.cells.index[:length].tolist()
    last = lines[-1] if lines else 0
    return rows.assign(file=group[0].name, line=[*lines, *range(last + 1, last + 1 + length - len(lines))])


def _stacked(files: list[File]) -> Reading:
    """Numbered files of one name, such as pos-1 and pos-2, are parts of one label."""
    roles = list(dict.fromkeys(file.role for file in files))
    are_parts = 1 < len(set(map(names.stem, roles)) - {""}) < len(roles) and all(map(names.stem, roles))
    parts, labels = [], []
    for file in files:
        label = (names.stem(file.role) if are_parts else file.role) or PurePosixPath(file.name).stem
        rows = pd.DataFrame({"text": file.texts, "label": label, "split": file.table.split})
        parts.append(rows.assign(file=file.name, line=rows.index))
        labels.append(label)
    choices = {"labels": f"from the names of the files or folders: {listed(dict.fromkeys(labels))}"}
    return Reading(pd.concat(parts), tuple(dict.fromkeys(labels)), choices, tuple(roles))
