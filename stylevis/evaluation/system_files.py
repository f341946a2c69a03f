"""Systems from files, folders and archives: which files make a system, and which rows each file is for."""

import logging
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from statistics import mean

from stylevis.analysis.similarity import compare
from stylevis.datasets.archives import Files, is_archive
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import gather
from stylevis.errors import StyleVisError, counted, listed
from stylevis.evaluation import outputs_file, systems
from stylevis.evaluation.outputs_file import Layout
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

_COMPARED_LINES = 200
_CLEARLY_NEARER = 0.05  # in mean Jaccard similarity
log = logging.getLogger(__name__)


def read(path: Path, rows: Rows, name: str = "") -> list[System]:
    contents, not_data = gather([path])
    if not_data:
        log.warning("Not read as outputs, in %s: %s.", path.name, listed(not_data))
    if not contents:
        raise StyleVisError(f"{path} holds no file of outputs. Give a text file with an output on each line.")
    groups = _by_system(contents)
    holds_files = path.is_dir() or is_archive(path.name)
    if holds_files and len(groups) == len(contents) and _are_directions(contents, rows):
        groups = {PurePosixPath(next(iter(contents))).parent.name or path.resolve().name: contents}
    if name and len(groups) > 1:
        raise StyleVisError(
            f"{path} holds {len(groups)} systems, so {name!r} cannot name it. Leave the name out."
        )
    found = []
    for own_name, own in groups.items():
        outputs = _whole(*next(iter(own.items())), rows) if len(own) == 1 else _joined(own_name, own, rows)
        system = systems.checked(name or own_name.removesuffix(".txt"), outputs)
        found.append(system if name else replace(system, file=own_name))
    return found


def _by_system(contents: Files) -> dict[str, Files]:
    """By file or subfolder, below any folders that hold them all."""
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


def _whole(name: str, content: bytes, rows: Rows) -> list[str]:
    """The file has a line for each row of the split, of the rows that are scored, or of the user's own file."""
    dataset, split = rows.dataset, rows.split
    if rows.reverse:
        dataset = Dataset(dataset.info, dataset.rows.assign(source=dataset.rows["target"]))
    eligible, count = list(rows.eligible.index), len(rows.inputs)
    layouts = [
        Layout("the rows within the limit of words" if rows.max_words else f"the {split} split", eligible),
        Layout(f"the {split} split", list(dataset.select(split).index)),
        *outputs_file.original_layouts(dataset, split),
    ]
    if count < len(eligible) and rows.sample:
        layouts.append(Layout("the sample", list(rows.chosen.index)))
    elif count < len(eligible):
        layouts.append(Layout(f"the first {counted(count, 'row')}", eligible[:count]))
    readings: dict[tuple[str | None, ...], Layout] = {}
    for layout, lines in outputs_file.read(name, content, dataset, split, layouts):
        by_row = dict(zip(layout.rows, lines, strict=True))
        readings.setdefault(tuple(map(by_row.get, rows.chosen.index)), layout)
    if len(readings) > 1:
        either = " or of ".join(f"{each.name} ({len(each.rows):,})" for each in readings.values())
        raise StyleVisError(
            f"{name} ends in blank lines, so it could have a line for each row of {either}. Remove the "
            "blank lines that are not outputs, or put each source and a tab before its output."
        )
    [outputs] = readings
    if None in outputs:
        raise systems.OnlyTheFirst
    return list(map(str, outputs))


def _are_directions(contents: Files, rows: Rows) -> bool:
    """Whether a folder's files are one system's directions, and not a system each."""
    if rows.dataset.paired or len(contents) == 1:
        return False
    for name, content in contents.items():
        try:
            _whole(name, content, rows)
        except StyleVisError:
            continue
        return False
    return any(_fits(name, content, rows)[0] for name, content in contents.items())


def _joined(system: str, contents: Files, rows: Rows) -> list[str]:
    """From a file for each direction. Several files for one direction must agree."""
    if rows.dataset.paired:
        raise StyleVisError(
            f"The folder {system} holds {len(contents)} files, and {rows.dataset.name} goes in one direction. Give "
            "that folder itself, for a system in each file."
        )
    by_side: dict[int, tuple[str, dict[int, str]]] = {}
    unread = {}
    for name, content in contents.items():
        fitting, problem = _fits(name, content, rows)
        if problem and not fitting:
            unread[name] = problem
            continue
        side = _side(name, fitting, rows)
        first, outputs = by_side.setdefault(side, (name, fitting[side]))
        if outputs != fitting[side]:
            raise StyleVisError(
                f"{first} and {name} both rewrite the {rows.dataset.info.styles[side]} texts, and they differ. Keep "
                f"one file for each direction in {system}. If they are two systems, give each a folder."
            )
    for side in set(rows.sides) - set(by_side):
        raise StyleVisError(
            f"{system} has no file for the {rows.dataset.info.styles[side]} texts. Add one, with a line for each.",
            " ".join(map(str, unread.values())),
            " ".join(error.for_page for error in unread.values()),
        )
    if unread:
        log.warning("Passed over, since they fit neither direction's texts: %s.", listed(unread))
    return [by_side[side][1][row] for row, side in zip(rows.chosen.index, rows.sides, strict=True)]


def _fits(name: str, content: bytes, rows: Rows) -> tuple[dict[int, dict[int, str]], StyleVisError | None]:
    """For each side whose texts the file could rewrite, its outputs by row; and why it does not fit another."""
    fitting, problem = {}, None
    for side, style in enumerate(rows.dataset.info.styles):
        own = rows.dataset.rows[rows.dataset.rows["label"] == style]
        index = list(own.index[own["split"] == rows.split])
        info = replace(rows.dataset.info, name=f"the {style} texts", splits={rows.split: len(index)})
        dataset = Dataset(info, own)
        layouts = [Layout(f"the {style} texts", index), *outputs_file.original_layouts(dataset, rows.split)]
        try:
            layout, lines = outputs_file.read(name, content, dataset, rows.split, layouts)[0]
        except StyleVisError as error:
            problem = error
        else:
            fitting[side] = {
                row: line.strip() for row, line in zip(layout.rows, lines, strict=True) if row is not None
            }
    return fitting, problem


def _side(name: str, fitting: dict[int, dict[int, str]], rows: Rows) -> int:
    """Which style's texts a file rewrites: by its length, or by their words, or else by its name."""
    if len(fitting) == 1:
        return next(iter(fitting))
    texts, styles = rows.dataset.rows["text"], rows.dataset.info.styles
    first, second = (
        mean(compare(texts[row], output)[0] for row, output in list(own.items())[:_COMPARED_LINES])
        for own in fitting.values()
    )
    if abs(first - second) > _CLEARLY_NEARER:
        return int(second > first)
    called = {"0": 0, "1": 1} | {style.casefold(): side for side, style in enumerate(styles)}
    for word in re.findall(r"[^\W_]+", PurePosixPath(name).name.casefold()):
        if word in called:
            log.warning("Going by its name, %s rewrites the %s texts.", name, styles[called[word]])
            return called[word]
    raise StyleVisError(
        f"{name} could rewrite the {styles[0]} texts or the {styles[1]} ones. Name it like "
        f"{styles[0]}-to-{styles[1]}.txt, or put each source and a tab before its output."
    )
