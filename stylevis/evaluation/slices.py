"""The scoreboards of a column's values as one: their macro average, as a multilingual shared task reports it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stylevis.analysis import columns
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError
from stylevis.evaluation import output_table, scoring
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.evaluation.scoring import Scored
from stylevis.evaluation.systems import System


def macro_average(column: str, slices: Mapping[str, Scoreboard], where: Sequence[str] = ()) -> Scoreboard:
    """Return the board of the systems and the metrics that every slice has, with each slice counting equally."""
    boards = list(slices.values())
    systems = _common([board.systems for board in boards])
    if not systems:
        raise StyleVisError(
            f"No system has outputs for every value of {column}. Choose another column for --per."
        )
    metrics = [
        metric for metric in boards[0].metrics if any(metric.name in each.statistics for each in systems)
    ]
    missing = {name: reason for board in boards for name, reason in board.missing.items()}
    judge = min(
        (board.judge for board in boards if board.judge), key=lambda each: each.accuracy, default=None
    )
    baselines = _common([board.baselines for board in boards])
    pooled = Scoreboard.of(
        _pooled([board.rows for board in boards], where), systems, baselines, metrics, judge, missing
    )
    return replace(pooled, per=column, slices=dict(slices))


def sliced(board: Scoreboard, column: str) -> Scoreboard:
    """Return the macro average of scores that were taken already, on a dataset's rows as a whole."""
    rows, slices = board.rows, {}
    of_dataset, is_scored = columns.columns_of(rows.dataset), rows.dataset.rows.index.isin(rows.chosen.index)
    for value, conditions in of_dataset.slices(column, is_scored).items():
        mask = of_dataset.filter(conditions)[0]
        positions = np.flatnonzero(mask[is_scored]).tolist()
        dataset = rows.dataset.part(mask & is_scored, replace(rows.dataset.info, where=tuple(conditions)))
        part = replace(rows, dataset=dataset, limit=None, sample=None, left_out=(), why_left_out=())
        systems, baselines = (
            [each.at(positions) for each in group] for group in (board.systems, board.baselines)
        )
        slices[value] = replace(board, rows=part, systems=systems, baselines=baselines)
    return macro_average(column, slices)


def _common(groups: Sequence[list[Scored]]) -> list[Scored]:
    """Join each system that every group has, with the metrics that it has in all."""
    by_name = [{each.name: each for each in group} for group in groups]
    joined = []
    for name in (name for name in by_name[0] if all(name in group for group in by_name)):
        parts = [group[name] for group in by_name]
        metrics = [
            metric for metric in parts[0].statistics if all(metric in part.statistics for part in parts)
        ]
        joined.append(
            Scored(
                System(
                    name,
                    [output for part in parts for output in part.system.outputs],
                    signature=parts[0].system.signature,
                ),
                {metric: np.vstack([part.statistics[metric] for part in parts]) for metric in metrics},
                {metric: scoring.joined([part.settings[metric] for part in parts]) for metric in metrics},
            )
        )
    return joined


def _pooled(parts: Sequence[Rows], where: Sequence[str]) -> Rows:
    first = parts[0]
    chosen = pd.concat(rows.chosen[["file", "line"]] for rows in parts).reset_index(drop=True)
    sources = [source for rows in parts for source in rows.inputs]
    references = pd.DataFrame([each for rows in parts for each in rows.references or [[]] * len(rows.inputs)])
    targets = [rows.dataset.info.styles[1 - side] for rows in parts for side in rows.sides]
    styles = first.dataset.info.styles
    if not set(targets) <= set(styles):
        styles, targets = output_table.UNNAMED_STYLES, [output_table.UNNAMED_STYLES[1]] * len(targets)
    languages = [code for rows in parts for code in rows.dataset.languages[rows.chosen.index]]
    dataset = output_table.as_dataset(first.dataset.name, sources, references, targets, styles, languages)
    dataset = Dataset.build(
        replace(dataset.info, where=tuple(where), offensive=first.dataset.info.offensive),
        dataset.rows.assign(split=first.split, **chosen),
    )
    return Rows(dataset, first.split, settings=first.settings, as_is=first.as_is, rank_by=first.rank_by)
