"""Scores of a dataset's own rows: each target is scored as if a system had written it."""

import logging
import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from stylevis import progress
from stylevis.datasets.dataset import Dataset
from stylevis.evaluation import judging
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.options import Settings

PAIRED, LABELLED = ("meaning_kept", "accuracy", "style_gain", "fluency"), ("accuracy", "perplexity")
ROWS_AT_ONCE = 1000  # each such chunk is cached, so that a run that was stopped resumes
log = logging.getLogger(__name__)


def score_rows(
    dataset: Dataset, wanted: np.ndarray, metrics: Sequence[Metric], judge: str | None, settings: Settings
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return each metric's value for the wanted rows, with NaN elsewhere; and why any could not be measured.

    The sources are dealt into two folds, and each is scored by a judge that learnt from the other. A labelled text
    has no rewrite, so its accuracy is the judge's probability of its own label.
    """
    scores = pd.DataFrame(np.nan, dataset.rows.index, [metric.name for metric in metrics])
    folds = np.array([zlib.crc32(text.encode()) % 2 for text in dataset.rows[dataset.text_columns[0]]])
    missing, done, warnings = {}, 0, set()
    for language in dataset.languages[wanted].unique():
        in_language = (dataset.languages == language).to_numpy()
        for fold in np.unique(folds[wanted & in_language]):
            dealt = Dataset(
                dataset.info, dataset.rows.assign(split=np.where(folds == fold, "test", "train"))
            ).part(in_language)
            positions = np.flatnonzero(in_language & (folds == fold))
            waiting = np.flatnonzero(wanted[positions])
            for start in range(0, len(waiting), ROWS_AT_ONCE):
                chunk = waiting[start : start + ROWS_AT_ONCE]
                progress.report("Scoring the rows", done, int(wanted.sum()))
                left_out = tuple(np.setdiff1d(np.arange(len(positions)), chunk).tolist())
                rows = Rows(dealt, left_out=left_out, settings=settings, judge=judge, uses_references=False)
                system = System("the dataset", rows.chosen[dataset.text_columns[-1]].tolist())
                for metric in metrics:
                    if reason := metric.missing(rows, system):
                        missing[metric.name] = reason
                        continue
                    with progress.watched_by(lambda _: None):
                        values = metric.by_row(metric.measure(rows, system))
                    is_turned = metric.name == "accuracy" and not dataset.paired
                    scores.loc[positions[chunk], metric.name] = 1 - values if is_turned else values
                    if Need.JUDGE in metric.needs and judging.accuracy(rows).is_weak:
                        warnings.add(judging.accuracy(rows).warning())
                done += len(chunk)
    for warning in sorted(warnings)[:1]:
        log.warning(warning)
    return scores, missing
