"""Which column of a file holds the outputs, and which row each one is for."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import pandas as pd

from stylevis.datasets.readers import formats, join, names
from stylevis.datasets.readers.decoding import text_lines
from stylevis.datasets.readers.options import ReadOptions
from stylevis.errors import StyleVisError, UnclearColumns, counted, listed, without_options
from stylevis.evaluation.rows import Rows
from stylevis.language.tokens import letters_and_digits

_FINISHED = ("stop", "stop_sequence", "end_turn", "eos", "eos_token")  # in one server's words or another's
_METADATA = ("id", "key", "metadata", "status")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Matched:
    outputs: dict[int, str | None]  # by the row's index; None where the file says that the request failed
    is_by_source: bool = False


@dataclass(frozen=True)
class OutputFile:
    """A file that is parsed once, however many sets of rows it is tried against."""

    name: str
    content: bytes
    column: str | None  # of the outputs, if the user has named it

    def match(self, rows: Rows) -> Matched:
        return match_table(self.name, self._tables, rows, self.column)

    def fits(self, rows: Rows) -> bool:
        with suppress(StyleVisError):
            return bool(self.match(rows))
        return False

    @cached_property
    def _tables(self) -> list[pd.DataFrame]:
        """Return the likeliest way to split the file into cells, then others that count if they show the sources."""
        if formats.is_known_by_suffix(self.name):
            with without_options("Save the outputs in a file of their own."):
                return [table.cells for table in formats.read(self.content, self.name, ReadOptions())]
        lines = text_lines(self.content, self.name)
        columns = zip_longest(*(line.split("\t") for line in lines), fillvalue="")
        by_tabs = pd.DataFrame({str(number): cells for number, cells in enumerate(columns, 1)}, dtype="str")
        is_tabbed = sum("\t" in line.strip() for line in lines) > sum(map(bool, lines)) / 2
        tables = [
            cells
            for cells in self._read(ReadOptions())
            if formats.suffix(self.name) in (".csv", ".tsv")
            or any(map(_is_output_heading, cells))
            or (is_tabbed and cells.shape[1] > 1)
        ]
        tables = tables or [by_tabs if is_tabbed else pd.DataFrame({"1": lines}, dtype="str")]
        for separator in "\t,;|":
            if sum(separator in line for line in lines) > len(lines) / 4 and separator in lines[0]:
                tables += self._read(ReadOptions(separator=separator, header=False))
        return [*tables, by_tabs]

    def _read(self, options: ReadOptions) -> list[pd.DataFrame]:
        with suppress(StyleVisError):  # an output may open a quotation that it never closes
            return [table.cells for table in formats.read(self.content, self.name, options)]
        return []


def match_table(name: str, tables: list[pd.DataFrame], rows: Rows, column: str | None) -> Matched:
    """Match outputs to the rows, by id, else by source, else by order. The likeliest table comes first."""
    first = tables[0]
    if len(first) == 1 and min(first.shape[1], len(rows.in_split)) > 3:  # one object, with a key for each row
        tables = [pd.DataFrame({"key": first.columns, "output": first.iloc[0].array})]
    for cells in (*tables, tables[0]):  # the first that has all the sources, or else the likeliest
        source, missing = _source_column(cells, rows, column)
        if has_sources := source is not None and not missing:
            break
    outputs = _outputs(name, cells, column, source)
    positions = _by_id(name, cells, rows)
    if has_sources:
        positions = _by_source(name, cells[source].tolist(), outputs, rows, positions)
    if positions:
        return Matched({row: outputs[at] for row, at in positions.items()}, has_sources)
    if missing:
        raise StyleVisError(
            f"{name} has no output for {counted(len(missing), 'source')} of {rows.dataset.name}, the first being "
            f"{missing[0][:80]!r}. Give an output for each, beside its source as the dataset has it."
        )
    headings = {"0", *names.vocabulary("output")}
    has_header = len(outputs) == len(rows.in_split) + 1 and (outputs[0] or "").casefold() in headings
    return match_in_order(name, outputs[1:] if has_header else outputs, rows)


def match_in_order(name: str, outputs: Sequence[str | None], rows: Rows) -> Matched:
    """Match outputs to whichever set of rows has as many."""
    lengths, row_sets = join.lengths(outputs), _row_sets(rows)
    matches: dict[
        tuple[str | None, ...], tuple[str, int, Matched]
    ] = {}  # by the outputs that each would score
    for what, indices in row_sets:
        if len(indices) in lengths:
            by_row = {row: outputs[at] for row, at in join.by_order(indices, range(len(indices))).items()}
            scored = tuple(by_row[row] for row in rows.chosen.index)
            matches.setdefault(scored, (what, len(indices), Matched(by_row)))
    if not matches:
        whole = len(rows.in_split)
        others = {len(indices): what for what, indices in reversed(row_sets) if len(indices) != whole}
        also = (
            f" ({listed(f'{size:,} for {what}' for size, what in sorted(others.items()))})" if others else ""
        )
        raise StyleVisError(
            f"{name} has {counted(lengths.start, 'line')}, and the {rows.split} split of {rows.dataset.name} has "
            f"{counted(whole, 'row')}{also}. Give one output a line, in the order of the rows, or choose other rows."
        )
    if len({size for _, size, _ in matches.values()}) > 1:
        either = " or of ".join(f"{what} ({size:,})" for what, size, _ in matches.values())
        raise StyleVisError(
            f"{name} ends in blank lines, so it could have a line for each row of {either}. Remove the "
            "blank lines that are not outputs, or put each source and a tab before its output."
        )
    _, _, likeliest = next(iter(matches.values()))
    return likeliest


def _row_sets(rows: Rows) -> list[tuple[str, list[int | None]]]:
    """List the sets of rows that a file's lines may stand for. None is a line that the dataset skipped."""
    dataset, split, in_split = rows.dataset, rows.split, rows.in_split
    files = {file: number for number, file in enumerate(in_split["file"].unique())}
    in_files = dataset.rows[dataset.rows["file"].isin(set(files))]
    mixed = set(in_files["file"][in_files["split"] != split])
    skipped = [each for each in dataset.info.skipped if each.file in files and "header" not in each.reason]
    skipped_in_split = [each for each in skipped if each.split == split or each.file not in mixed]
    row_sets = [
        (f"the {split} split", list(in_split.index)),
        ("the rows within the limit of words", list(rows.eligible.index)),
        (str(rows), list(rows.chosen.index)),
    ]
    for what, part, gaps in (
        (f"the {split} split with its skipped rows", in_split, skipped_in_split),
        (f"all of {listed(files, 3)}", in_files, skipped),
    ):
        places = [*zip(part["file"], part["line"], part.index, strict=True)]
        places += [(gap.file, gap.line, None) for gap in gaps]
        places.sort(key=lambda place: (files[place[0]], place[1]))
        row_sets.append((what, [row for _, _, row in places]))
    return row_sets


def _mentions(heading: str, *roles: str) -> bool:
    return bool(names.field_words(heading) & names.vocabulary(*roles))


def _is_output_heading(heading: str) -> bool:
    return _mentions(heading, "output") and not _mentions(heading, *_METADATA)


def _is_system_heading(heading: str) -> bool:
    return _mentions(heading, "system") and names.field_words(heading) <= names.vocabulary("system")


def _outputs(name: str, cells: pd.DataFrame, column: str | None, source: str | None) -> list[str | None]:
    """Return the column of outputs, with None for a reply that a server did not finish."""
    if column is None or cells.shape[1] == 1:
        column = _output_column(name, cells, source)
    elif column not in cells:
        raise UnclearColumns(f"{name} has no column {column!r}. Choose from: {listed(cells)}.", cells)
    outputs = cells[column].str.strip().astype(object)
    for heading, status in cells.items():
        if heading.endswith(("finish_reason", "stop_reason")):
            outputs[~status.str.casefold().isin(_FINISHED) & ((status != "") | (outputs == ""))] = None
        elif "error" in names.words(heading):
            outputs[(status != "") & (outputs == "")] = None
    return outputs.tolist()


def _output_column(name: str, cells: pd.DataFrame, source: str | None) -> str:
    """Narrow the columns down by one test after another, passing over any test that would leave none."""
    candidates = [column for column in cells if column != source]
    is_blank = cells.eq("").all()
    tests: list[Callable[[str], object]] = [
        lambda column: not _mentions(column, *_METADATA),
        lambda column: is_blank[column] or cells[column].str.contains(r"\pL").any(),
        lambda column: cells[column].nunique() > 1 or not _is_system_heading(column),
        lambda column: _mentions(column, "output") or not _mentions(column, "source", "reference", "input"),
        _is_output_heading,
        lambda column: not is_blank[column],
    ]
    for test in tests:
        candidates = list(filter(test, candidates)) or candidates
    if len(candidates) > 1:
        raise UnclearColumns(
            f"{name} has {len(candidates)} columns that could be the outputs: {listed(candidates)}. Name the right "
            "one with --output-column.",
            candidates,
        )
    if cells.shape[1] > 2:
        log.warning("Scoring the column %s of %s.", candidates[0], name)
    return str(candidates[0])


def _source_column(cells: pd.DataFrame, rows: Rows, output: str | None) -> tuple[str | None, list[str]]:
    """Return the column that holds most of the sources, if any does, with the sources that it lacks."""
    if cells.shape[1] < 2:
        return None, []
    sources = [(text, letters_and_digits(text)) for text in rows.inputs]
    missing = {}
    for column in cells:
        if not (column == output or _is_output_heading(column) or _mentions(column, "reference", "gold")):
            present = set(map(letters_and_digits, cells[column]))
            missing[column] = [text for text, normalised in sources if normalised not in present]
    best = min(missing, key=lambda column: len(missing[column]), default=None)
    return (best, missing[best]) if best is not None and len(missing[best]) < len(sources) / 2 else (None, [])


def _by_id(name: str, cells: pd.DataFrame, rows: Rows) -> join.Positions:
    """Match by a column of ids that the dataset has too, or that number the rows from 0 or from 1."""
    found = []
    for column, ids in cells.items():
        if not ((_mentions(column, "id", "key") or column.casefold().endswith("id")) and ids.is_unique):
            continue
        if positions := _by_dataset_ids(name, ids, rows):
            return positions
        numbers = pd.to_numeric(ids.str.extract(r"(?<![\d.])(\d{1,9})(?:\.0)?\D*$")[0]).to_numpy(float)
        if sorted(numbers) in (list(range(len(ids))), list(range(1, len(ids) + 1))):
            as_many = [indices for _, indices in _row_sets(rows) if len(indices) == len(ids)]
            found += [join.by_order(indices, numbers.argsort().tolist()) for indices in as_many[:1]]
    # A column that only counts the lines gives way to one that reorders them.
    return min(found, key=lambda positions: [*positions.values()] == sorted(positions.values()), default={})


def _by_dataset_ids(name: str, ids: pd.Series, rows: Rows) -> join.Positions:
    """Match by a column that the dataset kept. Numbers need the same heading, since they may just count the rows."""
    are_numbers = ids.str.strip().str.isdecimal().all()
    for column in rows.dataset.info.own_columns:
        row_ids = rows.in_split[column].str.strip()
        if not row_ids.is_unique or (are_numbers and column.casefold() != str(ids.name).casefold()):
            continue
        positions = join.by_id(row_ids, ids)
        missing = [row_ids[row] for row in rows.chosen.index if row not in positions]
        if not missing:
            return positions
        if len(missing) < len(rows.chosen) / 2:
            raise StyleVisError(
                f"{name} has no output for the {column} {listed(missing, 5)}. Give one for each row."
            )
    return {}


def _by_source(
    name: str, sources: list[str], outputs: list[str | None], rows: Rows, by_id: join.Positions
) -> join.Positions:
    """Match by source, unless the ids agree with the sources. Ids also tell apart rows that share a source."""
    inputs = rows.dataset.rows[rows.input_column]
    if by_id and all(
        letters_and_digits(sources[at]) == letters_and_digits(inputs[row]) for row, at in by_id.items()
    ):
        return by_id
    chosen = inputs[rows.chosen.index]
    row_sets = [inputs[rows.in_split.index], chosen]
    if len(sources) > len(rows.in_split):
        row_sets.append(inputs)
    return join.by_source(name, sources, outputs, chosen, row_sets)
