"""Intervals by the paired bootstrap over rows. Every metric and every system gets the same resamples."""

from dataclasses import dataclass

import numpy as np

from stylevis.version import SEED

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: np.ndarray) -> "Estimate":
        """From the figure on the whole set, followed by the figure on each resample."""
        low, high = np.nanpercentile(draws[1:], [2.5, 97.5])
        return cls(float(draws[0]), float(low), float(high))

    def __format__(self, pattern: str) -> str:
        return f"{self.value:{pattern}} ({self.low:{pattern}} to {self.high:{pattern}})"


def resampled_sums(statistics: np.ndarray) -> np.ndarray:
    """From a row of statistics for each text: their sums over the whole set, and then over each resample."""
    size, generator = len(statistics), np.random.default_rng(SEED)
    chances = np.full(size, 1 / size)
    resamples = [generator.multinomial(size, chances) @ statistics for _ in range(RESAMPLES)]
    return np.array([statistics.sum(axis=0), *resamples])
