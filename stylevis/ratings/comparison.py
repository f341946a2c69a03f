"""The results of a study that compares systems: each question's ranking, and how each rater did."""

import math
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Any

import pandas as pd

from stylevis import database, ratings
from stylevis.evaluation import significance, verdict
from stylevis.evaluation.scoreboard import Score
from stylevis.ratings import Answer, Item, Question, Study, designs, rewrites
from stylevis.ratings.statistics import Fit, alpha

UNNAMED = "unnamed rater: "  # begins the name that stands in where a table names no rater


@dataclass(frozen=True, eq=False)
class Ranking:
    """The systems by one question."""

    question: Question
    answers: pd.DataFrame
    fit: Fit

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Return each system's score, the best first, with its test against the best."""
        best, *others = self.fit.ranking
        raw = {name: self.fit.p_value(name, best) for name in others}
        corrected = significance.holm(raw)
        return {
            name: Score(
                **asdict(self.fit.estimate(name)), p_best=corrected.get(name), p_best_raw=raw.get(name)
            )
            for name in self.fit.ranking
        }

    @property
    def alpha(self) -> float | None:
        return alpha(self.answers["item"], self.answers["value"])

    @cached_property
    def closest(self) -> dict[str, Any] | None:
        """Return the neighbours in the ranking that are hardest to tell apart, and the ratings that would settle it."""
        p_values = {pair: self.fit.p_value(*pair) for pair in pairwise(self.fit.ranking)}
        if not p_values:
            return None
        pair = max(p_values, key=p_values.__getitem__)
        more = 0 if p_values[pair] < significance.LEVEL else self.fit.more_answers(*pair)
        return {"systems": pair, "p": p_values[pair], "more_ratings": more}

    @property
    def summary(self) -> str:
        """Say how well the raters agree, and what would settle the closest pair."""
        agreement = self.alpha
        sentence = f"On {self.question.key}, Krippendorff's alpha is "
        sentence += (
            "not defined: it needs varied answers, and several on one item."
            if agreement is None
            else f"{agreement:.2f}."
        )
        if not self.closest:
            return sentence
        sentence += f" The closest pair, {' and '.join(self.closest['systems'])},"
        if (more := self.closest["more_ratings"]) is None:
            return f"{sentence} cannot be told apart so far."
        if not more:
            return f"{sentence} differs significantly ({verdict.p_in_words(self.closest['p'])}, uncorrected)."
        return f"{sentence} would take roughly {more:,} more ratings to settle, with more raters and sources alike."


@dataclass(frozen=True, eq=False)
class Comparison:
    study: Study
    items: list[Item]
    answers: pd.DataFrame  # every rating with its item, less those of rewrites that are not approved
    excluded: set[str]

    @classmethod
    def of(cls, study: Study) -> "Comparison":
        with database.transaction() as connection:
            items, answers = ratings.read_items(connection, study), ratings.read_answers(connection, study)
            shown = {None, *(each.id for each in rewrites.read(connection, study) if each.is_approved)}
            excluded = ratings.excluded(connection, study)
        rows = [
            (*answer, *vars(item).values())
            for answer in answers
            if (item := items[answer.item]).kind != "prompt" and item.rewrite in shown
        ]
        table = pd.DataFrame(rows, columns=[*Answer._fields, *(each.name for each in fields(Item))])
        counts = (table["kind"] == "rated") & ~table["rater"].isin(excluded)
        return cls(study, items, table.astype({"value": float}).assign(counts=counts), excluded)

    @property
    def design(self) -> designs.Comparing:
        return designs.comparing(self.study.design)

    @cached_property
    def counted(self) -> pd.DataFrame:
        return self.answers[self.answers["counts"]]

    @property
    def size(self) -> int:
        """Return the number of ratings that count. One rating answers every question on an item."""
        return len(self.counted.drop_duplicates(["rater", "item"]))

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        """Return a ranking for each question that has answers."""
        return {
            question.key: Ranking(question, answers, self.design.fit(answers))
            for question in self.study.questions
            if len(answers := self.counted[self.counted["question"] == question.key])
        }

    @cached_property
    def raters(self) -> pd.DataFrame:
        """Return how many items each named rater answered, and how many of their planted checks they failed."""
        checked = {question.key: question for question in self.study.questions if question.is_checked}
        answers = self.answers[~self.answers["rater"].astype(str).str.startswith(UNNAMED)]
        checks = answers[(answers["kind"] == "check") & answers["question"].isin(checked)]
        failed = [
            each.rater
            for each in checks.itertuples()
            if self.design.fails(self.items[each.item], checked[each.question], each.value)
        ]
        rows = [
            (rater, rated, int((checks["rater"] == rater).sum()), failed.count(rater), rater in self.excluded)
            for rater, rated in answers.groupby("rater", sort=False)["item"].nunique().items()
        ]
        table = pd.DataFrame(rows, columns=["rater", "rated", "checks", "failed", "left_out"])
        return table.sort_values("failed", ascending=False, kind="stable")

    @property
    def warnings(self) -> list[str]:
        """Return what a reader must know of these ratings. It names no rater, since it goes into exports."""
        found = [ranking.fit.note for ranking in self.rankings.values()]
        raters = self.counted["rater"].unique()
        if any(rater.startswith(UNNAMED) for rater in raters):
            found.append("Some ratings name no rater, so the intervals cannot allow for who gave them.")
        elif len(raters) == 1:
            found.append("There is one rater, so the intervals hold for that person alone.")
        if any(math.isnan(score.low) for each in self.rankings.values() for score in each.scores.values()):
            found.append("A system has no interval until it has been rated on two sources.")
        if failing := sum((self.raters["failed"] > 0) & ~self.raters["left_out"].astype(bool)):
            found.append(f"Raters who failed a planted check and still count: {failing}.")
        if self.excluded:
            found.append(f"Raters whom the host left out: {len(self.excluded)}.")
        if self.design.by_output(self.counted).groupby("system")["source"].agg(frozenset).nunique() > 1:
            found.append("The systems have not all been rated on the same sources.")
        return list(dict.fromkeys(filter(None, found)))

    def exported(self, names: bool = False) -> pd.DataFrame:
        """Return every rating, with its rater by number unless `names`."""
        columns = ["rater", "source", "system", "text", "other_system", "other_text", "question", "value"]
        table = self.answers[[*columns, "kind", "counts", "time"]]
        if table["other_text"].isna().all():
            table = table.drop(columns=["other_system", "other_text"])
        table = table.rename(columns={"text": "output", "other_text": "other_output"})
        return (
            table
            if names
            else table.assign(rater=table["rater"].map(ratings.pseudonyms(table["rater"], "rater")))
        )

    def questions(self) -> dict[str, dict[str, Any]]:
        """Return the results as `--json` prints them."""
        found: dict[str, dict[str, Any]] = {
            question.key: {"text": question.text, "alpha": None, "systems": []}
            for question in self.study.questions
        }
        for key, ranking in self.rankings.items():
            systems = [
                {
                    "name": name,
                    "value": score.value,
                    "low": score.low,
                    "high": score.high,
                    "p_best": score.p_best,
                }
                for name, score in ranking.scores.items()
            ]
            found[key] |= {"alpha": ranking.alpha, "systems": systems, "closest": ranking.closest}
            found[key] |= self.design.tables(ranking.answers)
        return found
