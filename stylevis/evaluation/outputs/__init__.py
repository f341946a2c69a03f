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

from stylevis.datasets.archives import is_archive
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import gather, names
from stylevis.datasets.readers.formats import structured
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation.outputs import checking, cleaning, matching
from stylevis.evaluation.outputs.matching import Matched, OutputFile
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
    files = [OutputFile(file, content, column) for file, content in contents.items()]
    by_system = _by_system(files)
    is_folder = path.is_dir() or is_archive(path.name)
    if is_folder and len(by_system) == len(files) and _are_directions(files, rows):
        by_system = {PurePosixPath(files[0].name).parent.name or path.resolve().name: files}
    if name and len(by_system) > 1:
        raise StyleVisError(
            f"{path} holds {len(by_system)} systems, so {name!r} cannot name it. Leave the name out."
        )
    systems = []
    for system, group in by_system.items():
        matched = group[0].match(rows) if len(group) == 1 else _both_directions(system, group, rows)
        systems.append(_system(name or system.removesuffix(".txt"), matched, rows))
    return systems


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


def _by_system(files: list[OutputFile]) -> dict[str, list[OutputFile]]:
    """Group the files by name or by subfolder, below any folders that hold them all."""
    paths = [PurePosixPath(file.name).parts for file in files]
    while all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
        paths = [path[1:] for path in paths]
    groups: dict[str, list[OutputFile]] = {}
    for path, file in zip(paths, files, strict=True):
        groups.setdefault(path[0], []).append(file)
    return groups


def _whole_split(rows: Rows, left_out: Iterable[int] = ()) -> Rows:
    return replace(rows, limit=None, sample=None, max_words=None, left_out=tuple(left_out))


def _system(name: str, matched: Matched, rows: Rows) -> System:
    """Clean and check all the outputs for the split, since a sample may be too small to show a fault."""
    whole = _whole_split(
        rows, (at for at, row in enumerate(rows.in_split.index) if row not in matched.outputs)
    )
    outputs = [matched.outputs[row] for row in whole.chosen.index]
    failed = tuple(at for at, output in enumerate(outputs) if output is None)
    system = System(check_name(name), [output or "" for output in outputs], failed=failed)
    system = cleaning.cleaned(system, whole)
    checking.check(system, whole, matched.is_by_source)
    return system.narrowed(whole, rows)


def _are_directions(files: list[OutputFile], rows: Rows) -> bool:
    """Say whether a folder's files are one system's directions, and not a system each."""
    if rows.dataset.paired or len(files) == 1:
        return False
    whole = _whole_split(rows)  # a sample may go in one direction only
    if any(file.fits(whole) for file in files) or all(file.fits(rows) for file in files):
        return False
    return any(file.fits(direction) for direction in _directions(rows) for file in files)


def _directions(rows: Rows) -> list[Rows]:
    """Return the split's texts of each style."""
    info, every = rows.dataset.info, rows.dataset.rows
    return [
        Rows(Dataset(replace(info, name=f"the {style} texts"), every[every["label"] == style]), rows.split)
        for style in info.styles
    ]


def _both_directions(system: str, files: list[OutputFile], rows: Rows) -> Matched:
    """Join a file for each direction. Several files for one direction must agree."""
    if rows.dataset.paired:
        raise StyleVisError(
            f"The folder {system} holds {len(files)} files, and {rows.dataset.name} goes in one direction. Give "
            "that folder itself, for a system in each file."
        )
    styles, directions = rows.dataset.info.styles, _directions(rows)
    by_side: dict[int, tuple[str, Matched]] = {}
    unread = {}
    for file in files:
        matches = {}
        for side, direction in enumerate(directions):
            try:
                matches[side] = file.match(direction)
            except StyleVisError as error:
                problem = str(error)
        if not matches:
            unread[file.name] = problem
            continue
        side = _side(file.name, matches, rows)
        first, matched = by_side.setdefault(side, (file.name, matches[side]))
        if matched.outputs != matches[side].outputs:
            raise StyleVisError(
                f"{first} and {file.name} both rewrite the {styles[side]} texts, and they differ. Keep one file for "
                f"each direction in {system}. If they are two systems, give each a folder."
            )
    if missing := set(rows.sides) - set(by_side):
        raise StyleVisError(
            f"{system} has no file for the {styles[min(missing)]} texts. Add one, with a line for each. "
            f"{' '.join(unread.values())}"
        )
    if unread:
        log.warning("Passed over, since they fit neither direction's texts: %s.", listed(unread))
    parts = [matched for _, matched in by_side.values()]
    outputs = {row: output for part in parts for row, output in part.outputs.items()}
    return Matched(outputs, all(part.is_by_source for part in parts))


def _side(file: str, matches: dict[int, Matched], rows: Rows) -> int:
    """Say which style's texts a file rewrites: by its sources or its length, else by its words, else by its name."""
    if len(matches) == 1:
        return next(iter(matches))
    texts, styles = rows.dataset.rows["text"], rows.dataset.info.styles
    related = [
        side
        for side, matched in matches.items()
        if checking.are_related(list(matched.outputs.values()), texts[list(matched.outputs)])
    ]
    if len(related) == 1:
        return related[0]
    # A style's name alone could be the source or the target. A number alone is the source, as in `test.0`.
    sides = {"0": 0, "1": 1} | {" ".join(names.words(style)): side for side, style in enumerate(styles)}
    style = f"({'|'.join(map(re.escape, sides))})"
    name = " ".join(names.words(PurePosixPath(file).name))
    if found := re.search(rf"\b(?:to|into|2) {style}\b", name):
        return 1 - sides[found[1]]
    for pattern in (rf"\bfrom {style}\b", rf"\b{style} {style}\b", r"\b([01])\b"):
        if found := re.search(pattern, name):
            return sides[found[1]]
    raise StyleVisError(
        f"{file} could rewrite the {styles[0]} texts or the {styles[1]} ones. Name it like "
        f"{styles[0]}-to-{styles[1]}.txt, or put each source and a tab before its output."
    )
