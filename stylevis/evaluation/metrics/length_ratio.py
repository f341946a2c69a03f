"""Whether a system writes more or less than it is given."""

import numpy as np

from stylevis.evaluation.metric import Metric
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.surface import detokenize
from stylevis.language.tokens import words


class LengthRatio(Metric):
    name = "length_ratio"
    title = "length ratio"
    summary = "The length ratio is the outputs' words over the sources'."
    higher_is_better = None
    decimals = 2
    rank = 61

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        pairs = zip(system.outputs, rows.inputs, strict=True)
        return np.array([[len(words(detokenize(text))) for text in pair] for pair in pairs])

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        return np.asarray(sums[:, 0] / np.where(sums[:, 1], sums[:, 1], np.nan))
