"""Systems' outputs, from files or from lists. All take one path:

1. `matching` gives each output its row: by id, else by source, else by order.
2. `cleaning` removes what no system meant as text.
3. `checking` refuses outputs that belong to other rows.
"""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

import pandas as pd

from stylevis.datasets.archives import Files, is_archive
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import gather, names
from stylevis.datasets.readers.formats import structured
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation.outputs import checking, cleaning, matching
from stylevis.evaluation.outputs.matching import Matched
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System, check_name

log = logging.getLogger(__name__)


def read(path: Path, rows: Rows, name: str = "", column: str | None = None) -> list[System]:
    """Read the system in a file, or one for each file or subfolder of a folder or an archive."""
    contents, not_data = gather([path])
    if not_data:
        log.warning("Not read as outputs, in %s: %s.", path.name, listed(not_data))
    if not contents:
        raise StyleVisError(f"{path} holds no file of outputs. Give a text file with an output on each line.")
    groups = _by_system(contents)
    holds_files = path.is_dir() or is_archive(path.name)
    if holds_files and len(groups) == len(contents) and _are_directions(contents, rows, column):
        groups = {PurePosixPath(next(iter(contents))).parent.name or path.resolve().name: contents}
    if name and len(groups) > 1:
        raise StyleVisError(
            f"{path} holds {len(groups)} systems, so {name!r} cannot name it. Leave the name out."
        )
    found = []
    for own_name, own in groups.items():
        if len(own) == 1:
            matched = matching.match_file(*next(iter(own.items())), rows, column)
        else:
            matched = _both_directions(own_name, own, rows, column)
        found.append(_system(name or own_name.removesuffix(".txt"), matched, rows))
    return found


def from_texts(name: str, texts: Iterable[object], rows: Rows, column: str | None = None) -> System:
    """Make a system of a text for each row, of a mapping from sources or ids to texts, or of a table."""
    if isinstance(texts, Mapping):
        texts = pd.DataFrame({"key": list(texts), "output": list(texts.values())})
    if isinstance(texts, pd.DataFrame):
        cells = structured.from_memory(texts, name).cells
        return _system(name, matching.match_table(name, [cells], rows, column), rows)
    outputs = []
    for number, output in enumerate(texts, 1):
        if not isinstance(output, str):
            raise StyleVisError(
                f"Output {number} of {name} is {output!r}, and no text. Give a string for each row."
            )
        outputs.append(output)
    return _system(name, matching.match_in_order(name, outputs, rows), rows)


def _system(name: str, matched: Matched, rows: Rows) -> System:
    """Clean and check all the outputs for the split, since a sample may be too small to show a fault."""
    absent = tuple(at for at, row in enumerate(rows.in_split.index) if row not in matched.outputs)
    whole = replace(rows, limit=None, sample=None, max_words=None, left_out=absent)
    outputs = [matched.outputs[row] for row in whole.chosen.index]
    failed = tuple(at for at, output in enumerate(outputs) if output is None)
    system = System(check_name(name), [output or "" for output in outputs], failed=failed)
    system = cleaning.cleaned(system, whole)
    checking.check(system, whole, matched.is_by_source)
    return system.narrowed(whole, rows)


def _by_system(contents: Files) -> dict[str, Files]:
    """Group the files by name or by subfolder, below any folders that hold them all."""
    parts = {file: PurePosixPath(file).parts for file in contents}
    depth = 0
    while len({own[depth] for own in parts.values()}) == 1 and all(
        len(own) > depth + 1 for own in parts.values()
    ):
        depth += 1
    groups: dict[str, Files] = {}
    for file, content in contents.items():
        groups.setdefault(parts[file][depth], {})[file] = content
    return groups


def _are_directions(contents: Files, rows: Rows, column: str | None) -> bool:
    """Say whether a folder's files are one system's directions, and not a system each."""
    if rows.dataset.paired or len(contents) == 1:
        return False

    def matches(name: str, against: Rows) -> bool:
        try:
            return bool(matching.match_file(name, contents[name], against, column))
        except StyleVisError:
            return False

    whole = replace(rows, limit=None, sample=None, max_words=None)  # a sample may go in one direction only
    if any(matches(name, whole) for name in contents) or all(matches(name, rows) for name in contents):
        return False
    return any(_fits(name, content, rows, column)[0] for name, content in contents.items())


def _both_directions(system: str, contents: Files, rows: Rows, column: str | None) -> Matched:
    """Join a file for each direction. Several files for one direction must agree."""
    styles = rows.dataset.info.styles
    if rows.dataset.paired:
        raise StyleVisError(
            f"The folder {system} holds {len(contents)} files, and {rows.dataset.name} goes in one direction. Give "
            "that folder itself, for a system in each file."
        )
    by_side: dict[int, tuple[str, Matched]] = {}
    unread = {}
    for name, content in contents.items():
        fitting, problem = _fits(name, content, rows, column)
        if problem and not fitting:
            unread[name] = problem
            continue
        side = _side(name, fitting, rows)
        first, matched = by_side.setdefault(side, (name, fitting[side]))
        if matched.outputs != fitting[side].outputs:
            raise StyleVisError(
                f"{first} and {name} both rewrite the {styles[side]} texts, and they differ. Keep one file for each "
                f"direction in {system}. If they are two systems, give each a folder."
            )
    for side in set(rows.sides) - set(by_side):
        raise StyleVisError(
            f"{system} has no file for the {styles[side]} texts. Add one, with a line for each. "
            f"{' '.join(map(str, unread.values()))}"
        )
    if unread:
        log.warning("Passed over, since they fit neither direction's texts: %s.", listed(unread))
    parts = [matched for _, matched in by_side.values()]
    outputs = {row: output for part in parts for row, output in part.outputs.items()}
    return Matched(outputs, all(part.is_by_source for part in parts))


def _fits(
    name: str, content: bytes, rows: Rows, column: str | None
) -> tuple[dict[int, Matched], StyleVisError | None]:
    """Match a file to each style's texts. Return the matches, and why it does not fit the other style."""
    fitting, problem = {}, None
    for side, style in enumerate(rows.dataset.info.styles):
        own = rows.dataset.rows[rows.dataset.rows["label"] == style]
        one_style = Dataset(replace(rows.dataset.info, name=f"the {style} texts"), own)
        try:
            fitting[side] = matching.match_file(name, content, Rows(one_style, rows.split), column)
        except StyleVisError as error:
            problem = error
    return fitting, problem


def _side(name: str, fitting: dict[int, Matched], rows: Rows) -> int:
    """Say which style's texts a file rewrites: by its sources or its length, else by its words, else by its name."""
    if len(fitting) == 1:
        return next(iter(fitting))
    texts, styles = rows.dataset.rows["text"], rows.dataset.info.styles
    related = [
        side
        for side, matched in fitting.items()
        if checking.are_related(list(matched.outputs.values()), texts[list(matched.outputs)])
    ]
    if len(related) == 1:
        return related[0]
    if (side := _side_by_name(name, styles)) is not None:
        return side
    raise StyleVisError(
        f"{name} could rewrite the {styles[0]} texts or the {styles[1]} ones. Name it like "
        f"{styles[0]}-to-{styles[1]}.txt, or put each source and a tab before its output."
    )


def _side_by_name(file: str, styles: tuple[str, ...]) -> int | None:
    """A style's name alone could be the source or the target. A number alone is the source, as in `test.0`."""
    sides = {"0": 0, "1": 1} | {" ".join(names.words(style)): side for side, style in enumerate(styles)}
    style = f"({'|'.join(map(re.escape, sides))})"
    name = " ".join(names.words(PurePosixPath(file).name))
    if found := re.search(rf"\b(?:to|into|2) {style}\b", name):
        return 1 - sides[found[1]]
    for pattern in (rf"\bfrom {style}\b", rf"\b{style} {style}\b", r"\b([01])\b"):
        if found := re.search(pattern, name):
            return sides[found[1]]
    return None
