"""Scoring a dataset's own rows, so that they can be filtered and sorted by their scores."""

import json
import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from stylevis import progress
from stylevis.analysis.columns import columns_of
from stylevis.api.datasets import Data, Pair, load
from stylevis.api.result import Result
from stylevis.api.scoring_options import metric_settings, saved_name
from stylevis.datasets import library
from stylevis.datasets.conditions import Where
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted, listed
from stylevis.evaluation import custom_metrics, row_scores, verdict
from stylevis.evaluation.custom_metrics import Wanted
from stylevis.options import refuse_unknown
from stylevis.runtime import hardware
from stylevis.runtime.results import METHOD

log = logging.getLogger(__name__)


@dataclass(repr=False)
class Scores(Result):
    dataset: Dataset  # with the new columns
    columns: list[str]


@progress.shown()
def score(
    data: Data,
    *,
    metrics: Wanted | None = None,
    judge: str | None = None,
    where: Where = (),
    labels: Pair | None = None,
    **options: Any,
) -> Scores:
    """Score a dataset's own rows, and keep each metric as a column.

    Rows that have a score are not scored again. The `options` are the metrics'.

    Args:
        metrics: By default meaning_kept, accuracy, style_gain and fluency; or for labelled texts, accuracy and
            perplexity.
        judge: What judges the style: another dataset, encoder, encoder:DATASET or a Hugging Face classifier.
    """
    dataset = load(data)
    settings = metric_settings(options, saved := saved_name(dataset))
    refuse_unknown(options, settings)
    chosen = custom_metrics.resolve(metrics or (row_scores.PAIRED if dataset.paired else row_scores.LABELLED))
    names = {metric.name: _column_name(dataset, metric.name) for metric in chosen}
    how = json.dumps({"method": METHOD, "judge": judge, "labels": labels} | settings)
    # A function may have changed since, and an earlier score was perhaps taken with other settings.
    current = [
        names[each.name]
        for each in chosen
        if each.is_cached and dataset.info.scores.get(names[each.name]) == how
    ]
    scores = dataset.rows[current].reindex(columns=list(names.values()))
    compared = dataset.with_labels(labels)
    is_compared = (
        np.ones(len(dataset), bool)
        if dataset.paired
        else dataset.rows["label"].isin(compared.info.styles).to_numpy()
    )
    wanted = columns_of(dataset).filter(where)[0] & scores.isna().any(axis="columns").to_numpy()
    with hardware.turn():
        new, missing = row_scores.score_rows(compared, wanted[is_compared], chosen, judge, settings)
    scores = scores.fillna(new.rename(columns=names).set_axis(dataset.rows.index[is_compared]))
    for note in verdict.missing_notes(missing):
        log.warning(note)
    if (scores := scores.dropna(axis="columns", how="all").round(4)).columns.empty:
        raise StyleVisError(
            f"No row of {dataset.name} could be scored by {listed(names)}. Choose other --metrics."
        )
    dataset = _with_scores(dataset, scores, how)
    if saved:
        with library.changing():
            now = library.load(saved)
            if now.info.fingerprint != dataset.info.fingerprint:
                raise StyleVisError(f"{saved} was replaced while it was being scored. Score it again.")
            library.update(dataset := _with_scores(now, scores, how))
    summary = scores.describe(percentiles=[0.1, 0.5, 0.9]).T.drop(columns="std").astype({"count": int})
    parts = [
        f"{dataset.name} has {counted(scores.shape[1], 'new column')}.",
        f"To leave out the lowest tenth, give any command --where '{scores.columns[0]}>=10%'.",
        summary.rename_axis("column"),
    ]
    columns = list(scores)
    return Scores(
        {"columns": columns, "summary": summary.to_dict("index"), "missing": missing}, parts, dataset, columns
    )


def _column_name(dataset: Dataset, metric: str) -> str:
    """Return a name that no column of the user's own has."""
    while metric in dataset.rows and metric not in dataset.info.scores:
        metric += "_score"
    return metric


def _with_scores(dataset: Dataset, scores: pd.DataFrame, how: str) -> Dataset:
    info, names = dataset.info, list(scores)
    info = replace(
        info,
        kept=info.kept | dict(zip(names, names, strict=True)),
        scores=info.scores | dict.fromkeys(names, how),
    )
    return Dataset(info, dataset.rows.assign(**scores))
