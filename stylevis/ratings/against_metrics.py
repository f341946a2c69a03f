"""Which metric agrees with a study's raters."""

import pandas as pd

from stylevis import ratings
from stylevis.datasets import library
from stylevis.errors import StyleVisError
from stylevis.evaluation import correlation, output_table
from stylevis.evaluation.correlation import Correlations
from stylevis.evaluation.metrics import named
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.identify import identify
from stylevis.ratings import GROUP_SIZE, Item, Study
from stylevis.ratings.agreement import Results
from stylevis.runtime import results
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


def _answers(study: Study) -> pd.DataFrame:
    """Return the answers on the outputs that a whole group has rated. True is always the better answer."""
    answers = Results.of(study).answers
    answers = answers[answers["counts"] & (answers["kind"] == "output")]
    answers = answers[answers.groupby(["group", "item"])["rater"].transform("size") == GROUP_SIZE]
    answers = answers.sort_values(["item", "group", "rater"])
    return answers.assign(
        style=answers["style"] == answers["meant_as"],
        altered=~answers["altered"],
        place=answers.groupby("item").cumcount(),
    )


def _rows(study: Study, items: list[Item]) -> Rows:
    sources = [item.source or item.text for item in items]
    targets = [study.styles[item.side] for item in items]
    language = judge = entanglement = None
    if study.dataset and library.exists(study.dataset):
        language = library.info(study.dataset).language
        entanglement = consensus(tags.tags(study.dataset)).get("meaning_entanglement")
        if all(item.source for item in items):  # the judge is checked on the sources
            judge = study.dataset
    references = pd.DataFrame({"reference": sources})
    dataset = output_table.as_dataset(
        f"the study {study.name}", sources, references, targets, study.styles, language or identify(sources)
    )
    return Rows(dataset, judge=judge, settings={"entanglement": entanglement})


def has_enough_ratings(study: Study) -> bool:
    return bool(_answers(study)["item"].nunique() >= FEWEST_OUTPUTS)


def correlations(name: str) -> dict[str, Correlations]:
    """Return each metric's correlation with the answers to each of a study's questions."""
    study = ratings.get(name)
    if not has_enough_ratings(study):
        raise StyleVisError(
            f"A correlation needs {FEWEST_OUTPUTS} outputs that a whole group has rated. Wait for more."
        )
    answers, every_item = _answers(study), ratings.items(study)
    items = [every_item[number] for number in answers["item"].unique()]
    rows = _rows(study, items)
    metrics = named(correlation.USUAL if all(item.source for item in items) else _WITHOUT_SOURCES)

    def correlate(facet: str) -> Correlations:
        votes = answers.pivot(index="item", columns="place", values=facet).to_numpy(float)
        return correlation.correlate(rows, System("rated", [item.text for item in items]), votes, metrics)

    judge = library.info(rows.judge).fingerprint if rows.judge else None
    key = results.key(rows.fingerprint, answers.to_csv(), rows.settings, judge)
    return results.cached(
        dict[str, Correlations], key, lambda: {facet: correlate(facet) for facet in QUESTIONS}
    )
