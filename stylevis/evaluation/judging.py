"""Which judge a set of rows has, how far it can be trusted, and what it says of outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from stylevis.datasets import library
from stylevis.datasets.catalogue import CATALOGUE
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation.classifier_accuracy import Labelled
from stylevis.evaluation.contingency import Contingency
from stylevis.evaluation.judges import Judge
from stylevis.evaluation.judges.neural import EncoderJudge, PretrainedJudge
from stylevis.evaluation.judges.ngram import NgramJudge
from stylevis.evaluation.rows import Rows
from stylevis.runtime import results

CHECKED_ROWS = 1000
WEAK = 0.75
ENCODER = "encoder"


@dataclass(frozen=True)
class JudgeAccuracy:
    """How a judge does on the texts that people wrote in the split that is scored."""

    name: str
    accuracy: float  # the mean of its recalls of the styles
    texts: int
    labels: tuple[int, int]  # which of its labels stands for each of the two styles
    matching: str = ""  # what else a reader must know, such as how unlike names were matched

    @property
    def is_weak(self) -> bool:
        return self.accuracy < WEAK

    def __str__(self) -> str:
        sentence = (
            f"The judge is {self.name}. It is right on {self.accuracy:.1%} of {self.texts:,} texts by people."
        )
        return f"{sentence} {self.matching}".rstrip()

    def warning(self) -> str:
        return (
            f"The judge is weak: it is right on only {self.accuracy:.0%} of people's own texts, and chance is 50%. "
            "No verdict rests on its scores. Choose a better one as the judge. If the pairs run in both "
            "directions, add the texts as labelled, with the rewrites as references."
        )


def _learnt(kind: type[NgramJudge | EncoderJudge], dataset: Dataset, splits: Sequence[str]) -> Judge | None:
    for split in splits:
        rows = dataset.select(split)
        if not rows.empty and (dataset.paired or rows["label"].nunique() == 2):
            return kind(dataset, split)
    return None


def lender_name(judge: str | None) -> str | None:
    """Return the dataset that a `--judge` names, if it names one: `NAME` or `encoder:NAME`."""
    name = (judge or "").removeprefix(f"{ENCODER}:")
    return name if library.exists(name) or name in CATALOGUE else None


@lru_cache(maxsize=4)
def judge_of(rows: Rows) -> Judge | None:
    """Return the judge, which never learns from the split that is scored, nor from a lender's copy of its rows."""
    name, info = rows.judge, rows.dataset.info
    lender = lender_name(name)
    wants_encoder = name != lender and (name or "").partition(":")[0] == ENCODER
    if name is None or info.name in (name, lender) or (name == ENCODER and not lender):
        splits = [split for split in ("train", "dev") if split != rows.split]
        return _learnt(EncoderJudge if wants_encoder else NgramJudge, rows.dataset, splits)
    if lender:
        return _borrowed(library.load(lender), rows, wants_encoder)
    if wants_encoder or ("/" not in name and not Path(name).is_dir()):
        raise StyleVisError(
            f"There is no judge {name!r}. Give --judge {ENCODER}, a Hugging Face classifier as OWNER/NAME or a "
            f"folder, or one of your datasets as NAME or {ENCODER}:NAME: "
            f"{listed(each.name for each in library.infos())}."
        )
    return PretrainedJudge(name)


def _borrowed(lender: Dataset, rows: Rows, wants_encoder: bool) -> Judge:
    """Learn a judge from another dataset. Only the encoder can carry one language's style over to another."""
    info = rows.dataset.info
    kind = EncoderJudge if wants_encoder or lender.info.language != info.language else NgramJudge
    if len(lender.info.styles) > 2:
        lender = lender.with_labels(info.styles)
    is_scored = (
        lender.rows[lender.text_columns].isin(set(rows.in_split[rows.input_column])).any(axis="columns")
    )
    if (is_scored := is_scored & (lender.rows["split"] != "test")).any():
        lender = Dataset.build(lender.info, lender.rows[~is_scored])
    if found := _learnt(kind, lender, ("train", "dev")):
        return found
    raise StyleVisError(
        f"{lender.name} has no train or dev rows of both styles to learn from, apart from those that are scored. "
        "Give --judge another."
    )


def missing(rows: Rows) -> bool:
    return judge_of(rows) is None


def signature(rows: Rows) -> str:
    judge = judge_of(rows)
    return f"judge:{judge.signature}" if judge else ""


def accuracy(rows: Rows) -> JudgeAccuracy:
    judge = judge_of(rows)
    assert judge
    styles = rows.dataset.info.styles
    key = results.key(rows.fingerprint, judge.signature, str(judge), list(judge.labels), rows.split, styles)
    return results.cached(JudgeAccuracy, key, lambda: _check(judge, rows))


def _check(judge: Judge, rows: Rows) -> JudgeAccuracy:
    styles, labels = rows.dataset.info.styles, list(judge.labels)
    named = _by_name(styles, labels)
    if named is None and len(labels) != 2:
        raise StyleVisError(
            f"The labels of {judge} are {listed(labels)}, and the styles are {' and '.join(styles)}. Give --judge "
            "one with two labels, or with those names."
        )
    checked = Labelled.of(rows.dataset, rows.split, CHECKED_ROWS)
    first, second = named or (0, 1)
    found = judge.probabilities(checked.texts)
    is_right = (found[:, second] > found[:, first]) == checked.sides
    recall = float(np.mean([is_right[checked.sides == side].mean() for side in np.unique(checked.sides)]))
    caveat = (
        ""
        if checked.sides.any() and not checked.sides.all()
        else "They are all sources, so that tests one style only."
    )
    if named:
        return JudgeAccuracy(str(judge), recall, len(checked.texts), named, caveat)
    if recall < 0.5:
        first, second, recall = second, first, 1 - recall
    matching = f"Going by those, its {labels[first]} stands for {styles[0]}, and its {labels[second]} for {styles[1]}."
    return JudgeAccuracy(
        str(judge), recall, len(checked.texts), (first, second), f"{caveat} {matching}".strip()
    )


def _by_name(styles: Sequence[str], labels: list[str]) -> tuple[int, int] | None:
    for spelling in (str, str.casefold):
        known = list(map(spelling, labels))
        first, second = map(spelling, styles)
        if first in known and second in known:
            return known.index(first), known.index(second)
    return None


def source_probabilities(rows: Rows, texts: Sequence[str], sides: np.ndarray | None = None) -> np.ndarray:
    """Return how likely each text is to be still in its source's style. By default there is a text for each row."""
    judge = judge_of(rows)
    assert judge
    key = results.key(rows.fingerprint, "judged", judge.signature, list(texts))
    found = results.cached_array(key, lambda: judge.probabilities(texts))
    first, second = found[:, accuracy(rows).labels].T
    in_source = np.where(rows.sides if sides is None else sides, second, first) / (first + second)
    has_words = [any(map(str.isalnum, text)) for text in texts]  # without any, a text has reached no style
    return np.where(has_words, in_source, 1)


def contingency(rows: Rows, outputs: Sequence[str]) -> Contingency:
    return Contingency.of(source_probabilities(rows, rows.inputs), source_probabilities(rows, outputs))
