"""What each file with a text on each line is for: a side of the pairs, a reference, or a label."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from statistics import mean

import pandas as pd

from stylevis.datasets.readers import names
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError, UnclearColumns, listed
from stylevis.language.tokens import tokenize

_FEWEST_COMPARED, _MOST_COMPARED = 3, 50  # lines, to see whether two files are aligned


@dataclass(frozen=True)
class File:
    table: Table
    role: str  # what its path says of its side or label
    part: str  # the rest, such as its domain. Files of one split and part are aligned

    @property
    def name(self) -> str:
        return self.table.file

    @cached_property
    def texts(self) -> pd.Series:
        """Return the texts by line, up to the last one that holds something."""
        column = self.table.cells.iloc[:, 0]
        end = len(column)
        while end and not column.iat[end - 1].strip():
            end -= 1
        return column if end == len(column) else column.iloc[:end]


def distinct(files: list[File]) -> list[str]:
    """Return the files' roles, in order and each once."""
    return list(dict.fromkeys(file.role for file in files))


def _beside_the_sources(tables: list[Table]) -> list[Table]:
    """Where sources have their targets beside them, other folders hold something else, such as outputs."""
    paths = [PurePosixPath(table.file) for table in tables]
    sources = [path for path in paths if names.mentions(path.name, names.SOURCE)]
    folders = {path.parent for path in sources}
    if not any(path.parent in folders and path not in sources for path in paths):
        return tables
    return [
        table
        for table, path in zip(tables, paths, strict=True)
        if path.parent in folders or names.mentions(table.file, names.REFERENCE)
    ]


def assign(tables: list[Table], options: ReadOptions) -> list[File]:
    """Each file's role comes from its name, or else from its folder's."""
    tables = _beside_the_sources(tables)
    paths = [PurePosixPath(table.file) for table in tables]
    folders = names.distinctive([str(path.parent) for path in paths])
    own = names.distinctive([path.name for path in paths])
    if _folders_are_the_roles(folders, own, options):
        return list(map(File, tables, folders, own))
    return list(map(File, tables, own, folders))


def _folders_are_the_roles(folders: list[str], own: list[str], options: ReadOptions) -> bool:
    if options.label in ("folder", "file"):
        return options.label == "folder"
    if len(set(folders)) == 1 or len(set(own)) == 1:
        return len(set(folders)) > 1
    families = set(map(names.stem, own))
    if options.source and options.source.casefold() in folders:
        return True
    if options.source or names.usual_pair(families) or any(names.denotes(name, names.SOURCE) for name in own):
        return False
    if len(families) == 1 or len(set(zip(folders, own, strict=True))) == len(set(own)):
        return True  # the files are only numbered, or no name comes in two folders
    raise StyleVisError(
        f"The label could be the folder ({listed(dict.fromkeys(folders), 4)}) or the file's name "
        f"({listed(dict.fromkeys(own), 4)}). Set --label to folder or file, or give only the folder that holds the "
        "dataset."
    )


def _find(files: list[File], given: str | None) -> str | None:
    """Return the role of the file that the user named, by its role or by its path."""
    if given is None:
        return None
    bare_name = PurePosixPath(given.replace("\\", "/")).name
    for file in files:
        if given.casefold() == file.role or file.name in (given, bare_name):
            return file.role
    for file in files:
        if given.casefold() == names.stem(file.role):
            return file.role
    roles = dict.fromkeys(file.role or file.name for file in files)
    raise UnclearColumns(f"No file is named after {given!r}. Choose from: {listed(roles)}.", columns=roles)


def text_and_label(files: list[File], options: ReadOptions) -> dict[str, str] | None:
    """Return the roles of a file of texts and a file of their labels."""
    if options.label in ("folder", "file") or options.given("source", "target", "reference", "labelled"):
        return None
    roles = distinct(files)
    label = _find(files, options.label) or names.only([role for role in roles if role in ("label", "labels")])
    others = [role for role in roles if role != label]
    if options.text is not None:
        text = _find(files, options.text)
    elif len(others) == 1:
        text = others[0]
    else:
        text = names.only([role for role in others if names.denotes(role, names.TEXT)])
    if label is not None and text is not None:
        return {"text": text, "label": label}
    if options.text or options.label:
        raise UnclearColumns(
            "Labelled texts need a file of texts and one of labels. Give both --text and --label, from: "
            f"{listed(roles)}.",
            columns=roles,
        )
    return None


def sides(files: list[File], options: ReadOptions, ordered: bool) -> list[str] | None:
    """Return the roles of the source, the target and any further references; or None if the files are labels."""
    if options.labelled or options.label:
        return None
    roles = distinct(files)
    source = _find(files, options.source)
    target = _find(files, options.target)
    references = [str(_find(files, given)) for given in options.reference or ()]
    others = [role for role in roles if role != target and role not in references]
    if source is None:
        is_paired = bool(options.given("target", "reference", "realign"))
        source = _source(files, others, ordered, is_paired)
    if source is None:
        return None
    others = [role for role in others if role != source]
    if not ordered or options.source or options.target:
        others = _targets(others, source, target, ordered, roles)
    if options.reference is not None:
        others = [] if target else others[:1]
    if target is not None:
        others = [target, *others]
    found = list(dict.fromkeys([source, *others, *references]))
    if len(found) < 2:
        raise UnclearColumns(
            f"The source is named, and the target is not. Give --target too, from: {listed(roles)}.",
            columns=roles,
        )
    return found


def _source(files: list[File], roles: list[str], ordered: bool, is_paired: bool) -> str | None:
    """Find the source by a name, by being the one file that is not a numbered reference, or by coming first."""
    first = {file.role: file for file in reversed(files)}
    plain = [role for role in roles if not names.mentions(role, names.REFERENCE)]
    headings = {file.table.cells.columns[0] for file in files if file.table.named}
    share_a_heading = len(headings) == 1 and all(file.table.named for file in files)
    if ordered and len(files) == 2 and roles and not share_a_heading:
        return roles[0]
    named = names.only([role for role in plain if names.denotes(role, names.SOURCE)])
    if named is not None:
        return named

    targets = [role for role in plain if names.denotes(role, names.TARGET)]
    if targets or len(plain) < len(roles):
        is_paired = True
    families = [names.stem(role) for role in plain]
    lone = names.only(
        [role for role in plain if families.count(names.stem(role)) == 1 and role not in targets]
    )
    if is_paired and lone is not None:
        return lone
    if is_paired and ordered and plain:
        return plain[0]

    # The names have not settled it, so the files' lengths and words must.
    places = {(file.table.split, file.part) for file in files}
    has_no_counterparts = len(places) == len(files) > len(first)
    if (share_a_heading or has_no_counterparts) and not is_paired:
        return None
    lengths_agree = len({(file.table.split, file.part, len(file.texts)) for file in files}) == len(places)
    look_aligned = len(roles) > 1 and _share_words(first[roles[0]], first[roles[1]])
    pair = names.usual_pair(families)
    if pair and (lengths_agree or look_aligned or is_paired):
        return plain[families.index(pair[0])]
    if lone is not None and len(set(families)) == 2 and (lengths_agree or look_aligned):
        return lone
    if ordered and look_aligned and len(roles) == len(files):
        return roles[0]
    if is_paired or pair or look_aligned or (lengths_agree and len(roles) == 2):
        shown = [role or first[role].name for role in roles]
        raise UnclearColumns(
            f"The files for {listed(shown, 6)} could be the sides of pairs, or each hold one label. For pairs, set "
            f"--source to {shown[0]} and --target to {shown[-1]}, or the other way round. Otherwise use --labelled.",
            columns=shown,
        )
    return None


def _targets(
    others: list[str], source: str, target: str | None, ordered: bool, roles: list[str]
) -> list[str]:
    """Return the target's numbered family, and the files named as references. Those of the source's own are not."""
    references = [role for role in others if names.mentions(role, names.REFERENCE)]
    plain = [role for role in others if role not in references]
    references = [role for role in references if source not in role.split(".")]
    family = names.stem(target) if target else None
    if target is None and len(set(map(names.stem, plain))) > 1 and not ordered:
        family = names.only(list({names.stem(role) for role in plain if names.denotes(role, names.TARGET)}))
        if family is None:
            raise UnclearColumns(
                f"The target could be any of: {listed(plain)}. Choose with --target.",
                columns=roles,
            )
    if family is None:
        return plain + references
    return [role for role in plain if family and names.stem(role) == family] + references


def _share_words(first: File, second: File) -> bool:
    """Say whether lines have more in common with the same line of the other file than with its next."""
    count = min(len(first.texts), len(second.texts), _MOST_COMPARED)
    if count < _FEWEST_COMPARED:
        return False
    left = [set(tokenize(text)) for text in first.texts.iloc[:count]]
    right = [set(tokenize(text)) for text in second.texts.iloc[:count]]

    def overlap(shift: int) -> float:
        pairs = zip(left, right[shift:] + right[:shift], strict=True)
        return mean(len(a & b) / max(1, len(a | b)) for a, b in pairs)

    return overlap(0) > 1.25 * overlap(1) + 0.05
