"""What `evaluate` gives back."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from stylevis import files
from stylevis.api.result import Part, Result
from stylevis.charts import images, score_tables
from stylevis.datasets.formulas import to_csv
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import breakdown, metrics, one_system, scoring, verdict
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.progress import showing_progress
from stylevis.reports import results_table

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from stylevis.models.overview import Table

SUFFIXES = (*results_table.FORMATS, *images.SUFFIXES)
ROW_SUFFIXES = (".csv", ".jsonl", ".parquet")


def checked_file(path: str | os.PathLike[str], suffixes: tuple[str, ...]) -> Path:
    file = Path(path).expanduser()
    if file.suffix.lower() not in suffixes:
        raise StyleVisError(f"{file.name} cannot be written. End the file's name in: {listed(suffixes)}.")
    return file


@dataclass(repr=False)
class Evaluation(Result):
    _board: Scoreboard
    _further: list["Table"] = field(default_factory=list)  # a model's own tables
    _is_single: bool = False  # one system, or the variants of one model
    _metrics_are_chosen: bool = False

    @property
    def verdict(self) -> str:
        return verdict.sentence(self._board)

    @property
    def warnings(self) -> list[str]:
        return self._board.warnings

    @property
    def table(self) -> pd.DataFrame:
        """A row for each system and then each baseline, and a column for each metric."""
        return score_tables.values(self._board)

    @property
    def details(self) -> pd.DataFrame:
        """The same for each direction, with intervals, p-values and signatures."""
        return score_tables.details(self._board)

    @property
    def rows(self) -> pd.DataFrame:
        """Each system's output and scores for each row."""
        return breakdown.by_row(self._board)

    def figure(self, kind: str | None = None, metric: str | None = None) -> "go.Figure":
        """`scores`, `style-meaning`, or a metric by the sources' `length` or by the references' `change`."""
        from stylevis.charts import scores

        return scores.draw(self._board, kind, metric)

    def save(self, path: str | os.PathLike[str], figure: str | None = None) -> None:
        """The table as .tex, .md, .csv or .json; or a figure as .pdf, .svg or .png."""
        file = checked_file(path, SUFFIXES)
        if file.suffix.lower() in images.SUFFIXES:
            images.write(self.figure(figure), file)
        else:
            _, render = results_table.FORMATS[file.suffix.lower()]
            files.write_bytes(file, render(self._board))

    def save_rows(self, path: str | os.PathLike[str]) -> None:
        file = checked_file(path, ROW_SUFFIXES)
        if file.suffix.lower() == ".csv":
            files.write_bytes(file, to_csv(self.rows))
        elif file.suffix.lower() == ".jsonl":
            files.write_text(file, self.rows.to_json(orient="records", lines=True, force_ascii=False))
        else:
            files.write_bytes(file, self.rows.to_parquet())

    def document(self) -> dict[str, Any]:
        document = results_table.document(self._board)
        if self._is_single:
            first, *others = self._one_by_one()
            document |= first | {
                "sweep": [first, *others] if others else None,
                "approaches": None,
                "classifiers": None,
            }
        return document | {table.name: table.records for table in self._further}

    def _one_by_one(self) -> list[dict[str, Any]]:
        """Unless the user chose the metrics, each of these keys has its figure, which may still need measuring."""
        board = self._board
        copy, *systems = board.baselines[0], *board.systems
        if not self._metrics_are_chosen:
            wanted = [*board.metrics, *metrics.named(one_system.KEYS)]
            with showing_progress() as progress:
                copy, *systems = (
                    scoring.score(board.rows, each.system, wanted, progress) for each in (copy, *systems)
                )
        return [one_system.document(board.rows, each, copy) for each in systems]

    def parts(self) -> Iterator[Part]:
        board = self._board
        yield self.verdict
        yield score_tables.cells(board).map(str)
        for direction, cells in score_tables.by_direction(board).items():
            yield from (direction, cells.map(str))
        yield verdict.caption(board, best_mark="*")
        yield from verdict.missing_notes(board.missing)
        for table in self._further:
            yield f"\n{table.heading}"
            if table.frame is not None:
                yield table.frame
            yield table.note
        yield f"Signature: {board.signature}"
