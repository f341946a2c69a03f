"""The PGST paper's contingency table, with its trade-off and its t-test."""

from dataclasses import dataclass

import numpy as np

from stylevis.evaluation.bootstrap import Estimate


def trade_off(fooled: int, helped: int, size: int) -> float:
    """Return the trade-off of Equation 3."""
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
        """Build the table from a classifier's probabilities of the source label."""
        from scipy import stats

        was, now = before > 0.5, after > 0.5
        t = p = None
        if np.ptp(before - after) > 1e-6:
            t, p = map(float, stats.ttest_rel(before, after))
        return cls(
            right_right=int((was & now).sum()),
            right_wrong=int((was & ~now).sum()),
            wrong_right=int((~was & now).sum()),
            wrong_wrong=int((~was & ~now).sum()),
            t=t,
            p=p,
        )

    @property
    def size(self) -> int:
        return self.right_right + self.right_wrong + self.wrong_right + self.wrong_wrong

    @property
    def trade_off(self) -> Estimate:
        """Return the trade-off, with a normal 95% interval for the mean of each text's +1, 0 or -1."""
        value = trade_off(self.right_wrong, self.wrong_right, self.size)
        variance = (self.right_wrong + self.wrong_right) / self.size - (value / 100) ** 2
        margin = 196 * float(np.sqrt(variance / self.size))
        return Estimate(value, value - margin, value + margin)

    @property
    def accuracies(self) -> dict[str, float | None]:
        """Return the accuracy on the paper's sets: all texts (a), those it had right (r), and those it had wrong
        (w).
        """
        right, wrong = self.right_right + self.right_wrong, self.wrong_right + self.wrong_wrong
        return {
            "D_a": right / self.size,
            "T_a": (self.right_right + self.wrong_right) / self.size,
            "T_r": self.right_right / right if right else None,
            "T_w": self.wrong_right / wrong if wrong else None,
        }

    def to_dict(self) -> dict[str, object]:
        return vars(self) | self.accuracies | {"trade_off": vars(self.trade_off)}
