"""How well each metric follows people's ratings of the same outputs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stylevis.evaluation import bootstrap, judging, scoring, verdict
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.judging import JudgeAccuracy
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

USUAL = ("meaning_kept", "entailment", "meaning", "chrf", "word_overlap", "fluency", "accuracy", "joint")
FEWEST_SYSTEMS = 3


@dataclass(frozen=True)
class Correlation:
    """Spearman's, with a 95% interval. It is None where the metric or the ratings never vary."""

    metric: str
    spearman: float | None = None
    low: float | None = None
    high: float | None = None
    systems_spearman: float | None = None  # of the systems' means


@dataclass(frozen=True)
class Correlations:
    rows: int
    correlations: list[Correlation]
    raters: Estimate | None  # each against the mean of the others, on average: the ceiling
    has_systems: bool
    signature: str
    judge: JudgeAccuracy | None = None
    missing: dict[str, str] = field(default_factory=dict)

    @property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(map(asdict, self.correlations), columns=list(Correlation.__annotations__))
        table = table.set_index("metric").astype(float).sort_values("spearman", ascending=False)
        if self.raters:
            table.loc["raters (the ceiling)"] = [self.raters.value, self.raters.low, self.raters.high, np.nan]
        return table if self.has_systems else table.drop(columns="systems_spearman")

    @property
    def verdict(self) -> str:
        known = [each for each in self.correlations if each.spearman is not None]
        if not known:
            return (
                "No correlation can be measured: the ratings, or the scores, are the same for every output."
            )
        best = max(known, key=lambda each: each.spearman or 0)
        said = (
            f"On {self.rows:,} rated outputs, {best.metric} follows the ratings best (Spearman {best.spearman:.2f}, "
            f"{best.low:.2f} to {best.high:.2f})"
        )
        if (best.low or 0) <= 0:
            said += ", which is not significant"
        if self.raters:
            said += f"; the raters agree with one another at {self.raters.value:.2f}"
        return f"{said}."

    @property
    def notes(self) -> list[str]:
        notes = [
            "Intervals are 95%, by the bootstrap over sources. A metric where lower is better is turned round."
        ]
        if self.judge:
            notes.append(str(self.judge))
        if self.judge and self.judge.is_weak:
            notes.append(self.judge.warning())
        return [*notes, *verdict.missing_notes(self.missing)]

    def to_dict(self) -> dict[str, Any]:
        by_systems = {each.metric: each.systems_spearman for each in self.correlations}
        return {
            "rows": self.rows,
            "correlations": list(map(asdict, self.correlations)),
            "systems_spearman": by_systems if self.has_systems else None,
            "raters": asdict(self.raters) if self.raters else None,
            "judge": {"name": self.judge.name, "accuracy": self.judge.accuracy} if self.judge else None,
            "missing": self.missing,
            "signature": self.signature,
        }


def correlate(
    rows: Rows,
    outputs: list[str],
    ratings: np.ndarray,
    metrics: Sequence[Metric],
    systems: Sequence[str] | None = None,
) -> Correlations:
    """`ratings` has a column for each rater, and NaN where one gave none."""
    system = System("rated", outputs)
    scored, human = scoring.score(rows, system, metrics), np.nanmean(ratings, axis=1)
    found = []
    for name, statistics in scored.statistics.items():
        metric = METRICS[name]
        wanted = -human if metric.higher_is_better is False else human
        estimate = _estimate(_draws(metric.by_row(statistics), wanted, rows.inputs))
        by_systems = _between_systems(metric, statistics, wanted, systems) if systems is not None else None
        if estimate:
            found.append(Correlation(name, estimate.value, estimate.low, estimate.high, by_systems))
        else:
            found.append(Correlation(name))
    is_judged = any(Need.JUDGE in METRICS[name].needs for name in scored.statistics)
    return Correlations(
        rows=len(outputs),
        correlations=found,
        raters=_agreement(ratings, rows.inputs),
        has_systems=systems is not None,
        signature=scored.signature(rows),
        judge=judging.accuracy(rows) if is_judged else None,
        missing={metric.name: reason for metric in metrics if (reason := metric.missing(rows, system))},
    )


def _ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the ranks in each resample, given how often it draws each row. Ties share their mean rank."""
    order = np.argsort(values)
    _, starts, level = np.unique(values[order], return_index=True, return_inverse=True)
    tied = np.add.reduceat(weights[:, order], starts, axis=1)
    return np.asarray((tied.cumsum(axis=1) - tied / 2)[:, level][:, np.argsort(order)])


def _spearman(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the correlation over the rows where both have a value."""
    known = np.isfinite(first) & np.isfinite(second)
    if not known.any():
        return np.full(len(weights), np.nan)
    weights = weights[:, known]
    middle = weights.sum(axis=1, keepdims=True) / 2
    x, y = _ranks(first[known], weights) - middle, _ranks(second[known], weights) - middle
    with np.errstate(invalid="ignore"):
        return np.asarray(
            (weights * x * y).sum(axis=1)
            / np.sqrt((weights * x**2).sum(axis=1) * (weights * y**2).sum(axis=1))
        )


def _draws(first: np.ndarray, second: np.ndarray, sources: Sequence[str]) -> np.ndarray:
    every = [np.ones((1, len(sources))), *bootstrap.weights(sources)]
    return np.concatenate([_spearman(first, second, weights) for weights in every])


def _estimate(draws: np.ndarray) -> Estimate | None:
    return Estimate.of(draws) if np.isfinite(draws[0]) else None


def _agreement(ratings: np.ndarray, sources: Sequence[str]) -> Estimate | None:
    if np.median(np.isfinite(ratings).sum(axis=1)) < 2:  # a few outputs that were rated twice say little
        return None
    table = pd.DataFrame(ratings)
    each = [
        _draws(table[rater].to_numpy(), table.drop(columns=rater).mean(axis=1).to_numpy(), sources)
        for rater in table
    ]
    draws = np.ma.masked_invalid(each)
    return _estimate(np.ma.filled(np.ma.average(draws, axis=0, weights=table.count().to_numpy()), np.nan))


def _between_systems(
    metric: Metric, statistics: np.ndarray, human: np.ndarray, systems: Sequence[str]
) -> float | None:
    names = np.array(systems, object)
    figures = metric.aggregate(pd.DataFrame(statistics).groupby(names).sum().to_numpy())
    if len(figures) < FEWEST_SYSTEMS:
        return None
    [value] = _spearman(
        figures, pd.Series(human).groupby(names).mean().to_numpy(), np.ones((1, len(figures)))
    )
    return float(value) if np.isfinite(value) else None
