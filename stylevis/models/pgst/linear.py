"""The linear classifiers of the paper's Table 3. They see every token, and weight the two labels equally."""

from typing import Any

import numpy as np
import scipy  # which loads `special` only on first use

from stylevis.evaluation.classifier_accuracy import Labelled, Predictor
from stylevis.language.tokens import tokenize
from stylevis.version import SEED


class BagOfWords:
    def __init__(self, rows: Labelled) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.vectoriser = TfidfVectorizer(analyzer=tokenize, min_df=2 if len(rows.texts) > 1000 else 1)
        self.matrix = self.vectoriser.fit_transform(rows.texts)
        self.sides = rows.sides

    def _predictor(self, weights: Any, intercept: float) -> Predictor:
        return lambda texts: np.asarray(
            scipy.special.expit(self.vectoriser.transform(texts) @ weights + intercept)
        )

    def logistic_regression(self) -> Predictor:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=SEED)
        model.fit(self.matrix, self.sides)
        return self._predictor(model.coef_[0], model.intercept_[0])

    def svm(self) -> Predictor:
        from sklearn.svm import LinearSVC

        model = LinearSVC(class_weight="balanced", random_state=SEED).fit(self.matrix, self.sides)
        return self._predictor(model.coef_[0], model.intercept_[0])

    def naive_bayes(self) -> Predictor:
        from sklearn.naive_bayes import MultinomialNB
        from sklearn.utils.class_weight import compute_sample_weight

        model = MultinomialNB().fit(self.matrix, self.sides, compute_sample_weight("balanced", self.sides))
        return self._predictor(np.diff(model.feature_log_prob_, axis=0)[0], 0)
