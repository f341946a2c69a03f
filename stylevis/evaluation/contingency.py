"""The measures of a transfer: the PGST paper's trade-off, contingency table and t-test, and the G- and H-scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylevis.evaluation.bootstrap import Estimate


def trade_off(fooled: int, helped: int, size: int) -> float:
    """Equation 3."""
    return (fooled - helped) / size * 100


@dataclass(frozen=True)
class Contingency:
    """Whether a classifier gives each text its source label, before the transfer (D) and after it (T)."""

    right_right: int
    right_wrong: int  # f: it was fooled
    wrong_right: int  # h: it was helped
    wrong_wrong: int
    t: float | None  # paired, on its probability of the source label; None where every text moved alike
    p: float | None

    @classmethod
    def of(cls, before: np.ndarray, after: np.ndarray) -> "Contingency":
        """From its probabilities of the source label."""
        from scipy import stats

        was, now = before > 0.5, after > 0.5
        right, fooled, helped, wrong = (
            int(cell.sum()) for cell in (was & now, was & ~now, ~was & now, ~was & ~now)
        )
        t, p = map(float, stats.ttest_rel(before, after)) if np.ptp(before - after) > 1e-6 else (None, None)
        return cls(right, fooled, helped, wrong, t, p)

    @property
    def size(self) -> int:
        return self.right_right + self.right_wrong + self.wrong_right + self.wrong_wrong

    @property
    def trade_off(self) -> Estimate:
        """With a normal 95% interval for the mean of each text's +1, 0 or -1."""
        value = trade_off(self.right_wrong, self.wrong_right, self.size)
        variance = (self.right_wrong + self.wrong_right) / self.size - (value / 100) ** 2
        margin = 196 * float(np.sqrt(variance / self.size))
        return Estimate(value, value - margin, value + margin)

    @property
    def accuracies(self) -> dict[str, float | None]:
        """On the paper's sets: all texts (a), those it had right (r), and those it had wrong (w)."""
        right, wrong = self.right_right + self.right_wrong, self.wrong_right + self.wrong_wrong
        return {
            "D_a": right / self.size,
            "T_a": (self.right_right + self.wrong_right) / self.size,
            "T_r": self.right_right / right if right else None,
            "T_w": self.wrong_right / wrong if wrong else None,
        }

    @property
    def target_share(self) -> float:
        """ACC: the share of outputs classed as the target style."""
        return (self.right_wrong + self.wrong_wrong) / self.size


def g_and_h(perplexity: float, word_overlap: float, accuracy: float, self_bleu: float) -> tuple[float, float]:
    """The geometric and the harmonic mean of 1/PPL and the other three, with BLEU brought into 0..1."""
    parts: Sequence[float] = (1 / perplexity, word_overlap, accuracy, self_bleu / 100)
    if min(parts) == 0:
        return 0.0, 0.0
    return float(np.prod(parts)) ** (1 / len(parts)), len(parts) / sum(1 / part for part in parts)
