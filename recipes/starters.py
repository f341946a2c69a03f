"""Building the GPT-2 starters. Usage: python -m recipes.starters NAME..."""

import sys
import tempfile
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

import stylevis
from recipes import clauses, more_pairs
from recipes.casual import casual
from recipes.everyday import read_table
from stylevis.datasets.dataset import Credit, Dataset
from stylevis.models.gpt2.data import Pair, Task
from stylevis.models.store import STARTERS

PAIRS = Path(__file__).parent / "pairs"
UNCHANGED = 0.08  # more pairs that need no change, as a share of the written ones


@cache
def written(pattern: str) -> list[Pair]:
    pairs = [(source, target) for file in sorted(PAIRS.glob(pattern)) for source, target in read_table(file)]
    return more_pairs.without_near_copies(list(dict.fromkeys(pairs)))


def formality() -> Dataset:
    table = pd.DataFrame(written("formal-*.tsv"), columns=["informal", "formal"])
    dataset = stylevis.load(table, name="everyday-formality", language="en")
    credit = Credit("as StyleVis itself", "Model-written pairs, in StyleVis's recipes/pairs.")
    return Dataset(replace(dataset.info, credit=credit), dataset.rows)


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
    plain = [
        *(modern for modern, _ in archaic),
        *formal["target"],
        *(fluent for _, fluent in written("disfluent.tsv")),
    ]
    vary = more_pairs.Variations(plain)
    made: list[Pair] = []
    if name == "informal-to-formal":
        pairs = list(zip(formal["source"], formal["target"], strict=True))
        # The pairs themselves are its corpus.
        made = [casual(vary.swapped(pair)[1], vary.rng) for pair in pairs]
        return more_pairs.without_near_copies([*made, *_varied(vary.rng.sample(pairs, 600), vary, 1)])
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
    return more_pairs.without_near_copies(
        [*pairs, *made, *_varied(pairs, vary, 2 if name == "toxic-to-neutral" else 1)]
    )


def _varied(pairs: list[Pair], vary: more_pairs.Variations, times: int) -> list[Pair]:
    unchanged = [(target, target) for _, target in vary.rng.sample(pairs, round(UNCHANGED * len(pairs)))]
    return [vary.swapped(pair) for pair in [*pairs * times, *unchanged]]


def options(name: str, folder: Path) -> dict[str, Any]:
    extra = folder / "extra.parquet"
    pairs = [*everyday_pairs(name), *RECIPES[name].extra_clauses()]
    pd.DataFrame(pairs, columns=["source", "target"]).assign(split="train").to_parquet(extra)
    return {"extra": extra, "extra_repeats": 1, **RECIPES[name].options}


def build(name: str, into: Path = STARTERS, **changes: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = options(name, Path(folder)) | changes
        print(
            stylevis.train(
                "gpt2", RECIPES[name].dataset(), save_as=name, into=into, overwrite=True, **settings
            )
        )


if __name__ == "__main__":
    for each in sys.argv[1:] or RECIPES:
        build(each)
