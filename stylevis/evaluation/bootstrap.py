"""Confidence intervals by the bootstrap. Every metric and every system gets the same resamples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis.version import SEED

_WEIGHTS_AT_ONCE = 4_000_000
RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: np.ndarray) -> "Estimate":
        """Make an estimate from the figure on the whole set, followed by the figure on each resample."""
        low, high = np.nanpercentile(draws[1:], [2.5, 97.5])
        return cls(float(draws[0]), float(low), float(high))

    def __format__(self, pattern: str) -> str:
        return f"{self.value:{pattern}} ({self.low:{pattern}} to {self.high:{pattern}})"


def weights(sources: Sequence[str]) -> Iterator[np.ndarray]:
    """Yield how often each row is drawn in each resample, some resamples at a time.

    Rows with one source go together.
    """
    groups, distinct = pd.factorize(np.array(sources, object))
    size, generator = len(distinct), np.random.default_rng(SEED)
    step = max(1, _WEIGHTS_AT_ONCE // len(sources))
    for start in range(0, RESAMPLES, step):
        drawn = generator.integers(size, size=(min(step, RESAMPLES - start), size))
        yield np.array([np.bincount(resample, minlength=size) for resample in drawn], float)[:, groups]


def resampled_sums(statistics: Sequence[np.ndarray], sources: Sequence[str]) -> list[np.ndarray]:
    """For each table of statistics by row, return their sums over the whole set, and then over each resample."""
    sums = [[table.sum(axis=0)] for table in statistics]
    for drawn in weights(sources):
        for collected, table in zip(sums, statistics, strict=True):
            collected.append(drawn @ table)
    return list(map(np.vstack, sums))
