"""The rows that `evaluate` scores, from a dataset or from a table, and the outputs that were given for them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stylevis.analysis import columns
from stylevis.api.datasets import Data, Pair, load, paths_among
from stylevis.api.scoring_options import borrowed_judge, saved_name
from stylevis.datasets.conditions import Columns
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError
from stylevis.evaluation import output_table
from stylevis.evaluation import outputs as output_files
from stylevis.evaluation.output_table import OutputTable, TableOptions
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.options import flag

PathLike = str | os.PathLike[str]
Outputs = PathLike | Sequence[PathLike] | Mapping[str, PathLike | Iterable[str]]


class Part(NamedTuple):
    """The rows of a test set that meet some conditions."""

    dataset: Dataset
    positions: np.ndarray  # of its rows in the whole
    judge: str | None
    tagged: str | None  # the saved dataset whose tags hold for it
    table: OutputTable | None = None


@dataclass(frozen=True)
class DatasetRows:
    dataset: Dataset
    labels: Pair | None
    judge: str | None
    has_outputs = False

    @cached_property
    def columns(self) -> Columns:
        return columns.columns_of(self.dataset)

    @property
    def styles(self) -> Sequence[str]:
        return self.labels or self.dataset.info.styles

    def part(self, where: Sequence[str]) -> Part:
        dataset = columns.select(self.dataset, where, self.columns).with_labels(self.labels)
        return Part(dataset, np.flatnonzero(self._mask(where)), self.judge, saved_name(self.dataset))

    def slices(self, column: str, where: Sequence[str], split: str) -> dict[str, list[str]]:
        return self.columns.slices(
            column, self._mask(where) & (self.dataset.rows["split"] == split).to_numpy()
        )

    def _mask(self, where: Sequence[str]) -> np.ndarray:
        mask = self.columns.filter(where)[0]
        return mask & self.dataset.rows["label"].isin(self.labels).to_numpy() if self.labels else mask


@dataclass(frozen=True)
class TableRows:
    table: OutputTable
    judge: str | None
    styles = output_table.UNNAMED_STYLES

    @property
    def has_outputs(self) -> bool:
        return "output" in self.table.roles

    @property
    def columns(self) -> Columns:
        return self.table.columns

    def part(self, where: Sequence[str]) -> Part:
        table = self.table.select(where)
        judge, lender = borrowed_judge(table, self.judge)
        inputs = table.test_set()
        positions = self.table.input_numbers()[inputs.roles.index].to_numpy()
        return Part(inputs.dataset(judge, lender), positions, judge, lender.name if lender else None, table)

    def slices(self, column: str, where: Sequence[str], split: str) -> dict[str, list[str]]:
        return self.columns.slices(column, self.columns.filter(where)[0])


def test_set(
    data: Data, options: Mapping[str, Any], output: str | None, labels: Pair | None, judge: str | None
) -> DatasetRows | TableRows:
    """Read a file or a DataFrame as a table, unless it is a dataset: several files, or a table with splits."""
    reading = TableOptions(**TableOptions.settings(options))
    if isinstance(data, pd.DataFrame) or any(not path.is_dir() for path in paths_among(data)):
        first, *others = output_table.tables(data, reading)
        if not others and (output or output_table.columns_of(first, "output") or "split" not in first.cells):
            return TableRows(OutputTable.of(first, reading, output), judge)
    if given := [flag(name) for name in TableOptions.model_fields if options.get(name)]:
        raise StyleVisError(
            f"{given[0]} is for one table of outputs or of sources, and this is a dataset. Leave it out."
        )
    return DatasetRows(load(data), labels, judge)


class GivenOutputs:
    """Files or lists of outputs, which may be for all of a test set or only for the rows that a filter keeps."""

    def __init__(self, outputs: Outputs, column: str | None, candidates: Sequence[tuple[Part, Rows]]) -> None:
        part, rows = candidates[0]
        try:
            self._systems = read_outputs(outputs, rows, column)
        except StyleVisError:
            if len(candidates) == 1:
                raise
            part, rows = candidates[1]
            self._systems = read_outputs(outputs, rows, column)
        self._positions = pd.Index(part.positions[rows.chosen.index])

    def on(self, part: Part, rows: Rows) -> list[System]:
        places = self._positions.get_indexer(part.positions[rows.chosen.index]).tolist()
        return [system.at(places) for system in self._systems]


def input_paths(data: Data, outputs: Outputs | None) -> list[Path]:
    """Return the files and folders that an evaluation reads."""
    given = (each for _, each in _named(outputs) if isinstance(each, str | os.PathLike))
    return [*paths_among(data), *(Path(each).expanduser() for each in given)]


def read_outputs(outputs: Outputs | None, rows: Rows, column: str | None = None) -> list[System]:
    found = []
    for name, each in _named(outputs):
        if isinstance(each, str | os.PathLike):
            found += output_files.read(Path(each).expanduser(), rows, name, column)
        else:
            found.append(output_files.from_texts(name, each, rows, column))
    return found


def _named(outputs: Outputs | None) -> list[tuple[str, PathLike | Iterable[str]]]:
    if isinstance(outputs, Mapping):
        return [(str(name), each) for name, each in outputs.items()]
    found: list[tuple[str, PathLike | Iterable[str]]] = []
    for given in [outputs] if isinstance(outputs, str | os.PathLike) else outputs or ():
        name, equals, path = os.fspath(given).partition("=")
        # A file may have `=` in its own name.
        found.append((name, path) if equals and not os.path.lexists(given) else ("", given))
    return found
