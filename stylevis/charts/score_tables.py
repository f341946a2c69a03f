"""A scoreboard as tables: of figures to compute with, and of cells to read."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import pandas as pd

from stylevis.evaluation import verdict
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.metric import Metric
from stylevis.evaluation.scoreboard import Scoreboard


@dataclass(frozen=True)
class Cell:
    value: str = "–"
    margin: str = ""  # half of its interval
    is_best: bool = False
    is_near_best: bool = False

    def __str__(self) -> str:
        mark = "*" if self.is_best else "†" if self.is_near_best else ""
        return f"{self.value}{mark} {self.margin}".rstrip()


def names(board: Scoreboard) -> list[str]:
    """Return the baselines, and then the systems from the best down."""
    ranking = board.headline.ranking if board.headline else []
    return list(
        dict.fromkeys(
            [*(each.name for each in board.baselines), *ranking, *(each.name for each in board.systems)]
        )
    )


def values(board: Scoreboard) -> pd.DataFrame:
    """Return a row for each system, in the order given, and then for each baseline."""
    index = pd.Index([each.name for each in (*board.systems, *board.baselines)], name="system")
    figures = {
        key: {name: score.value for name, score in each.scores.items()} for key, each in board.columns.items()
    }
    return pd.DataFrame(figures, index=index, dtype=float)


def details(board: Scoreboard) -> pd.DataFrame:
    """Return a row for each system and direction, with intervals, p-values and the signature."""
    if board.slices:
        tables = {value: _details(part) for value, part in board.slices.items()} | {
            "macro average": _details(board)
        }
        return pd.concat(tables, names=["slice"]).reset_index("slice").reset_index(drop=True)
    return _details(board)


def _details(board: Scoreboard) -> pd.DataFrame:
    every: dict[str, Mapping[str, Mapping[str, Estimate]]] = {}
    every["all"] = {key: column.scores for key, column in board.columns.items()}
    if len(board.directions) > 1:
        every |= board.directions
    rows = []
    for direction, by_metric in every.items():
        for scored in (*board.systems, *board.baselines):
            row: dict[str, object] = {"system": scored.name, "direction": direction}
            for metric, estimates in by_metric.items():
                score = asdict(estimates[scored.name]) if scored.name in estimates else {}
                row |= {
                    f"{metric}_{key}".removesuffix("_value"): score[key] for key in score if "raw" not in key
                }
            if board.judge:
                row["judge_accuracy"] = board.judge.accuracy
            rows.append(row | {"signature": scored.signature(board.rows)})
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def cells(board: Scoreboard, direction: str | None = None) -> pd.DataFrame:
    """Return a table of `Cell`s, under the metrics' headings. Only the table of all the rows is marked."""
    table = {}
    for key, column in board.columns.items():
        metric, found = column.metric, {}
        for name, estimate in (board.directions[direction][key] if direction else column.scores).items():
            marks = (
                (False, False)
                if direction or len(column.ranking) < 2
                else (column.is_best(name), column.is_near_best(name))
            )
            margin = (estimate.high - estimate.low) / 2
            shown = f"±{metric.format(margin)}" if math.isfinite(margin) else ""
            found[name] = Cell(metric.format(estimate.value), shown, *marks)
        table[verdict.heading(board, metric)] = [found.get(name, Cell()) for name in names(board)]
    return pd.DataFrame(table, index=pd.Index(names(board), name="system"))


def by_direction(board: Scoreboard) -> dict[str, pd.DataFrame]:
    """Return a table for each direction, or none where all the rows go one way."""
    return {direction: cells(board, direction) for direction in board.directions if len(board.directions) > 1}


def _shown_by_slice(board: Scoreboard) -> Metric | None:
    column = board.headline or next(iter(board.columns.values()), None)
    return column.metric if column else None


def by_slice(board: Scoreboard) -> pd.DataFrame:
    """Return the cells of one metric, the verdict's if there is one: for each slice, and their macro average."""
    metric, parts = _shown_by_slice(board), list(board.slices.values())
    baselines = [each.name for part in parts for each in part.baselines]
    systems = [name for part in (board, *parts) for name in names(part)]
    index = pd.Index(dict.fromkeys([*baselines, *systems]), name="system")
    columns = []
    for part in (*parts, board):
        column = part.columns.get(metric.name) or part.columns.get(metric.normalises) if metric else None
        found = cells(part)[verdict.heading(part, column.metric)] if column else {}
        columns.append([found.get(name, Cell()) for name in index])
    return pd.DataFrame(list(zip(*columns, strict=True)), index, [*board.slices, "macro average"])


def by_slice_caption(board: Scoreboard) -> str:
    title = metric.title if (metric := _shown_by_slice(board)) else "No metric"
    return f"{title} on {board.rows.dataset.name}, for each value of {board.per}, and its macro average."
