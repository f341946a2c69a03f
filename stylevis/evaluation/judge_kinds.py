"""The two kinds of judge: a classifier learnt from a dataset, and a pretrained one. No system is given either.

Both read normalised text, so that they judge style and not case or spacing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from stylevis import progress
from stylevis.datasets.dataset import Dataset
from stylevis.evaluation.classifier_accuracy import Labelled
from stylevis.language import classifiers
from stylevis.language.surface import normalise_surface
from stylevis.language.tokens import is_word, tokenize
from stylevis.runtime import pretrained, results
from stylevis.version import SEED

TRAINING_ROWS = 400_000
INVERSE_PENALTY = 10
_HASHED_FEATURES = 2**20
_NEGATIONS = {"not", "no", "never", "cannot"}


def features(text: str) -> list[str]:
    """Return its tokens, marked from an English negation to the end of the clause, and each pair of neighbours."""
    tokens = tokenize(normalise_surface(text).replace("n't", " not"))
    marked, is_negated = [], False
    for token in tokens:
        if token == "but" or not is_word(token):
            is_negated = False
        marked.append(f"not:{token}" if is_negated else token)
        if token in _NEGATIONS:
            is_negated = True
    return [*marked, *map(" ".join, pairwise(tokens))]


def _counts(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    hashing = HashingVectorizer(
        analyzer=features, n_features=_HASHED_FEATURES, alternate_sign=False, norm=None
    )
    return hashing.transform(texts)


@dataclass(frozen=True)
class LearntJudge:
    """A logistic regression on TF-IDF, with the two styles weighted equally."""

    dataset: Dataset
    split: str

    @property
    def labels(self) -> Sequence[str]:
        return self.dataset.info.styles

    @property
    def signature(self) -> str:
        return f"words-{self.split}-{self.dataset.info.fingerprint}"

    def __str__(self) -> str:
        return f"a word classifier learnt from the {self.split} split of {self.dataset.name}"

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        from scipy.special import expit
        from sklearn.preprocessing import normalize

        fitted = results.cached_array(results.key(self.dataset.info.fingerprint, self.signature), self._fit)
        idf, weights, intercept = fitted[:-1, 0], fitted[:-1, 1], fitted[-1, 1]
        second = expit(normalize(_counts(texts).multiply(idf).tocsr()) @ weights + intercept)
        return np.column_stack([1 - second, second])

    def _fit(self) -> np.ndarray:
        """Return each feature's idf and weight, and in a last row the intercept."""
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.linear_model import LogisticRegression

        progress.report("Training the judge")
        rows = Labelled.of(self.dataset, self.split, TRAINING_ROWS)
        counts = _counts(rows.texts)
        seen = np.unique(counts.indices)
        tfidf = TfidfTransformer()
        model = LogisticRegression(
            C=INVERSE_PENALTY,
            class_weight="balanced",
            solver="liblinear",
            dual=True,
            max_iter=1000,
            random_state=SEED,
        )
        model.fit(tfidf.fit_transform(counts[:, seen]), rows.sides)
        fitted = np.zeros((_HASHED_FEATURES + 1, 2))
        fitted[seen] = np.column_stack([tfidf.idf_, model.coef_[0]])
        fitted[-1, 1] = model.intercept_[0]
        return fitted


@dataclass(frozen=True)
class PretrainedJudge:
    """A Hugging Face classifier, by its name or its folder."""

    name: str

    @cached_property
    def labels(self) -> Sequence[str]:
        return classifiers.labels(self.name)

    @property
    def signature(self) -> str:
        return pretrained.signature(self.name)

    def __str__(self) -> str:
        return self.name

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return classifiers.probabilities(
            self.name, [list(map(normalise_surface, texts))], "Judging the style"
        )


Judge = LearntJudge | PretrainedJudge
