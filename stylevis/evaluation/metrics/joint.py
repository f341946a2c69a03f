"""The joint score of Krishna et al. (2020). A system must do all three things in the same row."""

import numpy as np

from stylevis.evaluation.metric import MeanMetric, Need
from stylevis.evaluation.metrics.fluency import Fluency
from stylevis.evaluation.metrics.meaning import MeaningKept
from stylevis.evaluation.metrics.style_gain import StyleGain
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

_PARTS = (StyleGain(), MeaningKept(), Fluency())


class Joint(MeanMetric):
    name = "joint"
    title = "joint"
    summary = "The joint score is the mean over outputs of style gain × meaning kept × fluency."
    needs = (Need.JUDGE,)
    is_overall = True
    rank = 23

    @property
    def phrase(self) -> str:
        return "the joint score"

    def values(self, rows: Rows, system: System) -> np.ndarray:
        return np.asarray(np.prod([part.by_row(part.measure(rows, system)) for part in _PARTS], axis=0))

    def signature(self, rows: Rows) -> str:
        return "|".join(part.full_signature(rows) for part in _PARTS)
