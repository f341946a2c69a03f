"""A paired, two-sided test between systems: approximate randomisation (Riezler and Maxwell 2005).

Each trial swaps two systems' outputs for a random half of the sources. If the systems are equal, a swap changes
nothing in distribution, so the test holds its level for any metric and any number of rows.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from stylevis.version import SEED

LEVEL = 0.05
_CELLS_AT_ONCE = 4_000_000
_ROUNDING = 1e-9


def trials(systems: int) -> int:
    """Return enough trials for the smallest p-value to stay near 0.01 once it is corrected for that many systems."""
    return 1000 * (systems // 15 + 1)


class Randomisation:
    """The same seeded swaps, applied to each system's statistics by row."""

    def __init__(
        self,
        statistics: Mapping[str, np.ndarray],
        sources: Sequence[str],
        aggregate: Callable[[np.ndarray], np.ndarray],
        count: int,
    ) -> None:
        groups, distinct = pd.factorize(np.array(sources, object))
        generator, step = np.random.default_rng(SEED), max(1, _CELLS_AT_ONCE // len(sources))
        # The first trial swaps nothing, and so gives the observed difference.
        swapped = {name: [np.zeros((1, table.shape[1]))] for name, table in statistics.items()}
        for start in range(0, count, step):
            coins = generator.integers(2, size=(min(step, count - start), len(distinct)), dtype=bool)
            swaps = coins[:, groups].astype(float)
            for name, table in statistics.items():
                swapped[name].append(swaps @ table)
        self._swapped = {name: np.vstack(sums) for name, sums in swapped.items()}
        self._totals = {name: table.sum(axis=0) for name, table in statistics.items()}
        self._aggregate = aggregate

    def p_values(self, against: str) -> dict[str, float]:
        """Return the uncorrected p-value of each other system's difference from that one."""
        found = {}
        for name in (name for name in self._totals if name != against):
            moved = self._swapped[name] - self._swapped[against]
            first = self._aggregate(self._totals[against] + moved)
            second = self._aggregate(self._totals[name] - moved)
            gaps = np.abs(first - second)
            found[name] = float(np.mean(gaps >= gaps[0] - _ROUNDING))
        return found


def holm(p_values: dict[str, float]) -> dict[str, float]:
    """Correct a family of p-values for their number, by Holm's method."""
    corrected, highest = {}, 0.0
    for place, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - place) * p_values[name])
        corrected[name] = min(highest, 1.0)
    return corrected
