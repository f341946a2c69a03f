"""The rater sees a source and one output, and answers each question from 1 to 5."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stylevis.ratings import Item, Question, Study
from stylevis.ratings.designs.base import Comparing, shuffled, unrelated
from stylevis.ratings.statistics import Fit

_ONE_TO_FIVE = tuple((value, str(value)) for value in range(1, 6))


class Scale(Comparing):
    name = "scale"
    summary = "Raters score one output at a time, from 1 to 5."
    instructions = (
        "You will see a text and a rewrite. Answer each question from 1 (not at all) to 5 (completely)."
    )
    measure = "the mean over a system's outputs of their mean rating"
    usual_questions = (
        Question("style", "Is it in the target style?", _ONE_TO_FIVE),
        Question("meaning", "Does it keep the meaning?", _ONE_TO_FIVE, is_checked=True),
        Question("fluency", "Is it fluent?", _ONE_TO_FIVE),
    )

    def items(self, study: Study, outputs: Sequence[Item]) -> list[Item]:
        checks = [replace(check, text=text, system="") for check, text in unrelated(study, outputs)]
        return shuffled([*outputs, *checks])

    def fails(self, check: Item, question: Question, value: float) -> bool:
        return value > (question.choices[0][0] + question.choices[-1][0]) / 2

    def by_output(self, answers: pd.DataFrame) -> pd.DataFrame:
        return answers

    def fit(self, answers: pd.DataFrame) -> Fit:
        system, names = pd.factorize(answers["system"])
        item, values = pd.factorize(answers["item"])[0], answers["value"].to_numpy(float)
        weights = 1 / np.bincount(item)[item]
        weights /= np.bincount(system, weights)[system]
        means = np.bincount(system, weights * values)
        belongs = np.eye(len(names))[system]
        influence = belongs * (weights * (values - means[system]))[:, None]
        return Fit.of(list(names), means, influence, belongs > 0, answers)
