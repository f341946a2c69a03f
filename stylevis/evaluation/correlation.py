"""How well each metric follows people's ratings of the same outputs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stylevis.errors import counted
from stylevis.evaluation import bootstrap, judging, scoring, significance, verdict
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.judging import JudgeAccuracy
from stylevis.evaluation.metric import MeanMetric, Metric, Need
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

USUAL = (
    "meaning_kept",
    "entailment",
    "meaning",
    "chrf",
    "word_overlap",
    "fluency",
    "accuracy",
    "style_gain",
    "joint",
)
FEWEST_OUTPUTS, FEWEST_SYSTEMS = 3, 3


@dataclass(frozen=True)
class Correlation:
    """Spearman's, with a 95% interval. It is None where the metric or the ratings never vary."""

    metric: str
    spearman: float | None = None
    low: float | None = None
    high: float | None = None
    systems_spearman: float | None = None  # of the systems' means
    p_best: float | None = None  # for its difference from the best metric, corrected by Holm's method


@dataclass(frozen=True)
class Comparison:
    """A user's metric against the best of StyleVis's that were measured, by a paired bootstrap over sources."""

    metric: str
    against: str
    difference: Estimate
    p: float

    def __str__(self) -> str:
        how = "better" if self.difference.value > 0 else "worse"
        if self.p >= significance.LEVEL:
            relation = f"does not differ significantly from {self.against}"
        else:
            relation = f"follows them significantly {how} than {self.against}"
        return f"{self.metric} {relation}: by {self.difference:+.2f}, p = {self.p:.3f}."


@dataclass(frozen=True)
class Correlations:
    rows: int
    correlations: list[Correlation]
    raters: Estimate | None  # each against the mean of the others, on average: the ceiling
    has_systems: bool
    signature: str
    comparisons: list[Comparison] = field(default_factory=list)
    unscored: dict[str, int] = field(default_factory=dict)  # the outputs that a metric failed on
    judge: JudgeAccuracy | None = None
    missing: dict[str, str] = field(default_factory=dict)

    @property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(map(asdict, self.correlations), columns=list(Correlation.__annotations__))
        table = table.set_index("metric").astype(float).sort_values("spearman", ascending=False)
        if self.raters:
            table.loc["raters (the ceiling)"] = [
                self.raters.value,
                self.raters.low,
                self.raters.high,
                np.nan,
                np.nan,
            ]
        return table if self.has_systems else table.drop(columns="systems_spearman")

    @property
    def verdict(self) -> str:
        known = [each for each in self.correlations if each.spearman is not None]
        if not known:
            return (
                "No correlation can be measured: the ratings, or the scores, are the same for every output."
            )
        best = max(known, key=lambda each: each.spearman or 0)
        sentence = (
            f"On {self.rows:,} rated outputs, {best.metric} follows the ratings best (Spearman {best.spearman:.2f}, "
            f"{best.low:.2f} to {best.high:.2f})"
        )
        if (best.low or 0) <= 0:
            sentence += ", which is not significant"
        if self.raters:
            sentence += f"; the raters agree with one another at {self.raters.value:.2f}"
        return " ".join([f"{sentence}.", *map(str, self.comparisons)])

    @property
    def notes(self) -> list[str]:
        notes = [
            "Intervals are 95%, by the bootstrap over sources. A metric where lower is better is turned round."
        ]
        notes += [
            f"{name} gave no score for {counted(count, 'output')}." for name, count in self.unscored.items()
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
            "comparisons": list(map(asdict, self.comparisons)),
            "unscored": self.unscored,
            "raters": asdict(self.raters) if self.raters else None,
            "judge": {"name": self.judge.name, "accuracy": self.judge.accuracy} if self.judge else None,
            "missing": self.missing,
            "signature": self.signature,
        }


def correlate(
    rows: Rows,
    system: System,
    ratings: np.ndarray,
    metrics: Sequence[Metric],
    systems: Sequence[str] | None = None,
) -> Correlations:
    """Correlate metrics with `ratings`, which has a column for each rater, and NaN where one gave none."""
    scored, human = scoring.score(rows, system, metrics), np.nanmean(ratings, axis=1)
    measured = [metric for metric in metrics if metric.name in scored.statistics]
    draws, by_systems, unscored = {}, {}, {}
    for metric in measured:
        statistics = scored.statistics[metric.name]
        values, wanted = metric.by_row(statistics), -human if metric.higher_is_better is False else human
        if np.isfinite((drawn := _draws(values, wanted, rows.inputs))[0]):
            draws[metric.name] = drawn
        if systems is not None:
            by_systems[metric.name] = _between_systems(metric, statistics, wanted, systems)
        if isinstance(metric, MeanMetric) and not metric.part_of and np.isnan(values).any():
            unscored[metric.name] = int(np.isnan(values).sum())
    ranking = sorted(draws, key=lambda name: -draws[name][0])
    p_best = significance.holm({name: _p_value(draws[name] - draws[ranking[0]]) for name in ranking[1:]})
    found = {name: Correlation(name) for name in scored.statistics}
    for name, drawn in draws.items():
        rho = Estimate.of(drawn)
        found[name] = Correlation(name, rho.value, rho.low, rho.high, by_systems.get(name), p_best.get(name))
    return Correlations(
        rows=len(system.outputs),
        correlations=list(found.values()),
        raters=_agreement(ratings, rows.inputs),
        has_systems=systems is not None,
        signature=scored.signature(rows),
        comparisons=_comparisons(draws, ranking),
        unscored=unscored,
        judge=judging.accuracy(rows) if any(Need.JUDGE in metric.needs for metric in measured) else None,
        missing={metric.name: reason for metric in metrics if (reason := metric.missing(rows, system))},
    )


def _comparisons(draws: dict[str, np.ndarray], ranking: list[str]) -> list[Comparison]:
    ours = next((name for name in ranking if name in METRICS), None)
    if ours is None:
        return []
    differences = {name: draws[name] - draws[ours] for name in ranking if name not in METRICS}
    p_values = significance.holm({name: _p_value(difference) for name, difference in differences.items()})
    return [Comparison(name, ours, Estimate.of(each), p_values[name]) for name, each in differences.items()]


def _p_value(differences: np.ndarray) -> float:
    """Return a two-sided p-value, from a difference on the whole set followed by the same on each resample."""
    resampled = differences[1:][np.isfinite(differences[1:])]
    extreme = np.abs(resampled - differences[0]) >= abs(differences[0]) - 1e-12
    return float((extreme.sum() + 1) / (len(resampled) + 1))


def one_row_for_each_output(texts: pd.DataFrame, ratings: pd.DataFrame) -> tuple[pd.Series, np.ndarray]:
    """Number the distinct outputs. Where several rows rate one, set their ratings side by side, as further raters'."""
    groups = texts.groupby(list(texts), sort=False, dropna=False)
    output, turn = groups.ngroup(), groups.cumcount()
    by_rater = np.full((output.max() + 1, turn.max() + 1, ratings.shape[1]), np.nan)
    by_rater[output, turn] = ratings
    return output, by_rater.reshape(len(by_rater), -1)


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
