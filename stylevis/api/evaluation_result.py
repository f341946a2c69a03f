"""What `evaluate` gives back."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from stylevis import files
from stylevis.api.result import Part, Result
from stylevis.charts import images, score_tables
from stylevis.datasets.formulas import to_csv
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import breakdown, verdict
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.reports import results_table

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from stylevis.models.base import TitledTable

SUFFIXES = (*results_table.FORMATS, *images.SUFFIXES)
ROW_SUFFIXES = (".csv", ".jsonl", ".parquet")


def checked_file(
    path: str | os.PathLike[str], suffixes: tuple[str, ...], overwrite: bool, inputs: Sequence[Path]
) -> Path:
    file = Path(path).expanduser()
    if file.suffix.lower() not in suffixes:
        raise StyleVisError(f"{file.name} cannot be written. End the file's name in: {listed(suffixes)}.")
    files.check_writable([file], overwrite, inputs)
    return file


def check_files(
    targets: Sequence[str | os.PathLike[str]],
    figure: str | None,
    rows: str | os.PathLike[str] | None,
    overwrite: bool,
    inputs: Sequence[Path],
) -> None:
    """Refuse, before any long work, what could not be written after it."""
    checked = [checked_file(target, SUFFIXES, overwrite, inputs) for target in targets]
    if figure and not any(file.suffix.lower() in images.SUFFIXES for file in checked):
        raise StyleVisError("--figure needs a file to go in. Add -o FILE.pdf, .svg or .png.")
    if rows:
        checked.append(checked_file(rows, ROW_SUFFIXES, overwrite, inputs))
    if len({file.resolve() for file in checked}) < len(checked):
        raise StyleVisError("Two results would go to one file. Give each -o, and --rows, a path of its own.")


@dataclass(repr=False)
class Evaluation(Result):
    verdict: str
    warnings: list[str]
    table: pd.DataFrame  # a row for each system and then each baseline, and a column for each metric
    slices: dict[str, pd.DataFrame]  # with `per`, the same for each value, and `table` is their macro average
    scoreboard: Scoreboard  # for the pages, and not promised to stay as it is
    _inputs: Sequence[Path]  # the files and folders that it was read from

    @classmethod
    def of(cls, board: Scoreboard, further: Sequence["TitledTable"], inputs: Sequence[Path]) -> "Evaluation":
        """Make the result of a scoreboard, and of any `further` tables that the models add."""
        sentence = verdict.sentence(board)
        parts: list[Part] = [f"{sentence} {verdict.gloss(board)}"]
        for cells, caption in results_table.tables(board, best_mark="*"):
            parts += [cells.map(str), caption]
        parts += verdict.missing_notes(board.missing)
        for table in further:
            parts += [f"\n{table.heading}", table.frame, table.note]
        parts.append(f"Signature: {board.signature}")
        document = results_table.document(board) | {table.name: table.records for table in further}
        slices = {value: score_tables.values(part) for value, part in board.slices.items()}
        return cls(
            document, parts, sentence, board.warnings, score_tables.values(board), slices, board, inputs
        )

    @property
    def details(self) -> pd.DataFrame:
        """Return the table for each direction, with intervals, p-values and signatures."""
        return score_tables.details(self.scoreboard)

    @property
    def rows(self) -> pd.DataFrame:
        """Return each system's output and scores for each row."""
        return breakdown.by_row(self.scoreboard)

    def figure(self, kind: str | None = None, metric: str | None = None) -> "go.Figure":
        """Draw `scores`, `style-meaning`, or a metric by the sources' `length` or by the references' `change`."""
        from stylevis.charts import scores

        return scores.draw(self.scoreboard, kind, metric)

    def save(self, path: str | os.PathLike[str], figure: str | None = None, overwrite: bool = False) -> None:
        """Save the table as .tex, .md, .csv or .json, or a figure as .pdf, .svg or .png."""
        file = checked_file(path, SUFFIXES, overwrite, self._inputs)
        if file.suffix.lower() in images.SUFFIXES:
            images.write(self.figure(figure), file)
        else:
            _, render = results_table.FORMATS[file.suffix.lower()]
            files.write_bytes(file, render(self.scoreboard))

    def save_rows(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        file = checked_file(path, ROW_SUFFIXES, overwrite, self._inputs)
        if file.suffix.lower() == ".csv":
            files.write_bytes(file, to_csv(self.rows))
        elif file.suffix.lower() == ".jsonl":
            files.write_text(file, self.rows.to_json(orient="records", lines=True, force_ascii=False))
        else:
            files.write_bytes(file, self.rows.to_parquet())
