"""Systems side by side on one set of rows: each score with its interval, and its tests against the best and copying."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from stylevis.evaluation import bootstrap, default_metrics, scoring
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.judging import Trust
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoring import Scored

SIGNIFICANT = 0.05
_BASELINE = " (baseline)"


@dataclass(frozen=True)
class Score(Estimate):
    """The p-values are corrected by Holm's method, unless raw. There is none against oneself."""

    p_best: float | None = None
    p_copy: float | None = None
    p_best_raw: float | None = None
    p_copy_raw: float | None = None


@dataclass(frozen=True)
class Column:
    """One metric's scores, by system. The best is never a baseline."""

    metric: Metric
    scores: dict[str, Score]
    ranking: list[str]  # the best first; empty where the metric only describes

    def is_best(self, name: str) -> bool:
        return name in self.ranking and self.scores[name].value == self.scores[self.ranking[0]].value

    def is_near_best(self, name: str) -> bool:
        """Not the best, and not surely worse."""
        return (
            name in self.ranking and not self.is_best(name) and (self.scores[name].p_best or 0) >= SIGNIFICANT
        )

    def is_ahead(self, name: str, other: str) -> bool:
        lead = self.scores[name].value - self.scores[other].value
        return lead > 0 if self.metric.higher_is_better else lead < 0


@dataclass(frozen=True, eq=False)
class Scoreboard:
    rows: Rows
    systems: list[Scored]
    baselines: list[Scored]  # copying first
    metrics: list[Metric]
    judge: Trust | None = None
    missing: dict[str, str] = field(default_factory=dict)  # why, by metric
    warnings: list[str] = field(default_factory=list)

    @property
    def copy(self) -> str:
        return self.baselines[0].name

    @property
    def every(self) -> list[Scored]:
        return [*self.baselines, *self.systems]

    @cached_property
    def columns(self) -> dict[str, Column]:
        found = (self._column(metric) for metric in self.metrics)
        return {column.metric.name: column for column in found if column.scores}

    @cached_property
    def headline(self) -> Column | None:
        metric = default_metrics.headline(
            self.rows, [column.metric for column in self.columns.values() if column.ranking]
        )
        return self.columns[metric.name] if metric else None

    @cached_property
    def directions(self) -> dict[str, dict[str, dict[str, Estimate]]]:
        """By direction, metric and system."""
        found: dict[str, dict[str, dict[str, Estimate]]] = {}
        for direction, mask in self.rows.directions.items():
            found[direction] = {}
            for name, column in self.columns.items():
                if mask.all():
                    estimates = {
                        key: Estimate(own.value, own.low, own.high) for key, own in column.scores.items()
                    }
                else:
                    estimates = {
                        key: Estimate.of(own) for key, own in self._draws(column.metric, mask).items()
                    }
                found[direction][name] = estimates
        return found

    @property
    def signature(self) -> str:
        """Of the whole table. A system's own names its outputs too."""
        parts = scoring.joined([each.signature(self.rows) for each in self.every]).split("|")
        return "|".join(
            [*(part for part in parts if not part.startswith("outputs:")), f"bs:{bootstrap.RESAMPLES}"]
        )

    def judge_of(self, metric: Metric) -> Trust | None:
        return self.judge if Need.JUDGE in metric.needs else None

    def _draws(self, metric: Metric, mask: np.ndarray) -> dict[str, np.ndarray]:
        """For each system that has a figure: that on the rows, and then that on each resample."""
        own = {
            each.name: each.statistics[metric.name][mask]
            for each in self.every
            if metric.name in each.statistics
        }
        sources = [self.rows.inputs[at] for at in np.flatnonzero(mask)]
        every = map(metric.aggregate, bootstrap.resampled_sums(list(own.values()), sources))
        return {name: draws for name, draws in zip(own, every, strict=True) if np.isfinite(draws[0])}

    def _column(self, metric: Metric) -> Column:
        draws = self._draws(metric, np.ones(len(self.rows.inputs), bool))
        ranking = []
        if metric.higher_is_better is not None:
            ranking = [each.name for each in self.systems if each.name in draws]
            ranking.sort(key=lambda name: draws[name][0], reverse=metric.higher_is_better)
        scores = {name: Score(**vars(Estimate.of(own))) for name, own in draws.items()}
        if self.copy in draws:
            for name, (raw, corrected) in self._tests(metric, draws, self.copy, list(draws)).items():
                scores[name] = replace(scores[name], p_copy=corrected, p_copy_raw=raw)
        if ranking:
            for name, (raw, corrected) in self._tests(
                metric, draws, ranking[0], [name for name in draws if name != self.copy]
            ).items():
                scores[name] = replace(scores[name], p_best=corrected, p_best_raw=raw)
        if ranking and self.copy in draws:
            best = scores[ranking[0]]
            scores[self.copy] = replace(scores[self.copy], p_best=best.p_copy, p_best_raw=best.p_copy_raw)
        return Column(metric, scores, ranking)

    def _tests(
        self, metric: Metric, draws: dict[str, np.ndarray], against: str, names: Sequence[str]
    ) -> dict[str, tuple[float, float]]:
        """Each system's raw and corrected p-value."""
        statistics = {each.name: each.statistics[metric.name] for each in self.every if each.name in draws}
        raw = {}
        for name in (name for name in names if name != against):
            differing = np.flatnonzero((statistics[name] != statistics[against]).any(axis=1))
            raw[name] = bootstrap.p_value(
                draws[name], draws[against], len({self.rows.inputs[at] for at in differing})
            )
        corrected = bootstrap.holm(raw)
        return {name: (raw[name], corrected[name]) for name in raw}

    def to_dict(self) -> dict[str, Any]:
        judge = self.judge
        return {
            "dataset": self.rows.dataset.name,
            "rows": str(self.rows),
            "headline": self.headline.metric.name if self.headline else None,
            "systems": list(map(self._entry, self.systems)),
            "baselines": list(map(self._entry, self.baselines)),
            "judge": {"name": judge.name, "accuracy": judge.accuracy, "weak": judge.is_weak}
            if judge
            else None,
            "missing": self.missing,
            "warnings": self.warnings,
            "signature": self.signature,
        }

    def _entry(self, scored: Scored) -> dict[str, Any]:
        name = scored.name

        def documented(metric: str, estimate: Estimate) -> dict[str, Any]:
            judge = self.judge_of(self.columns[metric].metric)
            return asdict(estimate) | ({"judge_accuracy": judge.accuracy} if judge else {})

        return {
            "name": name.removesuffix(_BASELINE) if scored in self.baselines else name,
            "signature": scored.signature(self.rows),
            "scores": {
                key: documented(key, each.scores[name])
                for key, each in self.columns.items()
                if name in each.scores
            },
            "directions": {
                direction: {key: documented(key, own[name]) for key, own in by_metric.items() if name in own}
                for direction, by_metric in self.directions.items()
            },
        }


def told_apart(baselines: Sequence[Scored], systems: Sequence[Scored]) -> list[Scored]:
    """The baselines, with a longer name for any whose own a system has."""
    taken = {each.name for each in systems}
    return [
        replace(each, system=replace(each.system, name=each.name + _BASELINE)) if each.name in taken else each
        for each in baselines
    ]
