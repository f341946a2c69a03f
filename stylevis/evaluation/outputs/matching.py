"""Which column of a file holds the outputs, and which row each one is for."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import pandas as pd

from stylevis.datasets.readers import formats, names
from stylevis.datasets.readers.decoding import text_lines
from stylevis.datasets.readers.options import ReadOptions
from stylevis.errors import StyleVisError, UnclearColumns, counted, listed, without_options
from stylevis.evaluation.rows import Rows
from stylevis.language.tokens import letters_and_digits

_NOT_OUTPUTS = names.SOURCE | names.REFERENCE | {"target", "gold", "prompt", "instruction"}
_IDS = {"id", "idx", "index", "uid", "uuid", "row", "key"}
_METADATA = _IDS | names.NOT_TEXT | {"at", "label", "tokens", "reason", "status", "error"}
_FINISHED = ("stop", "stop_sequence", "end_turn", "eos", "eos_token")  # in one server's words or another's
log = logging.getLogger(__name__)

Positions = dict[int, int]  # for each row's index in the dataset, the position of its output in the file


@dataclass(frozen=True)
class Matched:
    outputs: dict[int, str | None]  # by the row's index; None where the file says that the request failed
    is_by_source: bool = False


class _Layout(NamedTuple):
    """What the lines of a file may stand for."""

    name: str
    rows: list[int | None]  # for each line, its row's index; None where the user's file gave no row


def match_file(name: str, content: bytes, rows: Rows, column: str | None) -> Matched:
    return match_table(name, list(_readings(content, name)), rows, column)


def match_table(name: str, readings: list[pd.DataFrame], rows: Rows, column: str | None) -> Matched:
    """Match outputs to the rows, by id, else by source, else by order. `readings` has the likeliest table first."""
    if (
        len(readings[0]) == 1 and min(readings[0].shape[1], len(rows.in_split)) > 3
    ):  # one object, with a key for each row
        readings = [pd.DataFrame({"key": readings[0].columns, "output": readings[0].iloc[0].array})]
    for cells in readings:
        source, absent = _source_column(cells, rows, column)
        if source is not None and not absent:
            outputs = _outputs(name, cells, column, source)
            positions = _by_source(name, cells[source].tolist(), outputs, rows, _by_id(name, cells, rows))
            return Matched({row: outputs[at] for row, at in positions.items()}, is_by_source=True)
    cells = readings[0]
    source, absent = _source_column(cells, rows, column)
    outputs = _outputs(name, cells, column, source)
    if positions := _by_id(name, cells, rows):
        return Matched({row: outputs[at] for row, at in positions.items()})
    if source is not None:
        raise StyleVisError(
            f"{name} has no output for {counted(len(absent), 'source')} of {rows.dataset.name}, the first being "
            f"{absent[0][:80]!r}. Give an output for each, beside its source as the dataset has it."
        )
    has_heading = len(outputs) == len(rows.in_split) + 1 and (outputs[0] or "").casefold() in {
        "0",
        *names.OUTPUT,
    }
    return match_in_order(name, outputs[1:] if has_heading else outputs, rows)


def match_in_order(name: str, outputs: Sequence[str | None], rows: Rows) -> Matched:
    """Match outputs to whichever set of rows has as many. Blank lines at the end may be padding."""
    filled = max((at for at, output in enumerate(outputs, 1) if output is None or output.strip()), default=0)
    layouts = _layouts(rows)
    readings: dict[tuple[str | None, ...], tuple[_Layout, Matched]] = {}
    for layout in (layout for layout in layouts if filled <= len(layout.rows) <= len(outputs)):
        by_row = {row: outputs[at] for at, row in enumerate(layout.rows) if row is not None}
        readings.setdefault(tuple(by_row[row] for row in rows.chosen.index), (layout, Matched(by_row)))
    if not readings:
        raise _wrong_length(name, filled, rows, layouts)
    if (
        len(readings) > 1
        and len(outputs) > filled
        and len({len(each.rows) for each, _ in readings.values()}) > 1
    ):
        either = " or of ".join(f"{each.name} ({len(each.rows):,})" for each, _ in readings.values())
        raise StyleVisError(
            f"{name} ends in blank lines, so it could have a line for each row of {either}. Remove the "
            "blank lines that are not outputs, or put each source and a tab before its output."
        )
    return next(iter(readings.values()))[1]


def _layouts(rows: Rows) -> list[_Layout]:
    """List the rows that are scored, the split, and the lines of the user's own files with the skipped ones."""
    dataset, split, own = rows.dataset, rows.split, rows.in_split
    every = dataset.rows[dataset.rows["file"].isin(set(own["file"]))]
    mixed = set(every["file"][every["split"] != split])
    order = {file: number for number, file in enumerate(own["file"].unique())}
    skipped = [each for each in dataset.info.skipped if each.file in order and "header" not in each.reason]
    in_split = [each for each in skipped if each.split == split or each.file not in mixed]
    layouts = [
        _Layout(f"the {split} split", list(own.index)),
        _Layout("the rows within the limit of words", list(rows.eligible.index)),
        _Layout(str(rows), list(rows.chosen.index)),
    ]
    for name, part, gaps in (
        (f"the {split} split with its skipped rows", own, in_split),
        (f"all of {listed(order, 3)}", every, skipped),
    ):
        places = [*zip(part["file"], part["line"], part.index, strict=True)]
        places += [(gap.file, gap.line, None) for gap in gaps]
        places.sort(key=lambda place: (order[place[0]], place[1]))
        layouts.append(_Layout(name, [row for _, _, row in places]))
    return layouts


def _wrong_length(name: str, size: int, rows: Rows, layouts: Sequence[_Layout]) -> StyleVisError:
    whole = len(rows.in_split)
    others = {len(layout.rows): layout.name for layout in reversed(layouts) if len(layout.rows) != whole}
    also = f" ({listed(f'{count:,} for {what}' for count, what in sorted(others.items()))})" if others else ""
    return StyleVisError(
        f"{name} has {counted(size, 'line')}, and the {rows.split} split of {rows.dataset.name} has "
        f"{counted(whole, 'row')}{also}. Give one output a line, in the order of the rows, or choose other rows."
    )


def _readings(content: bytes, name: str) -> Iterator[pd.DataFrame]:
    """Yield the likeliest way to cut the file into cells, then others that count only if they show the sources."""
    if formats.is_known_by_suffix(name):
        with without_options("Save the outputs in a file of their own."):
            yield from (table.cells for table in formats.read(content, name, ReadOptions()))
        return
    lines = text_lines(content, name)
    columns = zip_longest(*(line.split("\t") for line in lines), fillvalue="")
    by_tabs = pd.DataFrame({str(number): cells for number, cells in enumerate(columns, 1)}, dtype="str")
    sniffed = _tables(content, name, ReadOptions())
    is_tabbed = sum("\t" in line.strip() for line in lines) > sum(map(bool, lines)) / 2
    is_sheet = formats.suffix(name) in (".csv", ".tsv")
    if sniffed and (is_sheet or _headed_as_outputs(sniffed[0]) or (is_tabbed and sniffed[0].shape[1] > 1)):
        yield sniffed[0]
    else:
        yield by_tabs if is_tabbed else pd.DataFrame({"1": lines}, dtype="str")
    separators = [each for each in "\t,;|" if sum(each in line for line in lines) > len(lines) / 4]
    for separator in (each for each in separators if each in lines[0]):
        for header in (False, True):
            yield from _tables(content, name, ReadOptions(separator=separator, header=header))
    yield by_tabs


def _tables(content: bytes, name: str, options: ReadOptions) -> list[pd.DataFrame]:
    try:
        return [table.cells for table in formats.read(content, name, options)]
    except StyleVisError:  # an output may open a quotation that it never closes
        return []


def _words(heading: str) -> set[str]:
    """Return the words of a heading, or of the last part of a nested one, which may be numbered."""
    return set(names.words(re.sub(r"\.\d+$", "", heading).rpartition(".")[2]))


def _headed_as_outputs(cells: pd.DataFrame) -> list[str]:
    return [column for column in cells if _words(column) & names.OUTPUT and not _words(column) & _METADATA]


def _outputs(name: str, cells: pd.DataFrame, column: str | None, source: str | None) -> list[str | None]:
    """Return the column of outputs, with None for a reply that a server did not finish."""
    if column is None or cells.shape[1] == 1:
        column = _output_column(name, cells, source)
    elif column not in cells:
        raise UnclearColumns(f"{name} has no column {column!r}. Choose from: {listed(cells)}.", columns=cells)
    outputs = cells[column].str.strip().astype(object)
    for other, said in cells.items():
        if other.endswith(("finish_reason", "stop_reason")):
            outputs[~said.str.casefold().isin(_FINISHED) & ((said != "") | (outputs == ""))] = None
        elif "error" in names.words(other):
            outputs[(said != "") & (outputs == "")] = None
    return outputs.tolist()


def _output_column(name: str, cells: pd.DataFrame, source: str | None) -> str:
    """Narrow the columns down by one test after another, passing over any test that would leave none."""
    candidates = [column for column in cells if column != source]
    is_blank = {column: cells[column].eq("").all() for column in cells}
    tests: list[Callable[[str], object]] = [
        lambda column: not _words(column) & _METADATA,
        lambda column: is_blank[column] or cells[column].str.contains(r"\pL").any(),
        # A system's name, or its prompt, is the same in every row.
        lambda column: cells[column].nunique() > 1 or not _words(column) <= {"system", "model", "name"},
        lambda column: not _words(column) & _NOT_OUTPUTS or _words(column) & names.OUTPUT,
        lambda column: column in _headed_as_outputs(cells),
        lambda column: not is_blank[column],
    ]
    for test in tests:
        candidates = list(filter(test, candidates)) or candidates
    if len(candidates) > 1:
        raise UnclearColumns(
            f"{name} has {len(candidates)} columns that could be the outputs: {listed(candidates)}. Name the right "
            "one with --output-column.",
            columns=candidates,
        )
    if cells.shape[1] > 2:
        log.warning("Scoring the column %s of %s.", candidates[0], name)
    return str(candidates[0])


def _by_id(name: str, cells: pd.DataFrame, rows: Rows) -> Positions:
    """Match by a column of ids that the dataset has too, or that number the rows from 0 or from 1."""
    found: list[Positions] = []
    for column in (column for column in cells if cells[column].is_unique):
        if not (_words(column) & _IDS or column.casefold().endswith("id")):
            continue
        if positions := _by_own_ids(name, cells[column], rows):
            return positions
        numbers = cells[column].str.extract(r"(?<![\d.])(\d{1,9})(?:\.0)?\D*$")[0]
        numbers = pd.to_numeric(numbers).to_numpy(float)
        is_numbering = sorted(numbers) in (list(range(len(numbers))), list(range(1, len(numbers) + 1)))
        layout = next((each for each in _layouts(rows) if len(each.rows) == len(numbers)), None)
        if is_numbering and layout:
            order = numbers.argsort().tolist()
            found.append({row: at for row, at in zip(layout.rows, order, strict=True) if row is not None})
    # A column that only counts the lines gives way to one that reorders them.
    return min(found, key=lambda positions: [*positions.values()] == sorted(positions.values()), default={})


def _by_own_ids(name: str, given: pd.Series, rows: Rows) -> Positions:
    """Numbers are the dataset's ids only under the same heading, since they may as well count the rows."""
    place = {value.strip(): at for at, value in enumerate(given)}
    are_numbers = all(map(str.isdecimal, place))
    for own in rows.dataset.info.kept:
        ids = rows.in_split[own].str.strip()
        absent = [value for value in ids[rows.chosen.index] if value not in place]
        is_comparable = own.casefold() == str(given.name).casefold() or not are_numbers
        if is_comparable and ids.is_unique and len(absent) < len(rows.inputs) / 2:
            if absent:
                raise StyleVisError(
                    f"{name} has no output for the {own} {listed(absent, 5)}. Give one for each row."
                )
            return {row: place[value] for row, value in ids.items() if value in place}
    return {}


def _source_column(cells: pd.DataFrame, rows: Rows, output: str | None) -> tuple[str | None, list[str]]:
    """Return the column that holds most of the sources, if any does, with the sources that it lacks."""
    if cells.shape[1] < 2:
        return None, []
    keys, absent = list(map(letters_and_digits, rows.inputs)), {}
    others = names.REFERENCE | {"label", "gold"}
    for column in cells:
        if column not in (output, *_headed_as_outputs(cells)) and not _words(column) & others:
            present = set(map(letters_and_digits, cells[column]))
            absent[column] = [text for text, key in zip(rows.inputs, keys, strict=True) if key not in present]
    best = min(absent, key=lambda column: len(absent[column]), default=None)
    return (best, absent[best]) if best is not None and len(absent[best]) < len(keys) / 2 else (None, [])


def _grouped(texts: Iterable[tuple[int, str]]) -> dict[str, list[tuple[int, str]]]:
    groups: dict[str, list[tuple[int, str]]] = {}
    for number, text in texts:
        groups.setdefault(letters_and_digits(text), []).append((number, text))
    return groups


def _by_source(
    name: str, sources: list[str], outputs: list[str | None], rows: Rows, by_id: Positions
) -> Positions:
    """Match by source. Rows that share one go by their ids, or else by their exact spelling and their order."""
    inputs = rows.dataset.rows[rows.input_column]
    if by_id and all(
        letters_and_digits(sources[at]) == letters_and_digits(inputs[row]) for row, at in by_id.items()
    ):
        return by_id
    in_file, positions = _grouped(enumerate(sources)), Positions()
    chosen, in_split = (_grouped(part[rows.input_column].items()) for part in (rows.chosen, rows.in_split))
    in_dataset = _grouped(inputs.items()) if len(sources) > len(rows.in_split) else {}
    for key in in_split.keys() & in_file.keys():
        lines = sorted(in_file[key], key=lambda line: line[1])
        pools = [pool[key] for pool in (in_split, chosen, in_dataset) if len(pool.get(key, ())) == len(lines)]
        if pools:
            own = sorted(pools[0], key=lambda row: row[1])
            positions |= {row: at for (row, _), (at, _) in zip(own, lines, strict=True)}
        elif len({outputs[at] for at, _ in lines}) == 1:
            positions |= {row: lines[0][0] for row, _ in in_split[key]}
        elif key in chosen:
            raise StyleVisError(
                f"{name} has {len(lines)} outputs for the source {lines[0][1][:80]!r}, which is in "
                f"{counted(len(in_split[key]), 'row')}. Keep one output for each row, and one system in each file."
            )
    return positions
