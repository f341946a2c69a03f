"""Building the GPT-2 starters. Usage: python -m recipes.starters NAME..."""

import random
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

import stylevis
from recipes import clauses, more_pairs
from recipes.casual import casual
from recipes.more_pairs import formality, plain_sentences, written
from recipes.second_stage import SecondStage
from stylevis import models
from stylevis.datasets.dataset import Dataset
from stylevis.models.gpt2.data import Pair, Task
from stylevis.models.gpt2.trainer import LORA_RATE, Run
from stylevis.models.gpt2.training import Gpt2Training
from stylevis.models.guard import CERTAIN, Guard
from stylevis.models.store import STARTERS
from stylevis.version import SEED

UNCHANGED = 0.08  # more pairs that need no change, as a share of the written ones
SECOND_RATE = LORA_RATE / 2
SECOND_DEV_PAIRS = 100


@dataclass(frozen=True)
class Starter:
    corpus: str
    options: dict[str, Any] = field(default_factory=dict)
    clauses: int = 0  # more pairs, cut from the rows that its budget leaves out

    def dataset(self) -> Dataset:
        if self.corpus == "everyday-formality":
            return formality()
        if self.corpus != "bible":
            stylevis.fetch(self.corpus)
        return stylevis.load(self.corpus)

    def extra_clauses(self) -> list[Pair]:
        if not self.clauses:
            return []
        pairs, budget = Task(self.dataset()).train(), self.options["pairs"]
        return clauses.most_informative(pairs[budget:], pairs[:budget], self.clauses)


RECIPES = {
    "informal-to-formal": Starter("everyday-formality", {"rank": 16}),
    "archaic-to-modern": Starter("bible", {"pairs": 4_000, "rank": 32}, clauses=9_000),
    "modern-to-archaic": Starter("bible", {"pairs": 4_000, "rank": 16, "reverse": True}),
    "disfluent-to-fluent": Starter("disfl-qa", {"pairs": 5_500, "rank": 16}),
    "toxic-to-neutral": Starter("paradetox", {"pairs": 7_000, "rank": 16, "level": True}),
}


def everyday_pairs(name: str) -> list[Pair]:
    """Return a starter's model-written and augmented pairs, source first."""
    archaic, formal = written("archaic-*.tsv"), formality().select("train")
    plain = plain_sentences()
    vary = more_pairs.Variations(plain)
    made: list[Pair] = []
    if name == "informal-to-formal":
        pairs = list(zip(formal["source"], formal["target"], strict=True))
        # The pairs themselves are its corpus.
        made = [casual(vary.swapped(pair)[1], vary.rng) for pair in pairs]
        return [*made, *_varied(vary.rng.sample(pairs, 600), vary, 1)]
    if name == "archaic-to-modern":
        pairs = [(old, modern) for modern, old in archaic]
        made = more_pairs.by_rules(archaic, vary.rng.sample(plain[len(archaic) :], 700))
        made += [(old, modern) for modern, old in filter(None, map(vary.with_other_verb, archaic))]
    elif name == "modern-to-archaic":
        pairs, made = archaic, list(filter(None, map(vary.with_other_verb, archaic)))
    elif name == "disfluent-to-fluent":
        pairs = written("disfluent.tsv")
        made = [vary.disfluent(sentence) for sentence in vary.rng.sample(plain, 1200)]
    else:
        pairs = written("toxic.tsv")
        made = [(sentence, sentence) for sentence in vary.rng.sample(plain, 150)]
    return [*pairs, *made, *_varied(pairs, vary, 2 if name == "toxic-to-neutral" else 1)]


def _varied(pairs: list[Pair], vary: more_pairs.Variations, times: int) -> list[Pair]:
    unchanged = [(target, target) for _, target in vary.rng.sample(pairs, round(UNCHANGED * len(pairs)))]
    return [vary.swapped(pair) for pair in [*pairs * times, *unchanged]]


class StarterTraining(Gpt2Training):
    """Training in two stages: on the corpus and the everyday pairs, and then on text as people type it."""

    is_scored_guarded = True

    @cached_property
    def corpus(self) -> Task:
        return super().task

    @cached_property
    def stages(self) -> tuple[list[Pair], list[Pair]]:
        """Return the pairs that the first stage has beside the corpus's, and the second stage's."""
        extra = [*everyday_pairs(self.name), *RECIPES[self.name].extra_clauses()]
        return extra, SecondStage(self.corpus, [*self.corpus.train(), *extra]).pairs(self.name)

    @cached_property
    def task(self) -> Task:
        table = pd.DataFrame([*self.stages[0], *self.stages[1]], columns=["source", "target"])
        extra = stylevis.load(table.assign(split="train"), name="extra", language="en")
        return replace(self.corpus, extra=extra, extra_repeats=1)

    def single_run(self) -> Run:
        first = replace(super().single_run(), train=[*self.corpus.train(), *self.stages[0]])
        pairs = random.Random(SEED).sample(self.stages[1], len(self.stages[1]))
        dev, train = pairs[:SECOND_DEV_PAIRS], pairs[SECOND_DEV_PAIRS:]
        return replace(first, train=train, dev=[*first.dev, *dev], rate=SECOND_RATE, after=first)

    @cached_property
    def guard(self) -> Guard:
        """Learn from the whole train split, since a rare edit is attested only there.

        It is strict whatever the pairs do, since a starter meets text far from them, and GPT-2 often misreads that.
        """
        learnt = Guard.learn(replace(self.task, pairs=None).train(), self.dataset.info)
        return replace(learnt, min_entailment=CERTAIN)


def training(name: str, into: Path = STARTERS) -> StarterTraining:
    settings = StarterTraining.options.settings(RECIPES[name].options)
    return StarterTraining(RECIPES[name].dataset(), settings, name, into, overwrite=True)


if __name__ == "__main__":
    for each in sys.argv[1:] or RECIPES:
        print(models.read(training(each).run()).card.summary())
