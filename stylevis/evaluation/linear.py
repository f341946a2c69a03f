"""Linear classifiers of style. They see every token, punctuation too, and weight the two labels equally."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from stylevis.evaluation.accuracy import Labelled
from stylevis.language.tokens import tokenize
from stylevis.version import SEED


@dataclass(frozen=True)
class Linear:
    """A linear classifier on unit-length TF-IDF vectors, as plain numbers that can be cached."""

    words: dict[str, tuple[float, float]]  # each word's idf and weight
    intercept: float

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.preprocessing import normalize

        idf, weights = np.array(list(self.words.values())).T
        counts = CountVectorizer(analyzer=tokenize, vocabulary=list(self.words)).transform(texts)
        return np.asarray(expit(normalize(counts.multiply(idf)) @ weights + self.intercept))


class BagOfWords:
    def __init__(self, rows: Labelled) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.vectoriser = TfidfVectorizer(analyzer=tokenize, min_df=2 if len(rows.texts) > 1000 else 1)
        self.matrix, self.sides = self.vectoriser.fit_transform(rows.texts), rows.sides

    def _linear(self, weights: np.ndarray, intercept: float) -> Linear:
        numbers = zip(self.vectoriser.idf_.tolist(), weights.tolist(), strict=True)
        return Linear(
            dict(zip(self.vectoriser.get_feature_names_out(), numbers, strict=True)), float(intercept)
        )

    def logistic_regression(self) -> Linear:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=SEED)
        model.fit(self.matrix, self.sides)
        return self._linear(model.coef_[0], model.intercept_[0])

    def svm(self) -> Linear:
        from sklearn.svm import LinearSVC

        model = LinearSVC(class_weight="balanced", random_state=SEED).fit(self.matrix, self.sides)
        return self._linear(model.coef_[0], model.intercept_[0])

    def naive_bayes(self) -> Linear:
        from sklearn.naive_bayes import MultinomialNB
        from sklearn.utils.class_weight import compute_sample_weight

        model = MultinomialNB().fit(self.matrix, self.sides, compute_sample_weight("balanced", self.sides))
        return self._linear(np.diff(model.feature_log_prob_, axis=0)[0], 0)
