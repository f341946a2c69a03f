"""How far an output has moved from its source toward the target style."""

import numpy as np
import pandas as pd

from stylevis.evaluation import judging
from stylevis.evaluation.metric import MeanMetric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

LEAST_GOAL = 0.25  # a reference that barely moves the judge would otherwise give any output full marks


class StyleGain(MeanMetric):
    name = "style_gain"
    title = "style gain"
    summary = (
        "Style gain is how far the judge's probability has moved from the source's: 0 for a copy, and 1 for as far "
        "as the references go, or with none for certainty."
    )
    needs = (Need.JUDGE,)
    rank = 20

    def values(self, rows: Rows, system: System) -> np.ndarray:
        before = _softened(judging.source_probabilities(rows, rows.inputs))
        gain = 1 - _softened(judging.source_probabilities(rows, system.outputs)) / before
        owners, references = rows.rewrites
        values = np.sqrt(
            gain.clip(0)
        )  # with no reference to say how far is enough, the first steps count most
        if references:
            after = _softened(judging.source_probabilities(rows, references, rows.sides[owners]))
            goal = pd.Series(1 - after / before[owners]).clip(0).groupby(owners).mean().clip(LEAST_GOAL)
            values[goal.index] = (gain[goal.index] / goal).clip(0, 1)
        return np.asarray(values)

    def signature(self, rows: Rows) -> str:
        return judging.signature(rows)


def _softened(probabilities: np.ndarray) -> np.ndarray:
    """Halve the log-odds, since a judge is far surer of outputs than it has reason to be."""
    roots = np.sqrt(probabilities.clip(1e-9))
    return np.asarray(roots / (roots + np.sqrt(1 - probabilities)))
