"""The joint score of Krishna et al. (2020). A system must do all three things in the same row."""

import numpy as np

from stylevis.evaluation.metric import MeanMetric, Metric, Need
from stylevis.evaluation.metrics.accuracy import Accuracy
from stylevis.evaluation.metrics.fluency import Fluency
from stylevis.evaluation.metrics.meaning_kept import MeaningKept
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System


class Joint(MeanMetric):
    name = "joint"
    title = "joint"
    summary = (
        "The joint score is the mean over outputs of the judge's probability of the target style × meaning kept "
        "× fluency, which counts only in English."
    )
    needs = (Need.JUDGE,)
    rank = 23

    @property
    def phrase(self) -> str:
        return "the joint score"

    def values(self, rows: Rows, system: System) -> np.ndarray:
        return np.asarray(np.prod([part.by_row(part.measure(rows, system)) for part in _parts(rows)], axis=0))

    def signature(self, rows: Rows) -> str:
        return "|".join(part.signature(rows) for part in _parts(rows))


def _parts(rows: Rows) -> list[Metric]:
    parts = [Accuracy(), MeaningKept()]
    return [*parts, Fluency()] if rows.language == "en" else parts
