"""What a design is: its questions, the items that it makes of systems' outputs, and its estimate."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import SystemRandom

import pandas as pd

from stylevis.errors import StyleVisError
from stylevis.language.tokens import words
from stylevis.ratings import Item, Question, Stage, Study
from stylevis.ratings.statistics import Fit

CHANCE = SystemRandom()  # not seeded, or one study would give away the next
_CHECKS = 5


class Design(ABC):
    name: str
    summary: str  # for the host who chooses one
    instructions: str  # for a rater who is about to start
    stages: tuple[Stage, ...] = ("rating",)
    fewest_systems = 1
    added_systems: tuple[str, ...] = ()  # those that the participants supply

    @abstractmethod
    def items(self, study: Study, outputs: Sequence[Item]) -> list[Item]:
        """Return the items of a new study, from every system's output for every source."""

    def prompts(self, sides: dict[str, int]) -> list[Item]:
        """Return the items that need no output, from each source's target style."""
        return []


class Comparing(Design):
    """A design that ranks systems. Its items are dealt one at a time, to any number of raters."""

    stages: tuple[Stage, ...] = ("rating", "revealed")
    sources = 20  # unless the host says otherwise
    usual_questions: tuple[Question, ...]
    measure: str  # what a system's figure is

    @abstractmethod
    def fit(self, answers: pd.DataFrame) -> Fit:
        """Estimate each system's figure from the answers to one question."""

    @abstractmethod
    def fails(self, check: Item, question: Question, value: float) -> bool:
        """Say whether an answer on a planted check shows that the rater was not reading."""

    @abstractmethod
    def by_output(self, answers: pd.DataFrame) -> pd.DataFrame:
        """Return what each answer says of one output, as `source`, `side`, `system`, `text` and `value`."""

    def tables(self, answers: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Return any further tables of the answers to one question, by name."""
        return {}

    def questions(self, asked: Sequence[str]) -> tuple[Question, ...]:
        """Return the host's questions, each given as a usual one's key, as KEY=TEXT or as its text."""
        usual = {question.key: question for question in self.usual_questions}
        found: dict[str, Question] = {}
        for each in map(str.strip, asked):
            named = re.fullmatch(r"(\w+)=(.+)", each)
            key, text = named.groups() if named else ("_".join(re.findall(r"\w+", each.casefold())), each)
            if not key or key in found:
                raise StyleVisError(
                    f"The question {each!r} is blank or is asked twice. Give each question once."
                )
            found[key] = usual.get(each, Question(key, text, self.usual_questions[0].choices))
        return tuple(found.values()) or self.usual_questions


def shuffled(items: Sequence[Item]) -> list[Item]:
    return CHANCE.sample(items, len(items))


def unrelated(study: Study, outputs: Sequence[Item]) -> Iterator[tuple[Item, str]]:
    """Yield a few outputs, each with the output for another source that has the fewest words of its own source."""
    if not any(question.is_checked for question in study.questions):
        return
    candidates = [each for each in shuffled(outputs) if each.text.strip()][:200]
    for output in list({each.source: each for each in candidates}.values())[:_CHECKS]:
        own = set(words(str(output.source).casefold()))
        shared = {
            each.text: len(own.intersection(words(each.text.casefold())))
            for each in candidates
            if each.source != output.source and each.text != output.text
        }
        if shared:
            yield replace(output, kind="check"), min(shared, key=shared.__getitem__)
