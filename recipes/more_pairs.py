"""The model-written pairs, and more that are made from them."""

import csv
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import lemminflect
import pandas as pd

import stylevis
from stylevis.datasets.dataset import Credit, Dataset
from stylevis.models import ruleset
from stylevis.models.gpt2.data import Pair
from stylevis.models.ruleset import Rules

PAIRS = Path(__file__).parent / "pairs"
EMOJI = [chr(code) for code in (*range(0x1F600, 0x1F650), *range(0x1F330, 0x1F3F0), *range(0x1F400, 0x1F4FC))]
FILLERS = ("um", "uh", "er", "erm", "like", "like", "you know", "I mean", "hmm", "ah")
CUES = (
    "no wait", "sorry", "I mean", "no", "or rather", "sorry, I mean", "wait no", "actually", "uh", "make that",
)  # fmt: skip
_IRREGULAR = {"be", "have", "do", "say", "will", "can"}
_NAME = r"(?<=[a-z,] )[A-Z][a-z]{2,}\b"
_NOUN = r"(?:(?<=\bthe )|(?<=\bmy ))[a-z]{3,}(?=[.,?!]| is | was | has )"
_NUMBER = r"(?<![\w:.,])\d{1,3}(?![\w:]|[.,]\d)"


@cache
def written(pattern: str) -> list[Pair]:
    """Return the model-written pairs of the files that match."""
    pairs = []
    for file in sorted(PAIRS.glob(pattern)):
        table = pd.read_csv(file, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
        pairs += table.itertuples(index=False, name=None)
    return list(dict.fromkeys(pairs))


def formality() -> Dataset:
    table = pd.DataFrame(written("formal-*.tsv"), columns=["informal", "formal"])
    dataset = stylevis.load(table, name="everyday-formality", language="en")
    credit = Credit("as StyleVis itself", "Model-written pairs, in StyleVis's recipes/pairs.")
    return Dataset(replace(dataset.info, credit=credit), dataset.rows)


@cache
def plain_sentences() -> list[str]:
    """Return the model-written sentences that are in plain modern English."""
    return [
        *(modern for modern, _ in written("archaic-*.tsv")),
        *formality().select("train")["target"],
        *(fluent for _, fluent in written("disfluent.tsv")),
    ]


class Variations:
    def __init__(self, plain: Sequence[str], seed: int = 0) -> None:
        """Names and nouns are drawn from the `plain` sentences."""
        self.rng, text = random.Random(seed), "\n".join(plain)
        lower = Counter(re.findall(r"\b[a-z]+\b", text))
        self.names = sorted({name for name in re.findall(_NAME, text) if not lower[name.lower()]})
        self.nouns = sorted(set(re.findall(_NOUN, text)))
        lemmas = {lemma for word in lower if word.endswith("ing") for lemma in _verb_lemmas(word)}
        self.verbs = [_verb_forms(lemma) for lemma in sorted(lemmas - _IRREGULAR)]

    def with_other_verb(self, pair: Pair) -> Pair | None:
        """Replace a verb in -eth or -est with another, in a modern sentence and its archaic form."""
        modern, old = pair
        for forms in self.verbs:
            for (new, ending), (other_new, other) in zip(forms, self.rng.choice(self.verbs), strict=True):
                if f" {ending} " in old and modern.count(f" {new} ") == 1:
                    return modern.replace(f" {new} ", f" {other_new} "), old.replace(
                        f" {ending} ", f" {other} "
                    )
        return None

    def swapped(self, pair: Pair) -> Pair:
        """Substitute names, nouns, numbers and emoji on both sides, so that a model learns to copy them."""
        rng, both = self.rng, "\n".join(pair)
        swaps = {name: rng.choice(self.names) for name in re.findall(_NAME, both) if name in self.names}
        swaps |= {noun: rng.choice(self.nouns) for noun in re.findall(_NOUN, both)}
        swaps |= {
            number: str(rng.randint(5, 10 ** rng.randint(1, 3))) for number in re.findall(_NUMBER, both)
        }
        source, target = pair
        for old, new in swaps.items():
            word = re.compile(rf"\b{old}\b", re.IGNORECASE)
            if len(word.findall(source)) == len(word.findall(target)):
                source, target = (word.sub(partial(_in_case_of, new), side) for side in (source, target))
        if both.isascii() and rng.random() < 0.15:
            emoji = "".join(rng.choices(EMOJI, k=rng.choice((1, 1, 1, 2))))
            return f"{source} {emoji}", f"{target} {emoji}"
        return source, target

    def disfluent(self, sentence: str) -> Pair:
        rng, words = self.rng, sentence.split()
        comma = rng.choice((",", ",", ""))
        for _ in range(rng.choice((1, 1, 2))):
            at = rng.randrange(max(1, len(words) - 1))
            wrong = [
                (place, other)
                for place, word in enumerate(words)
                if place and (other := self._mistaken(word))
            ]
            if wrong and rng.random() < 0.4:
                at, other = rng.choice(wrong)
                again = [words[at - 1]] if at > 1 and words[at - 1].islower() and rng.random() < 0.5 else []
                words[at:at] = [other + comma, rng.choice(CUES).replace(",", comma) + comma, *again]
                break
            if rng.random() < 0.35:
                words[at:at] = " ".join(words[at : at + rng.randint(1, 2)]).rstrip(".,?!").split()
            elif at and words[at - 1][-1].isalpha():
                filler = rng.choice(FILLERS)
                marks = "," if filler in ("you know", "I mean") else comma
                words[at - 1 : at] = [words[at - 1] + marks, filler + marks]
        return " ".join(words), sentence

    def _mistaken(self, word: str) -> str | None:
        bare = word.rstrip(".,?!")
        if bare.isdecimal():
            return str(int(bare) + self.rng.randint(1, 9))
        if bare in self.names:
            return self.rng.choice(self.names)
        return self.rng.choice(self.nouns) if bare in self.nouns and bare != word else None


def _verb_lemmas(word: str) -> tuple[str, ...]:
    return tuple(lemminflect.getAllLemmas(word, "VERB").get("VERB", ())[:1])


def _verb_forms(lemma: str) -> tuple[Pair, Pair]:
    """Return its modern and archaic forms, such as ("stops", "stoppeth") and ("stop", "stoppest")."""
    third, participle = (lemminflect.getInflection(lemma, tag)[0] for tag in ("VBZ", "VBG"))
    stem = third.removesuffix("es") if third.endswith(("ies", "ees")) else participle.removesuffix("ing")
    return (third, f"{stem}eth"), (lemma, f"{stem}est")


def _in_case_of(new: str, old: re.Match[str]) -> str:
    if old[0].isupper():
        return new.upper()
    return new.lower() if old[0].islower() else new.capitalize()


def by_rules(pairs: Sequence[Pair], sentences: Sequence[str]) -> list[Pair]:
    """Back-translate the sentences by the pairs' rules, so that any error is on the source side."""
    sources, targets = (pd.Series(side, dtype="str") for side in zip(*pairs, strict=True))
    rules = Rules(ruleset.learn(sources, targets), capitalises=True)
    return [
        (changed, sentence) for sentence in sentences if (changed := rules.apply(sentence)[0]) != sentence
    ]
