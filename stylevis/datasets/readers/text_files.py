"""Files with a text on each line. Their names make each a side of the pairs, a reference, or one label's texts."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from statistics import mean

import pandas as pd

from stylevis.datasets.dataset import paired_columns
from stylevis.datasets.readers import join, names
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Reading, Table
from stylevis.errors import StyleVisError, UnclearColumns, UnequalLengths, counted, listed
from stylevis.language.tokens import tokenize

_FEWEST_COMPARED, _MOST_COMPARED = 3, 50  # lines, to see whether two files are aligned


@dataclass(frozen=True)
class _File:
    table: Table
    role: str = ""  # what its path says of its side or label
    domain: str = ""  # what else its path says. Files of one split and domain are aligned

    @property
    def name(self) -> str:
        return self.table.file

    @cached_property
    def lines(self) -> pd.Series:
        return self.table.cells.iloc[:, 0]

    @cached_property
    def length(self) -> int:
        """Return the number of lines, without blank ones at the end."""
        return join.lengths(self.lines.array).start


def read(tables: list[Table], options: ReadOptions, ordered: bool) -> Reading:
    """Read the files as one dataset. `ordered` says that the user listed them, and so put the source first."""
    options.refuse(["group", "split"], "to files with one text a line")
    if not ordered:  # ref2 comes before ref10
        tables = sorted(tables, key=lambda table: re.sub(r"\d+", lambda n: n[0].zfill(12), table.file))
    references = []
    if options.labelled:
        for_label_files = ["text"] if options.label in ("folder", "file") else ["text", "label"]
        options.refuse(for_label_files, "with --labelled, which takes the labels from the files' names")
        references = references_for_labels(tables, options)
        tables = [table for table in tables if table not in references]
    elif options.text or options.label:
        options.refuse(["reference"], "to these files. For a file with each label, use --labelled")
    files = _with_roles(tables, options)
    if len(_roles(files)) < 2:
        raise StyleVisError(
            f"{listed(file.name for file in files)} has one text a line, and nothing to compare it with. Give a "
            "second, line-aligned file, or one with another label; or add a label column; or name the character "
            "between the columns with --separator."
        )
    columns = _text_and_label(files, options) or _sides(files, options, ordered)
    if columns:
        reading = _side_by_side(files, columns, options)
    else:
        options.refuse(["realign"], "to files that each hold one label")
        reading = _stacked(files, list(map(_File, references)))
    used = {file.name for file in files if not columns or file.role in columns.values()}
    if unused := [table.file for table in tables if table.file not in used]:
        reading.choices["not used"] = listed(unused)
    reading.columns = tuple({file.role: file.role or file.name for file in files}.values())
    return reading


def _roles(files: list[_File]) -> list[str]:
    return list(dict.fromkeys(file.role for file in files))


def _with_roles(tables: list[Table], options: ReadOptions) -> list[_File]:
    """Give each file a role, from its name or else from its folder's."""
    paths = {table: PurePosixPath(table.file) for table in tables}
    sources = {path for path in paths.values() if names.mentions(path.name, "source")}
    source_folders = {path.parent for path in sources}
    # Where the sources have their targets beside them, other folders hold something else, such as outputs.
    if any(path.parent in source_folders and path not in sources for path in paths.values()):
        paths = {
            table: path
            for table, path in paths.items()
            if path.parent in source_folders or names.mentions(table.file, "reference")
        }
    folders = names.distinctive(path.parent for path in paths.values())
    files = names.distinctive(path.name for path in paths.values())
    if _folders_are_the_roles(folders, files, options):
        return list(map(_File, paths, folders, files))
    return list(map(_File, paths, files, folders))


def _folders_are_the_roles(folders: list[str], files: list[str], options: ReadOptions) -> bool:
    if options.label in ("folder", "file"):
        return options.label == "folder"
    if len(set(folders)) == 1 or len(set(files)) == 1:
        return len(set(folders)) > 1
    if options.source:
        return options.source.casefold() in folders
    stems = set(map(names.stem, files))
    if stems in map(set, names.STYLE_PAIRS) or names.select(files, "source"):
        return False
    if len(stems) == 1 or len(set(zip(folders, files, strict=True))) == len(set(files)):
        return True  # the files are only numbered, or no name comes in two folders
    raise StyleVisError(
        f"The label could be the folder ({listed(dict.fromkeys(folders), 4)}) or the file's name "
        f"({listed(dict.fromkeys(files), 4)}). Set --label to folder or file, or give only the folder that holds "
        "the dataset."
    )


def _find(files: list[_File], given: str | None) -> str | None:
    """Return the role of the file that an option names, by its role or by its path."""
    if given is None:
        return None
    paths = (given, PurePosixPath(given.replace("\\", "/")).name)
    found = [file for file in files if given.casefold() == file.role or file.name in paths]
    found = found or [file for file in files if given.casefold() == names.stem(file.role)]
    if not found:
        roles = dict.fromkeys(file.role or file.name for file in files)
        raise UnclearColumns(f"No file is named after {given!r}. Choose from: {listed(roles)}.", roles)
    return found[0].role


def _text_and_label(files: list[_File], options: ReadOptions) -> dict[str, str] | None:
    """Return the roles of a file of texts and a file of their labels, if there are such files."""
    if options.label in ("folder", "file") or options.given("source", "target", "reference", "labelled"):
        return None
    roles = _roles(files)
    label = _find(files, options.label) or names.only([role for role in roles if role in ("label", "labels")])
    others = [role for role in roles if role != label]
    text = _find(files, options.text)
    if text is None:
        text = names.only(names.select(others, "text") or others)
    if label is not None and text is not None:
        return {"text": text, "label": label}
    if options.text or options.label:
        raise UnclearColumns(
            "Labelled texts need a file of texts and one of labels. Give both --text and --label, from: "
            f"{listed(roles)}.",
            roles,
        )
    return None


def _sides(files: list[_File], options: ReadOptions, ordered: bool) -> dict[str, str] | None:
    """Return the roles of the source, the target and further references, or None if each file is a label."""
    if options.labelled or options.label:
        return None
    roles = _roles(files)
    source, target = _find(files, options.source), _find(files, options.target)
    references = [str(_find(files, given)) for given in options.reference or ()]
    free = [role for role in roles if role not in (source, target, *references)]
    if source is None:
        source = _source(files, free, ordered, bool(options.given("target", "reference", "realign")))
        if source is None:
            return None
        free.remove(source)
    if not ordered or options.source or options.target:
        free = _targets(free, source, target, ordered, roles)
    if target is not None:
        free.insert(0, target)
    if options.reference is not None:
        free = [*free[:1], *references]
    sides = list(dict.fromkeys([source, *free]))
    if len(sides) < 2:
        raise UnclearColumns(
            f"The source is named, and the target is not. Give --target too, from: {listed(roles)}.", roles
        )
    return dict(zip(paired_columns(len(sides)), sides, strict=True))


def _source(files: list[_File], roles: list[str], ordered: bool, is_paired: bool) -> str | None:
    """Return the source's role, or None if each file is a label. Refuse files whose names do not say which."""
    headings = {file.lines.name for file in files}
    share_a_heading = len(headings) == 1 and all(file.table.named for file in files)
    if ordered and len(files) == 2 and roles and not share_a_heading:
        return roles[0]
    candidates = [role for role in roles if not names.mentions(role, "reference")]
    if named := names.only(names.select(candidates, "source")):
        return named

    targets = names.select(candidates, "target")
    is_paired = is_paired or bool(targets) or candidates != roles
    places = {(file.table.split, file.domain) for file in files}
    if not is_paired and (share_a_heading or len(places) == len(files) > len(_roles(files))):
        return None  # each is a list of texts, or none has a counterpart in its split
    stems = [names.stem(role) for role in candidates]
    unnumbered = names.only(
        [role for role in candidates if stems.count(names.stem(role)) == 1 and role not in targets]
    )
    lengths_agree = len({(file.table.split, file.domain, file.length) for file in files}) == len(places)
    if is_paired and unnumbered is not None:
        return unnumbered
    if is_paired and ordered and candidates:
        return candidates[0]
    for source, target in names.STYLE_PAIRS:
        if set(stems) == {source, target}:
            return candidates[stems.index(source)]
    if unnumbered is not None and len(set(stems)) == 2 and lengths_agree:
        return unnumbered
    first = {file.role: file for file in reversed(files)}
    if is_paired or (lengths_agree and len(roles) == 2) or _look_aligned(first[roles[0]], first[roles[1]]):
        shown = [role or first[role].name for role in roles or first]
        raise UnclearColumns(
            f"The files for {listed(shown, 6)} could be the sides of pairs, or each hold one label. For pairs, set "
            f"--source to {shown[0]} and --target to {shown[-1]}, or the other way round. Otherwise use --labelled.",
            shown,
        )
    return None


def _look_aligned(first: _File, second: _File) -> bool:
    """Say whether each line has more words in common with the other file's same line than with its next."""
    count = min(first.length, second.length, _MOST_COMPARED)
    if count < _FEWEST_COMPARED:
        return False
    left, right = ([set(tokenize(text)) for text in file.lines.iloc[:count]] for file in (first, second))

    def jaccard(shift: int) -> float:
        pairs = zip(left, right[shift:] + right[:shift], strict=True)
        return mean(len(a & b) / max(1, len(a | b)) for a, b in pairs)

    return jaccard(0) > 1.25 * jaccard(1) + 0.05


def _targets(free: list[str], source: str, target: str | None, ordered: bool, roles: list[str]) -> list[str]:
    """Return the roles that have the target's stem, and then the references for this direction."""
    references = [role for role in free if names.mentions(role, "reference")]
    targets = [role for role in free if role not in references]
    if target is None and not ordered and len(set(map(names.stem, targets))) > 1:
        target = names.only(list(set(map(names.stem, names.select(targets, "target")))))
        if target is None:
            raise UnclearColumns(
                f"The target could be any of: {listed(targets)}. Choose with --target.", roles
            )
    if target:
        targets = [role for role in targets if names.stem(role) == names.stem(target) != ""]
    return targets + [role for role in references if not _is_reference_in(role, source)]


def _is_reference_in(role: str, style: str) -> bool:
    return style in role.split(".") and names.mentions(role, "reference")


def _side_by_side(files: list[_File], columns: dict[str, str], options: ReadOptions) -> Reading:
    """Join the files of each split line by line. `columns` goes from the dataset's columns to the files' roles."""
    roles = list(columns.values())
    first, second, *_ = columns
    used = [file for role in roles for file in files if file.role == role]
    if len(used) == len(roles):  # with one file each, a split that any of them names is that of all
        split = names.only(list({file.table.split for file in used if file.table.split}))
        used = [_File(replace(file.table, split=split), file.role) for file in used]
    groups: dict[tuple[str | None, str], list[_File]] = {}
    for file in sorted(used, key=lambda file: names.split_order(file.table.split)):
        groups.setdefault((file.table.split, file.domain), []).append(file)
    # GYAFC's test split has references both ways. There `formal` is the other direction's input, and no target.
    both_ways = {(file.table.split, file.domain) for file in files if _is_reference_in(file.role, roles[0])}
    parts, skipped = [], []
    for (split, domain), group in groups.items():
        if group[0].role != roles[0] or len(_roles(group)) < len(group):
            raise StyleVisError(
                f"The {split or 'unsplit'} files are {listed(file.name for file in group)}, but they need one "
                f"{first} file among them, and one for each other side. Add or remove a file."
            )
        if (split, domain) in both_ways:
            group[1:] = [file for file in group[1:] if names.mentions(file.role, "reference")]
        if len(group) == 1:
            skipped.append(group[0].table.skipped_for_lacking(second))
        else:
            parts.append(_aligned(group, list(columns), options).assign(split=split))
    if not parts:
        raise StyleVisError(f"No {first} file has a {second} file of its split. Give both the same split.")
    shown = {file.role: file.name if len(groups) == 1 else file.role for file in used}
    choices = {first: shown[roles[0]], second: shown[roles[1]]}
    if roles[2:]:
        choices["references"] = listed(shown[role] for role in roles[2:])
    styles = (roles[0], names.stem(roles[1]) or roles[1])
    are_named = len(set(styles) - {""}) == 2
    return Reading(pd.concat(parts), choices, styles if are_named else (), skipped)


def _aligned(group: list[_File], columns: list[str], options: ReadOptions) -> pd.DataFrame:
    longest = max(group, key=lambda file: file.length)
    for file in group:
        if len(file.lines) < longest.length and not options.realign:
            raise UnequalLengths(
                f"{longest.name} has {counted(longest.length, 'line')} and {file.name} has {len(file.lines):,}, so "
                "they cannot be paired line by line. Put back the missing lines, or use --realign, which finds "
                "the gap and drops the lines that have no partner. If each file holds one label, use --labelled."
            )
    sides = [file.lines.iloc[: longest.length].reset_index(drop=True) for file in group]
    rows = pd.DataFrame(dict(zip(columns, sides, strict=False)))
    lines = group[0].lines.index[: longest.length].tolist()
    while len(lines) < len(rows):  # with --realign, the first file may be the shorter
        lines.append(lines[-1] + 1 if lines else 1)
    return rows.assign(file=group[0].name, line=lines)


def _stacked(files: list[_File], references: list[_File]) -> Reading:
    """Give each file's texts its role as their label, and join each file of references to the texts it rewrites."""
    labels = [file.role or PurePosixPath(file.name).stem for file in files]
    stems = set(map(names.stem, _roles(files)))
    if "" not in stems and 1 < len(stems) < len(_roles(files)):  # pos-1 and pos-2 are parts of one label
        labels = list(map(names.stem, labels))
    per_file = pd.DataFrame(
        [(label, file.table.split, file.name) for label, file in zip(labels, files, strict=True)],
        columns=["label", "split", "file"],
    )
    rows = per_file.loc[per_file.index.repeat([file.length for file in files])].reset_index(drop=True)
    texts = pd.concat([file.lines.iloc[: file.length] for file in files])
    rows.insert(0, "text", texts.array)
    rows["line"] = texts.index
    styles = tuple(dict.fromkeys(labels))
    choices = {"labels": f"from the names of the files or folders: {listed(styles)}"}
    joined: dict[str, list[str]] = {}
    for reference in references:
        file, rewrites = _rewritten_by(reference, files, labels)
        joined.setdefault(file.name, []).append(reference.name)
        column = f"reference_{len(joined[file.name])}"
        rows.loc[rows["file"] == file.name, column] = rewrites
    if joined:
        choices["references"] = "; ".join(f"{listed(each)} for {name}" for name, each in joined.items())
    return Reading(rows, choices, styles)


def references_for_labels(tables: list[Table], options: ReadOptions) -> list[Table]:
    """Return the files that --reference names, or else those whose names mention references."""
    if not options.reference:
        return [table for table in tables if names.mentions(table.file, "reference")]
    found = []
    for given in options.reference:
        path = PurePosixPath(given.replace("\\", "/"))
        matches = [
            each for each in tables if path.match(each.file) or PurePosixPath(each.file).match(str(path))
        ]
        if not matches:
            raise StyleVisError(
                f"No file is called {given!r}. Give --reference some of: {listed(table.file for table in tables)}."
            )
        found += matches
    return found


def _rewritten_by(reference: _File, files: list[_File], labels: list[str]) -> tuple[_File, list[str]]:
    """Return the file of texts whose label ends the reference's name and whose lines fit, and each line's rewrite."""
    named = [word for word in names.words(PurePosixPath(reference.name).name) if word in labels]
    if not named:
        raise StyleVisError(
            f"It is not clear whose texts {reference.name} rewrites. End its name with the label of those texts: "
            f"{listed(dict.fromkeys(labels))}."
        )
    candidates = [
        file
        for file, label in zip(files, labels, strict=True)
        if label == named[-1] and reference.table.split in (None, file.table.split)
    ]
    if reference.table.width > 1:
        return _joined_by_source(reference, candidates)
    fitting = [file for file in candidates if file.length in join.lengths(reference.lines.array)]
    if len(fitting) != 1:
        lengths = listed(f"{file.name} has {file.length:,}" for file in candidates)
        raise StyleVisError(
            f"{reference.name} has {counted(reference.length, 'line')}, and must rewrite one file line for line: "
            f"{lengths}. Put back any missing lines, or put the split in its name."
        )
    return fitting[0], reference.lines.iloc[: fitting[0].length].tolist()


def _joined_by_source(reference: _File, candidates: list[_File]) -> tuple[_File, list[str]]:
    """Join a table that has each text beside its rewrite to the file with most of those texts."""
    sources, rewrites = (reference.table.cells.iloc[:, column].tolist() for column in (0, 1))
    found = {}
    for number, file in enumerate(candidates):
        texts = file.lines.iloc[: file.length].reset_index(drop=True)
        found[number] = join.by_source(reference.name, sources, rewrites, texts.iloc[:0], [texts])
    best = max(found, key=lambda number: len(set(found[number].values())), default=None)
    if best is None or len(set(found[best].values())) <= len(sources) / 2 or reference.table.width > 2:
        raise StyleVisError(
            f"{reference.name} must have two columns, a text and its rewrite, and most of its texts must be in one "
            f"of: {listed(file.name for file in candidates)}. Check the label that ends its name."
        )
    file, positions = candidates[best], found[best]
    if file.length == len(sources) and all(row == position for row, position in positions.items()):
        return (
            file,
            rewrites,
        )  # they are line-aligned, so a text that is spelt differently keeps its rewrite too
    return file, [rewrites[positions[row]] if row in positions else "" for row in range(file.length)]
