"""A study's rankings as a scoreboard, so that they get the table, the verdict and the exports of automatic scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from stylevis import files
from stylevis.datasets import library
from stylevis.errors import StyleVisError, counted
from stylevis.evaluation import headline, judging, output_table, scoring, significance, verdict
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.metric import MeanMetric, Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Column, Scoreboard
from stylevis.evaluation.scoring import Scored
from stylevis.evaluation.systems import System
from stylevis.language.identify import identify
from stylevis.ratings import Item, Study
from stylevis.ratings.comparison import Comparison
from stylevis.taxonomy import tags
from stylevis.taxonomy.consensus import consensus


class Rated(MeanMetric):
    """A study's question, as a column of the table."""

    decimals = 2
    is_overall = True

    def __init__(self, key: str) -> None:
        self.name, self.title = f"human_{key}", f"human {key.replace('_', ' ')}"

    def values(self, rows: Rows, system: System) -> list[float]:
        return system.columns[self.name]


@dataclass(frozen=True, eq=False)
class RatedRows(Rows):
    described: str = ""

    def __str__(self) -> str:
        return self.described


def rows_of(
    study: Study, items: Sequence[Item], outputs: Sequence[tuple[str, int]], described: str = ""
) -> RatedRows:
    """Return rows for metrics, from each output's source and target style. A source stands in for its references."""
    known: dict[str | None, list[str]] = {}
    for item in (each for each in items if each.kind == "reference"):
        known.setdefault(item.source, []).append(item.text)
    sources = [source for source, _ in outputs]
    references = pd.DataFrame([known.get(source, [source]) for source in sources])
    language = judge = entanglement = None
    if study.dataset and library.exists(study.dataset):
        language = library.info(study.dataset).language
        entanglement = consensus(tags.tags(study.dataset)).get("meaning_entanglement")
        if all(item.source for item in items if item.is_output):  # the judge is checked on the sources
            judge = study.dataset
    targets = [study.styles[side] for _, side in outputs]
    dataset = output_table.as_dataset(
        f"the study {study.name}", sources, references, targets, study.styles, language or identify(sources)
    )
    return RatedRows(dataset, judge=judge, settings={"entanglement": entanglement}, described=described)


@dataclass(frozen=True, eq=False)
class RatedBoard(Scoreboard):
    """The raters' columns come first and decide the verdict. Any metrics stand beside them."""

    comparison: Comparison = field(kw_only=True)

    @classmethod
    def of_study(cls, comparison: Comparison, metrics: Sequence[Metric] = ()) -> "RatedBoard":
        """Make the board. The metrics score the sources on which every system was rated."""
        outputs = comparison.design.by_output(comparison.counted).drop_duplicates(
            ["source", "side", "system"]
        )
        texts = outputs.pivot(index=["source", "side"], columns="system", values="text")
        if metrics and (texts := texts.dropna()).empty:
            raise StyleVisError(
                "No source has been rated for every system, so --metrics cannot compare them."
            )
        rows = rows_of(
            comparison.study, comparison.items, list(texts.index), counted(comparison.size, "rating")
        )
        missing = {}
        if not any(item.kind == "reference" for item in comparison.items):
            missing = {each.name: Need.REFERENCES.value for each in metrics if Need.REFERENCES in each.needs}
        systems = [System(str(name), texts[name].fillna("").tolist()) for name in texts]
        missing |= {each.name: why for each in metrics if (why := each.missing(rows, systems[0]))}
        able = [metric for metric in metrics if metric.name not in missing]
        judge = judging.accuracy(rows) if any(Need.JUDGE in metric.needs for metric in able) else None
        scored = [scoring.score(rows, system, able) for system in systems]
        return cls(rows, scored, [], able, judge, missing, comparison=comparison)

    @property
    def copy(self) -> str:
        return ""  # copying is a system like any other here, if it was rated

    @cached_property
    def columns(self) -> dict[str, Column]:
        rated = [
            Column(Rated(key), ranking.scores, list(ranking.scores))
            for key, ranking in self.comparison.rankings.items()
        ]
        return {column.metric.name: column for column in [*rated, *map(self._column, self.metrics)]}

    @cached_property
    def _headline(self) -> headline.Headline:
        return headline.Headline(next(iter(self.columns)), "it is the study's first question")

    def _has_a_say(self, column: Column) -> bool:
        return isinstance(column.metric, Rated)

    @property
    def track_record(self) -> str:
        return ""

    @cached_property
    def directions(self) -> dict[str, dict[str, dict[str, Estimate]]]:
        return {}

    @property
    def warnings(self) -> list[str]:
        summaries = [ranking.summary for ranking in self.comparison.rankings.values()]
        return [*summaries, *self.comparison.warnings, *super().warnings]

    @property
    def signature(self) -> str:
        answers = self.comparison.counted[["item", "question", "value"]].to_csv(index=False)
        of_study = (
            f"design:{self.comparison.study.design}|ratings:{files.digest(answers, 8)}|ci:rater-and-source"
        )
        return f"{super().signature}|{of_study}"

    def _contingency(self, scored: Scored) -> dict[str, Any]:
        return {}


@verdict.caption.register
def _caption(board: RatedBoard, best_mark: str = "Bold") -> str:
    comparison = board.comparison
    raters, sources = (comparison.counted[column].nunique() for column in ("rater", "source"))
    sentences = [
        f"{board.rows} of {counted(sources, 'source')} by {counted(raters, 'rater')}, in {board.rows.dataset.name}.",
        f"Each human figure is {comparison.design.measure}.",
        *(
            f"{Rated(key).title.capitalize()}: “{each.question.text}”"
            for key, each in comparison.rankings.items()
        ),
        "An arrow points the better way, and ± gives half of a 95% interval that allows for raters and for sources.",
        f"{best_mark} marks the highest-ranked system, and † one that is not significantly worse (two-sided t-test "
        f"with the same standard errors, Holm's correction, p ≥ {significance.LEVEL}).",
    ]
    if board.metrics:
        sentences += [
            f"The metrics are of the {counted(len(board.rows.inputs), 'source')} on which every system was rated, with "
            "bootstrap intervals and approximate randomisation.",
            *dict.fromkeys(metric.summary for metric in board.metrics),
            str(board.judge or ""),
        ]
    return " ".join(filter(None, sentences))
