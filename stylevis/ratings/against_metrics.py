"""Which metric agrees with a study's raters."""

from collections.abc import Sequence

import pandas as pd

from stylevis import ratings
from stylevis.datasets import library
from stylevis.errors import StyleVisError
from stylevis.evaluation import correlation
from stylevis.evaluation.correlation import Correlations
from stylevis.evaluation.metrics import named
from stylevis.evaluation.systems import System
from stylevis.ratings import Study
from stylevis.ratings.agreement import Results
from stylevis.ratings.board import rows_of
from stylevis.ratings.comparison import Comparison
from stylevis.ratings.teams import GROUP_SIZE
from stylevis.runtime import results

FEWEST_OUTPUTS = 5
QUESTIONS = {
    "meaningful": "Makes sense",
    "fluent": "Is fluent",
    "style": "Is in the style meant",
    "altered": "Seems unaltered",
}
_WITHOUT_SOURCES = ("perplexity",)
_OUTPUT = ["source", "side", "system", "text"]


def _answers(study: Study) -> pd.DataFrame:
    """Return the answers on the outputs that a whole group has rated. True is always the better answer."""
    answers = Results.of(study).answers
    answers = answers[answers["counts"] & (answers["kind"] == "output")]
    answers = answers[answers.groupby(["group", "item"])["rater"].transform("size") == GROUP_SIZE]
    answers = answers.sort_values(["item", "group", "rater"])
    return answers.assign(
        style=answers["style"] == answers["meant_as"],
        altered=~answers["altered"],
    )


def _by_output(study: Study) -> dict[str, pd.DataFrame]:
    """Return for each question what every answer says of one output."""
    if study.design != "pgst":
        found = Comparison.of(study)
        return {key: found.design.by_output(ranking.answers) for key, ranking in found.rankings.items()}
    answers, items = _answers(study), ratings.items(study)
    rated = [items[number] for number in answers["item"]]
    answers = answers.assign(
        source=[item.source or item.text for item in rated], side=[item.side for item in rated], system=""
    )
    return {facet: answers.assign(value=answers[facet].astype(float)) for facet in QUESTIONS}


def _is_enough(answers: pd.DataFrame) -> bool:
    return len(answers.drop_duplicates(_OUTPUT)) >= FEWEST_OUTPUTS


def has_enough_ratings(study: Study) -> bool:
    return any(map(_is_enough, _by_output(study).values()))


def title(study: Study, key: str) -> str:
    return next((each.text for each in study.questions if each.key == key), None) or QUESTIONS[key]


def correlations(name: str, metric_names: Sequence[str] = ()) -> dict[str, Correlations]:
    """Return each metric's correlation with the answers to each of a study's questions."""
    study = ratings.get(name)
    by_question = {key: answers for key, answers in _by_output(study).items() if _is_enough(answers)}
    if not by_question:
        raise StyleVisError(
            f"A correlation needs {FEWEST_OUTPUTS} rated outputs, in a pgst study by a whole team. Wait for more."
        )
    items = ratings.items(study)
    has_sources = all(item.source for item in items if item.is_output)
    metrics = named(metric_names or (correlation.USUAL if has_sources else _WITHOUT_SOURCES))

    def correlate(answers: pd.DataFrame) -> Correlations:
        _, votes = correlation.one_row_for_each_output(answers[_OUTPUT], answers[["value"]])
        outputs = answers.drop_duplicates(_OUTPUT)
        rows = rows_of(study, items, list(zip(outputs["source"], outputs["side"], strict=True)))
        systems = outputs["system"].tolist() if len(study.systems) > 1 else None
        return correlation.correlate(rows, System("rated", outputs["text"].tolist()), votes, metrics, systems)

    first = next(iter(by_question.values()))
    rows = rows_of(study, items, list(zip(first["source"], first["side"], strict=True)))
    judge = library.info(rows.judge).fingerprint if rows.judge else None
    rated = [answers[[*_OUTPUT, "value"]].to_csv() for answers in by_question.values()]
    key = results.key(rows.fingerprint, list(by_question), rated, list(metric_names), rows.settings, judge)
    return results.cached(
        dict[str, Correlations],
        key,
        lambda: {key: correlate(answers) for key, answers in by_question.items()},
    )
