"""Intervals and tests that allow for both raters and sources, and Krippendorff's alpha.

Variances are cluster-robust in two ways (Cameron, Gelbach and Miller 2011): the variance by raters, plus that by
sources, less that by their combinations. The degrees of freedom are Satterthwaite's.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.significance import LEVEL

_POWER = 2.8  # the standard errors that a difference must reach to be significant four times in five


@dataclass(frozen=True, eq=False)
class Fit:
    """Each system's figure, with how far each answer moves it."""

    names: list[str]
    values: np.ndarray
    influence: np.ndarray  # a row for each answer, and a column for each system
    concerns: np.ndarray  # of the same shape: whether the answer is about the system
    raters: np.ndarray
    sources: np.ndarray
    least_covariance: np.ndarray | None = None
    note: str = ""

    @classmethod
    def of(
        cls,
        names: list[str],
        values: np.ndarray,
        influence: np.ndarray,
        concerns: np.ndarray,
        answers: pd.DataFrame,
    ) -> "Fit":
        return cls(
            names, values, influence, concerns, *(pd.factorize(answers[by])[0] for by in ("rater", "source"))
        )

    @property
    def ranking(self) -> list[str]:
        return [self.names[at] for at in np.argsort(-self.values, kind="stable")]

    def _contrast(self, name: str, less: str | None = None) -> np.ndarray:
        return np.array([float(each == name) - float(each == less) for each in self.names])

    def _count(self, clusters: np.ndarray, contrast: np.ndarray) -> int:
        """Count the clusters with an answer on the systems of a contrast."""
        return len(np.unique(clusters[self.concerns[:, contrast != 0].any(axis=1)]))

    def _error(self, contrast: np.ndarray) -> tuple[float, float]:
        """Return a standard error and its degrees of freedom. With one source there is none."""
        moves = self.influence @ contrast

        def clustered(clusters: np.ndarray) -> tuple[float, int]:
            freedom = self._count(clusters, contrast) - 1
            squares = float((np.bincount(clusters, moves) ** 2).sum())
            return (squares * (freedom + 1) / freedom if freedom else np.nan), freedom

        by_source, source_freedom = clustered(self.sources)
        by_rater, rater_freedom = clustered(self.raters)
        if not source_freedom:
            return np.nan, np.nan
        variance, freedom = by_source, float(source_freedom)
        if rater_freedom:
            by_both, _ = clustered(pd.factorize(self.raters * (self.sources.max() + 1) + self.sources)[0])
            variance = max(by_rater + by_source - by_both, by_rater, by_source)
            if spread := by_rater**2 / rater_freedom + by_source**2 / source_freedom:
                freedom = max(variance**2 / spread, min(rater_freedom, source_freedom))
        if self.least_covariance is not None:
            variance = max(variance, float(contrast @ self.least_covariance @ contrast))
        return float(np.sqrt(variance)), freedom

    def estimate(self, name: str) -> Estimate:
        from scipy.special import stdtrit

        error, freedom = self._error(self._contrast(name))
        value, margin = (
            float(self.values[self.names.index(name)]),
            float(stdtrit(freedom, 1 - LEVEL / 2) * error),
        )
        return Estimate(value, value - margin, value + margin)

    def p_value(self, name: str, other: str) -> float:
        """Return the two-sided p-value of a difference. It is never below what a sign test over sources can give."""
        from scipy.special import stdtr

        contrast = self._contrast(name, other)
        gap, (error, freedom) = abs(float(self.values @ contrast)), self._error(contrast)
        if np.isnan(error) or gap < 1e-9:
            return 1.0
        p = 2 * float(stdtr(freedom, -gap / error)) if error else 0.0
        return max(p, 0.5 ** (self._count(self.sources, contrast) - 1))

    def more_answers(self, name: str, other: str) -> int | None:
        """Return roughly how many more answers would settle a difference of this size, or None if there is none."""
        contrast = self._contrast(name, other)
        gap, (error, _) = abs(float(self.values @ contrast)), self._error(contrast)
        if gap < 1e-9 or np.isnan(error):
            return None
        factor = max((_POWER * error / gap) ** 2, 1.5)
        return max(1, round(float(f"{len(self.influence) * (factor - 1):.2g}")))


def alpha(items: pd.Series, values: pd.Series) -> float | None:
    """Return Krippendorff's alpha for interval data, or None unless items with several answers show variance."""
    pairable = values[items.duplicated(keep=False)].astype(float)
    if pairable.nunique() < 2:
        return None
    by_item = pairable.groupby(items)
    return float(1 - (by_item.var() * by_item.size()).sum() / len(pairable) / pairable.var())
