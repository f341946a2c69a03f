"""A system's file of outputs: which column holds them, and which line is for which row."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pandas as pd

from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import formats
from stylevis.datasets.readers.decoding import text_lines
from stylevis.datasets.readers.options import Options
from stylevis.errors import StyleVisError, counted, listed, without_options

_TYPED = (".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm", *formats.UNREAD)
_HEADINGS = ("output", "predict", "pred", "hyp", "generat", "system")
_REMEDY = "Give one output a line, or each source and its output with a tab between them."
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    """What the lines of a file may stand for."""

    name: str
    rows: list[int | None]  # for each line, its row's index; None where the user's file gave no row


@dataclass(frozen=True)
class Grid:
    """One way to cut a file into cells."""

    headings: list[str]
    columns: list[list[str]]


def original_layouts(dataset: Dataset, split: str) -> list[Layout]:
    """The lines of the user's own files, skipped ones too: those of the split, and all of them."""
    own = dataset.select(split)
    every = dataset.rows[dataset.rows["file"].isin(set(own["file"]))]
    mixed = set(every["file"][every["split"] != split])
    order = {file: number for number, file in enumerate(own["file"].unique())}
    skipped = [each for each in dataset.info.skipped if each.file in order and "header" not in each.reason]
    in_split = [each for each in skipped if each.split == split or each.file not in mixed]

    def merged(rows: pd.DataFrame, gaps: list[tuple[str, int, int | None]]) -> list[int | None]:
        places = [*zip(rows["file"], rows["line"], rows.index, strict=True), *gaps]
        return [row for _, _, row in sorted(places, key=lambda place: (order[place[0]], place[1]))]

    return [
        Layout(name, merged(rows, [(each.file, each.line, None) for each in gaps]))
        for name, rows, gaps in (
            (f"the {split} split with its skipped rows", own, in_split),
            (f"all of {listed(order, 3)}", every, skipped),
        )
    ]


def read(
    name: str, content: bytes, dataset: Dataset, split: str, layouts: Sequence[Layout]
) -> list[tuple[Layout, list[str]]]:
    """Each layout that the file fits, with its outputs. At least one, or an error."""
    sources = dataset.rows[dataset.text_columns[0]]
    grids = list(_grids(content, name))
    for grid in (grid for grid in grids if len(grid.columns) > 1):
        for at, column in enumerate(grid.columns):
            filled = _filled(column)
            for layout in (layout for layout in layouts if filled <= len(layout.rows) <= len(column)):
                size = len(layout.rows)
                ends = not any(_filled(each[size:]) for each in grid.columns)
                if ends and _first_difference(column, layout, sources) is None:
                    return [(layout, _output_column(grid, at, name)[:size])]
    usual = grids[0]
    if len(usual.columns) > 1:
        raise _without_sources(name, usual, dataset, split, layouts)
    outputs = usual.columns[0]
    filled = _filled(outputs)
    if fitting := [layout for layout in layouts if filled <= len(layout.rows) <= len(outputs)]:
        return [(layout, outputs[: len(layout.rows)]) for layout in fitting]
    raise _wrong_length(name, filled, dataset, split, layouts)


def _filled(cells: Sequence[str]) -> int:
    """How many there are, up to the last that is not blank."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _grids(content: bytes, name: str) -> Iterator[Grid]:
    """The likeliest reading first. The others count only if the dataset's sources bear them out."""
    if formats.suffix(name) in _TYPED:
        with without_options("Save the outputs in a file of their own."):
            yield from _tables(content, name, Options())
        return
    lines = text_lines(content, name)
    sniffed = _tables_if_any(content, name, Options())
    if sniffed and (len(sniffed[0].columns) > 1 or formats.suffix(name) in (".csv", ".tsv")):
        yield sniffed[0]
    elif sum("\t" in line.strip() for line in lines) > _filled(lines) / 2:
        yield _by_tabs(lines)[0]
    else:
        yield Grid(["1"], [lines])
    for separator in (each for each in "\t,;|" if lines and each in lines[0]):
        for header in (False, True):
            yield from _tables_if_any(content, name, Options(separator=separator, header=header))
    yield from _by_tabs(lines)


def _by_tabs(lines: Sequence[str]) -> list[Grid]:
    """With no header, and with one. Unlike a table, these keep blank lines."""
    columns = [list(cells) for cells in zip_longest(*(line.split("\t") for line in lines), fillvalue="")]
    return [
        Grid([str(number + 1) for number in range(len(columns))], columns),
        Grid([column[0] for column in columns], [column[1:] for column in columns]),
    ]


def _tables(content: bytes, name: str, options: Options) -> list[Grid]:
    every = (table.cells for table in formats.read(content, name, options))
    return [Grid(list(cells), [column.tolist() for _, column in cells.items()] or [[]]) for cells in every]


def _tables_if_any(content: bytes, name: str, options: Options) -> list[Grid]:
    try:
        return _tables(content, name, options)
    except StyleVisError:  # an output may open a quotation that it never closes
        return []


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).split())


def _first_difference(column: Sequence[str], layout: Layout, sources: pd.Series) -> int | None:
    for at, (cell, row) in enumerate(zip(column, layout.rows, strict=False)):
        if row is not None and _squeezed(cell) != _squeezed(sources[row]):
            return at
    return None


def _output_column(grid: Grid, source: int, name: str) -> list[str]:
    others = [at for at in range(len(grid.columns)) if at != source]
    named = [at for at in others if grid.headings[at].casefold().startswith(_HEADINGS)]
    # Row numbers and scores are not outputs.
    worded = [at for at in others if any(map(str.isalpha, "".join(grid.columns[at])))]
    chosen = [at for at in named if at in worded] or worded or others
    if len(chosen) > 1:
        raise StyleVisError(
            f"{name} has {len(chosen)} columns that could be the outputs: "
            f"{listed(grid.headings[at] for at in chosen)}. Head only the right one `output`, or remove the rest."
        )
    if len(others) > 1:
        headings = grid.headings
        log.warning(
            "Scoring column %s of %s. Column %s holds the sources.",
            headings[chosen[0]],
            name,
            headings[source],
        )
    return grid.columns[chosen[0]]


def _without_sources(
    name: str, grid: Grid, dataset: Dataset, split: str, layouts: Sequence[Layout]
) -> StyleVisError:
    size, sources = max(map(_filled, grid.columns)), dataset.rows[dataset.text_columns[0]]
    layout = next((layout for layout in layouts if len(layout.rows) == size), None)
    if layout is None:
        return _wrong_length(name, size, dataset, split, layouts)
    at = max(_first_difference(column, layout, sources) or 0 for column in grid.columns)
    row = layout.rows[at]
    expected = "" if row is None else f": its row {at + 1} should have {sources[row][:80]!r}"
    return StyleVisError(
        f"{name} has {len(grid.columns)} columns, and none holds the sources of {dataset.name} in order"
        f"{expected}. {_REMEDY}"
    )


def _wrong_length(
    name: str, size: int, dataset: Dataset, split: str, layouts: Sequence[Layout]
) -> StyleVisError:
    whole = dataset.info.splits[split]
    others = {len(layout.rows): layout.name for layout in reversed(layouts) if len(layout.rows) != whole}
    also = ""
    if others:
        also = f" ({listed(f'{count:,} for {what}' for count, what in sorted(others.items()))})"
    return StyleVisError(
        f"{name} has {counted(size, 'line')}, and the {split} split of {dataset.name} has "
        f"{counted(whole, 'row')}{also}.",
        f"Give one output a line, in the order of `stylevis show {dataset.name} --split {split} "
        "--json`, or change --split or --limit.",
        "Give one output for each line of “The inputs”, or choose another split or sample.",
    )
