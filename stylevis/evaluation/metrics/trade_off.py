"""The PGST paper's equation 3: the texts that a classifier now gets wrong, less those that it now gets right."""

import numpy as np
from numpy.typing import ArrayLike

from stylevis.evaluation import judging
from stylevis.evaluation.metric import MeanMetric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System


def _fooled_less_helped(before: ArrayLike, after: ArrayLike) -> np.ndarray:
    return 100 * (np.greater(before, 0.5).astype(int) - np.greater(after, 0.5))


class JudgeTradeOff(MeanMetric):
    name = "judge_trade_off"
    title = "judge trade-off"
    summary = (
        "The judge trade-off is the texts in 100 that it now gets wrong, less those that it now gets right."
    )
    decimals = 1
    needs = (Need.JUDGE,)
    rank = 50

    def values(self, rows: Rows, system: System) -> np.ndarray:
        before = judging.source_probabilities(rows, rows.inputs)
        return _fooled_less_helped(before, judging.source_probabilities(rows, system.outputs))

    def signature(self, rows: Rows) -> str:
        return judging.signature(rows)


class OwnTradeOff(MeanMetric):
    name = "trade_off"
    title = "trade-off"
    summary = "The trade-off is by a system's own classifier, as in the PGST paper."
    decimals = 1
    needs = (Need.OWN_CLASSIFIER,)
    rank = 51

    def values(self, rows: Rows, system: System) -> np.ndarray:
        assert system.classifier_probabilities
        return _fooled_less_helped(*system.classifier_probabilities)
