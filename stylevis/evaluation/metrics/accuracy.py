"""The share of outputs in the target style."""

import numpy as np

from stylevis.evaluation import judging
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System


class Accuracy(Metric):
    name = "accuracy"
    title = "accuracy"
    summary = "Accuracy is the share of outputs that the judge puts in the target style."
    needs = (Need.JUDGE,)
    rank = 19

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        in_target = 1 - judging.source_probabilities(rows, system.outputs)
        return np.column_stack([in_target >= 0.5, in_target, np.ones(len(in_target))])

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        return np.asarray(sums[:, 0] / sums[:, 2])

    def by_row(self, statistics: np.ndarray) -> np.ndarray:
        """Return the judge's probability, which says more than its verdict."""
        return statistics[:, 1]

    def signature(self, rows: Rows) -> str:
        return judging.signature(rows)
