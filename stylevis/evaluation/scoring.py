"""One system's statistics by each metric."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from stylevis.evaluation.metric import Metric
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.runtime.results import METHOD, Signature


@dataclass(frozen=True, eq=False)
class Scored:
    """By metric. One that was not asked for, or could not be measured, is absent."""

    system: System
    statistics: dict[str, np.ndarray] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)  # statistics are comparable only where these agree

    @property
    def name(self) -> str:
        return self.system.name

    def renamed(self, name: str) -> "Scored":
        return replace(self, system=replace(self.system, name=name))

    def at(self, positions: list[int]) -> "Scored":
        statistics = {name: table[positions] for name, table in self.statistics.items()}
        return Scored(self.system.at(positions), statistics, self.settings)

    def with_scores_of(self, other: "Scored") -> "Scored":
        """Add the metrics of another scoring of the same outputs, which replace any of their names."""
        return Scored(other.system, self.statistics | other.statistics, self.settings | other.settings)

    def signature(self, rows: Rows) -> str:
        common = [
            # Each metric's settings name the method that it was taken by, which for a kept score may be older.
            str(Signature.of(rows.dataset.info)).replace(f"|method:{METHOD}", ""),
            f"split:{rows.split}",
            f"rows:{len(rows.inputs)}-{rows.digest}",
        ]
        return joined(
            [*common, f"outputs:{self.system.digest}", self.system.signature, *self.settings.values()]
        )


def joined(signatures: Sequence[str]) -> str:
    """Join signatures, with each setting once."""
    return "|".join(dict.fromkeys(setting for each in signatures for setting in each.split("|") if setting))


def score(rows: Rows, system: System, metrics: Sequence[Metric]) -> Scored:
    able = [metric for metric in metrics if not metric.missing(rows, system)]
    return Scored(
        system,
        {metric.name: metric.measure(rows, system) for metric in able},
        {metric.name: joined([f"method:{METHOD}", metric.full_signature(rows)]) for metric in able},
    )
