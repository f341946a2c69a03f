"""Which metric agrees with a study's raters."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from stylevis import files, ratings
from stylevis.datasets import library
from stylevis.errors import StyleVisError
from stylevis.evaluation import correlation, rated
from stylevis.evaluation.correlation import Correlations
from stylevis.evaluation.metrics import named
from stylevis.evaluation.rows import Rows
from stylevis.progress import Progress
from stylevis.ratings import GROUP_SIZE, Item
from stylevis.ratings.agreement import Results
from stylevis.runtime import results
from stylevis.runtime.computation import CachedComputation
from stylevis.runtime.results import Signature
from stylevis.taxonomy import tags
from stylevis.taxonomy.consensus import consensus

FEWEST_OUTPUTS = 5
QUESTIONS = {
    "meaningful": "Makes sense",
    "fluent": "Is fluent",
    "style": "Is in the style meant",
    "altered": "Seems unaltered",
}
_WITHOUT_SOURCES = ("perplexity",)


@dataclass(frozen=True)
class RoomAndMetrics:
    by_facet: dict[str, Correlations]


@dataclass(frozen=True)
class StudyCorrelating(CachedComputation[RoomAndMetrics]):
    name: str

    result = RoomAndMetrics

    @property
    def title(self) -> str:
        return f"Holding the metrics against the ratings of {self.name}"

    @cached_property
    def answers(self) -> pd.DataFrame:
        """Return the answers on the outputs that a whole group has rated. True is always the better answer."""
        answers = Results.of(ratings.get(self.name)).answers
        answers = answers[answers["counts"] & (answers["kind"] == "output")]
        answers = answers[answers.groupby(["group", "item"])["rater"].transform("size") == GROUP_SIZE]
        answers = answers.sort_values(["item", "group", "rater"])
        return answers.assign(
            style=answers["style"] == answers["meant_as"],
            altered=~answers["altered"],
            place=answers.groupby("item").cumcount(),
        )

    @property
    def has_enough(self) -> bool:
        return bool(self.answers["item"].nunique() >= FEWEST_OUTPUTS)

    @property
    def signature(self) -> Signature:
        return Signature(files.digest(self.answers.to_csv()))

    @cached_property
    def _rows_and_items(self) -> tuple[Rows, list[Item]]:
        study = ratings.get(self.name)
        every = ratings.items(study)
        items = [every[number] for number in self.answers["item"].unique()]
        sources = [item.source or item.text for item in items]
        targets = [study.styles[item.side] for item in items]
        language = judge = entanglement = None
        if study.dataset and library.exists(study.dataset):
            language = library.info(study.dataset).language
            entanglement = consensus(tags.tags(study.dataset)).get("meaning_entanglement")
            if all(item.source for item in items):  # the judge is checked on the sources
                judge = study.dataset
        dataset = rated.as_dataset(
            f"the study {study.name}", sources, sources, targets, study.styles, language
        )
        return Rows(dataset, judge=judge, settings={"entanglement": entanglement}), items

    @property
    def variant(self) -> str:
        if not self.has_enough:
            return ""
        rows, _ = self._rows_and_items
        return results.variant(
            rows.settings["entanglement"], library.info(rows.judge).fingerprint if rows.judge else None
        )

    def compute(self, progress: Progress) -> RoomAndMetrics:
        if not self.has_enough:
            raise StyleVisError(
                f"A correlation needs {FEWEST_OUTPUTS} outputs that a whole group has rated. Wait for more."
            )
        rows, items = self._rows_and_items
        metrics = named(correlation.USUAL if all(item.source for item in items) else _WITHOUT_SOURCES)
        outputs, by_facet = [item.text for item in items], {}
        for facet in QUESTIONS:
            votes = self.answers.pivot(index="item", columns="place", values=facet).to_numpy(float)
            by_facet[facet] = correlation.correlate(rows, outputs, votes, metrics, progress=progress)
        return RoomAndMetrics(by_facet)
