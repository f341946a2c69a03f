"""Plain files with a text on each line: line-aligned sides, or one file for each label."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

import pandas as pd

from stylevis.datasets.dataset import paired_columns
from stylevis.datasets.readers import names
from stylevis.datasets.readers.decoding import lines
from stylevis.datasets.readers.table import Options, frame
from stylevis.datasets.splits import SPLIT_NAMES
from stylevis.errors import StyleVisError, UnclearColumns, counted, listed


@dataclass(frozen=True)
class TextFile:
    name: str
    texts: pd.Series  # by line number

    @classmethod
    def of(cls, text: str, name: str) -> "TextFile":
        return cls(
            name, frame(((number, [line[:-1]]) for number, line in enumerate(lines(text), 1)), name, 1)[0]
        )

    @property
    def length(self) -> int:
        """Lines up to the last one that holds something."""
        return int(max(self.texts.index[self.texts.str.strip() != ""][-1:], default=0))


def split_of(name: str) -> str | None:
    """The split that a file's name, or else its folder's, gives."""
    return next((SPLIT_NAMES[word] for word in reversed(names.words(name)) if word in SPLIT_NAMES), None)


def roles_of(files: list[str]) -> list[str]:
    """What is left of each name without its split, and without what all the names share."""
    parts = [
        [
            part
            for part in re.split(rf"[\W_]+|(?:{'|'.join(SPLIT_NAMES)})(?=\d)", file.casefold())
            if part and part not in (*SPLIT_NAMES, "txt")
        ]
        for file in files
    ]
    shared = set.intersection(*map(set, parts))
    return [".".join(part for part in own if part not in shared) for own in parts]


def aligned(sides: list[TextFile]) -> pd.DataFrame:
    """Source, target and any further references. Blank lines at the end of one file shift nothing."""
    length = max(side.length for side in sides)
    for side in sides:
        if len(side.texts) < length:
            other = next(other for other in sides if other.length == length)
            raise StyleVisError(
                f"{other.name} has {counted(length, 'line')} and {side.name} has {len(side.texts):,}, so they cannot "
                "be paired line by line. Put back the missing lines, or add blank ones at the end and let "
                "`stylevis audit` find the gap. If each file holds one label, pass --labelled."
            )
    columns = paired_columns(len(sides))
    rows = pd.DataFrame(
        {column: side.texts.iloc[:length] for column, side in zip(columns, sides, strict=True)}
    )
    return rows.assign(file=sides[0].name, line=rows.index)


def read(
    files: list[TextFile], options: Options, ordered: bool
) -> tuple[pd.DataFrame, tuple[str, ...], dict[str, str]]:
    """The rows, the styles, and what was chosen. `ordered` says that the user gave the source first."""
    roles = roles_of([file.name for file in files])
    if ordered and not options.labelled and not (options.source or options.target):
        styles = tuple(roles) if all(roles) and roles[0] != roles[1] else ("source", "target")
        return aligned(files), styles, {"source": files[0].name, "target": files[1].name}
    by_role: dict[str, list[TextFile]] = defaultdict(list)
    for role, file in zip(roles, files, strict=True):
        by_role[role or PurePosixPath(file.name).stem].append(file)
    sides = None if options.labelled else _sides(by_role, options)
    if sides is None:
        parts = [
            pd.DataFrame({"text": file.texts, "label": role, "split": split_of(file.name)})
            .iloc[: file.length]
            .assign(file=file.name, line=lambda rows: rows.index)
            for role, held in by_role.items()
            for file in held
        ]
        return pd.concat(parts), (), {"labels": f"one for each file: {listed(by_role)}"}
    parts = []
    for split in sorted({split_of(f.name) for role in sides for f in by_role[role]}, key=split_order):
        found = [[file for file in by_role[role] if split_of(file.name) == split] for role in sides]
        if any(len(each) > 1 for each in found) or not found[0] or not any(found[1:]):
            raise StyleVisError(
                f"The {split or 'unsplit'} files are {listed(f.name for each in found for f in each)}, but a split "
                "needs one source file and one for each reference. Add or remove a file."
            )
        parts.append(aligned([each[0] for each in found if each]).assign(split=split))
    choices = {"source": sides[0], "target": sides[1]} | (
        {"references": listed(sides[2:])} if sides[2:] else {}
    )
    if unused := [file.name for role, held in by_role.items() if role not in sides for file in held]:
        choices["not used"] = listed(unused)
    return pd.concat(parts), (sides[0], names.stem(sides[1]) or sides[1]), choices


def split_order(split: str | None) -> int:
    return [None, "train", "dev", "test"].index(split)


def _sides(by_role: dict[str, list[TextFile]], options: Options) -> list[str] | None:
    """The source's role, the target's and the further references'; or None if the files are labels."""
    roles = list(by_role)
    for given in filter(None, (options.source, options.target)):
        if given.casefold() not in roles:
            raise StyleVisError(
                f"No file is named after {given!r}. Give --source and --target from: {listed(roles)}."
            )
    references = [role for role in roles if set(names.words(role)) & names.REFERENCE]
    free = [role for role in roles if role not in references]
    source = (options.source or "").casefold() or next(
        (r for r in free if names.tells(r, names.SOURCE)), None
    )
    target = (options.target or "").casefold() or next(
        (r for r in free if names.tells(r, names.TARGET)), None
    )
    if not source and not target:
        source, target = next((pair for pair in names.USUAL_PAIRS if set(pair) == set(free)), (None, None))
        if source and not _same_lengths(by_role[source], by_role[str(target)]):
            raise _unclear(roles, "have different numbers of lines")
    rest = [role for role in free if role not in (source, target)]
    if len(rest) == 1 and (source or target or references):
        source, target = (source, target or rest[0]) if source else (rest[0], target)
    if source and (target or references):
        return list(dict.fromkeys([source, *filter(None, [target]), *references]))
    if len(roles) == 2 and _same_lengths(*by_role.values()):
        raise _unclear(roles, "have the same number of lines")
    return None


def _same_lengths(first: list[TextFile], second: list[TextFile]) -> bool:
    lengths = {split_of(file.name): file.length for file in first}
    return all(lengths.get(split_of(file.name)) == file.length for file in second)


def _unclear(roles: list[str], why: str) -> StyleVisError:
    return UnclearColumns(
        f"The files for {' and '.join(roles[:2])} {why}, and could be the sides of pairs or two labels. Pass "
        f"--source {roles[0]} --target {roles[1]} (or the other way round), or --labelled.",
        roles,
    )
