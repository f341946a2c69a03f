"""Systems side by side on one set of rows: each score with its interval, and its tests against the best and copying."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from stylevis.errors import counted, listed
from stylevis.evaluation import bootstrap, headline, normalisation, scoring, significance, track_record
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.contingency import Contingency
from stylevis.evaluation.judging import JudgeAccuracy
from stylevis.evaluation.metric import MeanMetric, Metric, Need
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoring import Scored
from stylevis.runtime.results import METHOD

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
    ranking: list[str]  # the best first; empty if the metric only describes, or yields to its normalised form

    def is_best(self, name: str) -> bool:
        return name in self.ranking and self.scores[name].value == self.scores[self.ranking[0]].value

    def is_near_best(self, name: str) -> bool:
        """Say whether a system is behind the best, but not significantly."""
        return name in self.ranking and not self.is_best(name) and not self.differs_from_best(name)

    def differs_from_best(self, name: str) -> bool:
        p = self.scores[name].p_best
        return p is not None and p < significance.LEVEL

    def is_ahead(self, name: str, other: str) -> bool:
        lead = self.scores[name].value - self.scores[other].value
        return lead > 0 if self.metric.higher_is_better else lead < 0


@dataclass(frozen=True, eq=False)
class Scoreboard:
    rows: Rows
    systems: list[Scored]
    baselines: list[Scored]  # copying first
    metrics: list[Metric]
    judge: JudgeAccuracy | None = None
    missing: dict[str, str] = field(default_factory=dict)  # why, by metric
    # For each system that is typed unlike the references: whether in case, tokenisation or typography.
    mismatches: dict[str, list[str]] = field(default_factory=dict)
    # For a macro average: the column, and the board of each of its values. Their rows make up these, in order.
    per: str = ""
    slices: dict[str, "Scoreboard"] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        rows: Rows,
        systems: list[Scored],
        baselines: list[Scored],
        metrics: Sequence[Metric],
        judge: JudgeAccuracy | None,
        missing: dict[str, str],
    ) -> "Scoreboard":
        """Add the normalised form of each metric that a system's case or tokenisation would distort."""
        mismatches = _mismatches(rows, systems)
        kinds = {kind for found in mismatches.values() for kind in found}
        forms = {metric.normalises: metric for metric in METRICS.values() if metric.normalises}
        added = {
            each.name: forms[each.name] for each in metrics if each.name in forms and kinds - {*each.ignores}
        }

        def completed(scored: Scored) -> Scored:
            wanted = [form for name, form in added.items() if name in scored.statistics]
            return scored.with_scores_of(scoring.score(rows, scored.system, wanted))

        taken = {each.name for each in systems}
        baselines = [
            each.renamed(each.name + _BASELINE) if each.name in taken else each for each in baselines
        ]
        shown = {each.name: each for metric in metrics for each in (metric, added.get(metric.name, metric))}
        return cls(
            rows,
            list(map(completed, systems)),
            list(map(completed, baselines)),
            list(shown.values()),
            judge,
            missing,
            mismatches if added else {},
        )

    @property
    def copy(self) -> str:
        return self.baselines[0].name

    @property
    def baseline_names(self) -> set[str]:
        return {each.name for board in (self, *self.slices.values()) for each in board.baselines}

    @cached_property
    def pooled(self) -> "Scoreboard":
        """Return the board on which every row counts equally, where this one is a macro average."""
        return replace(self, per="", slices={}) if self.slices else self

    @property
    def every(self) -> list[Scored]:
        return [*self.baselines, *self.systems]

    @cached_property
    def _normalised(self) -> dict[str, str]:
        """For each standard metric that gives way to its normalised form, return the name of that form."""
        if self.rows.as_is or not self.mismatches:
            return {}
        return {metric.normalises: metric.name for metric in self.metrics if metric.normalises}

    @cached_property
    def columns(self) -> dict[str, Column]:
        columns = {metric.name: self._column(metric) for metric in self.metrics}
        for name, column in columns.items():
            if name in self._normalised:
                tested = columns[self._normalised[name]].scores
                scores = {
                    system: replace(tested[system], value=score.value, low=score.low, high=score.high)
                    for system, score in column.scores.items()
                }
                columns[name] = Column(column.metric, scores, [])
            elif column.metric.part_of in self._normalised:
                columns[name] = replace(column, ranking=[])
        return {name: column for name, column in columns.items() if column.scores}

    @cached_property
    def _headline(self) -> headline.Headline | None:
        ranking = [
            name for name, column in self.columns.items() if column.ranking or name in self._normalised
        ]
        return headline.choose(
            self.rows, {name: self.columns[name].metric for name in ranking}, self.judge, self.missing
        )

    @property
    def headline(self) -> Column | None:
        """Return the column that the verdict goes by."""
        if self._headline is None:
            return None
        return self.columns[self._normalised.get(self._headline.metric, self._headline.metric)]

    @property
    def headline_reason(self) -> str:
        if not (self.headline and self._headline):
            return ""
        return f"The verdict goes by {self.headline.metric.phrase}, since {self._headline.reason}."

    @property
    def rests_on_weak_judge(self) -> bool:
        judge = self.headline and self.judge_of(self.headline.metric)
        return bool(judge and judge.is_weak)

    @property
    def track_record(self) -> str:
        """Say how well the verdict's metric has followed people on the nearest task and language."""
        if not (self.headline and self._headline) or self._is_outdated(self.headline.metric):
            return ""
        return track_record.sentence(self._headline.metric, self.rows)

    @property
    def dissent(self) -> list[Column]:
        """Return the overall metrics by which another system is significantly ahead of the verdict's leader.

        A metric has no say if copying wins by it, or if its judge is weak.
        """
        if self.headline is None:
            return []
        leader = self.headline.ranking[0]
        return [
            column
            for column in self.columns.values()
            if leader in column.ranking and self._has_a_say(column) and column.differs_from_best(leader)
        ]

    def _has_a_say(self, column: Column) -> bool:
        metric, judge = column.metric, self.judge_of(column.metric)
        if not metric.is_overall or metric.part_of or (metric.normalises and self.rows.as_is):
            return False
        beats_copying = self.copy not in column.scores or column.is_ahead(column.ranking[0], self.copy)
        return beats_copying and not (judge and judge.is_weak)

    @property
    def winner(self) -> str | None:
        """Return the system that is ahead of copying and significantly ahead of the rest, unless that is disputed."""
        column = self.headline
        if column is None or len(column.ranking) < 2 or self.rests_on_weak_judge or self.dissent:
            return None
        best, *others = column.ranking
        is_ahead_of_copying = self.copy not in column.scores or column.is_ahead(best, self.copy)
        return best if is_ahead_of_copying and all(map(column.differs_from_best, others)) else None

    @property
    def warnings(self) -> list[str]:
        """Return what a reader must know of how the outputs were scored."""
        if self.slices:
            return self._warnings_of_slices()
        found = []
        for scored in self.systems:
            if cleaned := scored.system.cleaned:
                removed = listed(f"{what} from {counted(count, 'output')}" for what, count in cleaned.items())
                found.append(f"Removed from {scored.name} before scoring: {removed}.")
            if blank := int(scored.system.blank.sum()):
                found.append(f"{scored.name} has {counted(blank, 'blank output')}, scored as empty text.")
            for name, count in self._unscored(scored).items():
                found.append(
                    f"{name} gave no score for {counted(count, 'output')} of {scored.name}. Its mean skips them."
                )
        ranked_by = "standard" if self.rows.as_is else "normalised"
        for name, kinds in self.mismatches.items():
            found.append(
                f"{name} differs from the references in {' and '.join(kinds)}, so every system has normalised "
                f"scores too. The marks and the tests go by the {ranked_by} ones."
            )
        if any(map(self._is_outdated, self.metrics)):
            found.append(
                "These scores were taken by an earlier StyleVis, whose methods differ. Evaluate again."
            )
        if self.judge and self.judge.is_weak:
            found.append(self.judge.warning())
        return found

    @cached_property
    def directions(self) -> dict[str, dict[str, dict[str, Estimate]]]:
        """Return the scores by direction, metric and system."""
        found: dict[str, dict[str, dict[str, Estimate]]] = {}
        for direction, mask in () if self.slices else self.rows.directions.items():
            found[direction] = {}
            for name, column in self.columns.items():
                if mask.all():
                    estimates = {
                        key: Estimate(score.value, score.low, score.high)
                        for key, score in column.scores.items()
                    }
                else:
                    estimates = self._estimates(column.metric, mask)
                found[direction][name] = estimates
        return found

    @property
    def trials(self) -> int:
        return significance.trials(len(self.every))

    @property
    def signature(self) -> str:
        """Return the whole table's signature. A system's own names its outputs too."""
        parts = scoring.joined([each.signature(self.rows) for each in self.every]).split("|")
        shared = [part for part in parts if not part.startswith("outputs:")]
        return "|".join([*shared, f"bs:{bootstrap.RESAMPLES}", f"ar:{self.trials}"])

    def _warnings_of_slices(self) -> list[str]:
        found = [f"{value}: {warning}" for value, board in self.slices.items() for warning in board.warnings]
        names = dict.fromkeys(each.name for board in self.slices.values() for each in board.systems)
        if partial_systems := [name for name in names if all(name != each.name for each in self.systems)]:
            found.append(f"Not in every slice, and so not in the average: {listed(partial_systems)}.")
        return found

    def _is_outdated(self, metric: Metric) -> bool:
        """Say whether the metric's kept scores were taken by an earlier method."""
        taken = (each.settings[metric.name] for each in self.systems if metric.name in each.settings)
        return any(f"method:{METHOD}" not in settings.split("|") for settings in taken)

    def _unscored(self, scored: Scored) -> dict[str, int]:
        """Count the outputs that a metric failed on, such as a rater's unreadable replies or a column's blanks."""
        counts = {
            metric.name: int(np.isnan(metric.by_row(scored.statistics[metric.name])).sum())
            for metric in self.metrics
            if isinstance(metric, MeanMetric) and not metric.part_of and metric.name in scored.statistics
        }
        return {name: count for name, count in counts.items() if count}

    def judge_of(self, metric: Metric) -> JudgeAccuracy | None:
        return self.judge if Need.JUDGE in metric.needs else None

    def _statistics(self, metric: Metric) -> dict[str, np.ndarray]:
        """Return each system's statistics. For a macro average, each slice has columns of its own."""
        tables = {
            each.name: each.statistics[metric.name] for each in self.every if metric.name in each.statistics
        }
        if not self.slices:
            return tables
        from scipy.linalg import block_diag

        ends = np.cumsum([len(board.rows.inputs) for board in self.slices.values()])
        return {name: block_diag(*np.split(table, ends[:-1])) for name, table in tables.items()}

    def _aggregate(self, metric: Metric, sums: np.ndarray) -> np.ndarray:
        by_slice = np.hsplit(sums, len(self.slices) or 1)
        return np.asarray(np.mean([metric.aggregate(each) for each in by_slice], axis=0))

    def _estimates(self, metric: Metric, mask: np.ndarray) -> dict[str, Estimate]:
        """Return the score on the masked rows, with its interval, for each system that has one."""
        statistics = self._statistics(metric)
        sources = [self.rows.inputs[at] for at in np.flatnonzero(mask)]
        sums = bootstrap.resampled_sums([table[mask] for table in statistics.values()], sources)
        draws = dict(zip(statistics, map(partial(self._aggregate, metric), sums), strict=True))
        return {name: Estimate.of(values) for name, values in draws.items() if np.isfinite(values[0])}

    def _column(self, metric: Metric) -> Column:
        estimates = self._estimates(metric, np.ones(len(self.rows.inputs), bool))
        ranking = []
        if metric.higher_is_better is not None:
            ranking = [each.name for each in self.systems if each.name in estimates]
            ranking.sort(key=lambda name: estimates[name].value, reverse=metric.higher_is_better)
        statistics = {name: table for name, table in self._statistics(metric).items() if name in estimates}
        test = significance.Randomisation(
            statistics, self.rows.inputs, partial(self._aggregate, metric), self.trials
        )
        figures = {name: asdict(estimate) for name, estimate in estimates.items()}
        # Each family holds every other system and every baseline.
        for key, against in (("p_best", next(iter(ranking), None)), ("p_copy", self.copy)):
            if against in estimates:
                raw = test.p_values(against)
                for name, corrected in significance.holm(raw).items():
                    figures[name] |= {key: corrected, f"{key}_raw": raw[name]}
        return Column(metric, {name: Score(**fields) for name, fields in figures.items()}, ranking)

    def to_dict(self) -> dict[str, Any]:
        judge = self.judge
        return {
            "dataset": self.rows.dataset.name,
            "rows": str(self.rows),
            "left_out": len(self.rows.left_out),
            "headline": self.headline.metric.name if self.headline else None,
            "headline_reason": self.headline_reason,
            "track_record": self.track_record,
            "winner": self.winner,
            "dissent": {column.metric.name: column.ranking[0] for column in self.dissent},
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
            "cleaned": scored.system.cleaned,
            "unscored": self._unscored(scored),
            "scores": {
                key: documented(key, each.scores[name])
                for key, each in self.columns.items()
                if name in each.scores
            },
            "directions": {
                direction: {
                    key: documented(key, scores[name]) for key, scores in by_metric.items() if name in scores
                }
                for direction, by_metric in self.directions.items()
            },
            "contingency": self._contingency(scored),
        }

    def _contingency(self, scored: Scored) -> dict[str, Any]:
        """Return the PGST paper's table, by the judge and by the system's own classifier."""
        tables: dict[str, Any] = {"judge": None, "classifier": None}
        before_and_after = [each.statistics.get("accuracy") for each in (self.baselines[0], scored)]
        in_source_style = [
            1 - METRICS["accuracy"].by_row(each) for each in before_and_after if each is not None
        ]
        if len(in_source_style) == 2:
            tables["judge"] = Contingency.of(*in_source_style).to_dict()
        if probabilities := scored.system.classifier_probabilities:
            tables["classifier"] = Contingency.of(*map(np.array, probabilities)).to_dict()
        return tables


def _mismatches(rows: Rows, systems: Sequence[Scored]) -> dict[str, list[str]]:
    if not rows.references:
        return {}
    expected = normalisation.conventions([text for texts in rows.references for text in texts])
    spellings = [
        normalisation.spellings([source, *references])
        for source, references in zip(rows.inputs, rows.references, strict=True)
    ]
    found = {}
    for scored in systems:
        kinds = normalisation.differences(normalisation.conventions(scored.system.outputs), expected)
        if normalisation.is_recased(scored.system.outputs, spellings):
            kinds.add("case")
        if rows.settings.get("lowercase"):
            kinds.discard("case")
        if kinds:
            found[scored.name] = sorted(kinds)
    return found
