"""The style classifier: L1 logistic regression with C = 1, scored by balanced accuracy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from stylevis.analysis.features.table import WORDS, FeatureTable
from stylevis.version import SEED

RESAMPLES = 2000
TOLERANCE = 1e-3


@dataclass(frozen=True)
class BalancedAccuracy:
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True)
class Scaling:
    """How one block's columns enter the model, learnt from the training rows alone."""

    mean: np.ndarray
    std: np.ndarray
    standardise: bool

    @classmethod
    def learn(cls, values: Any, standardise: bool) -> "Scaling":
        if sparse.issparse(values):
            values = values.astype(float)
            mean = np.asarray(values.mean(axis=0)).ravel()
            variance = np.asarray(values.power(2).mean(axis=0)).ravel() - mean**2
        else:
            known = np.ma.masked_invalid(values.astype(float))
            mean, variance = known.mean(axis=0).filled(0), known.var(axis=0).filled(0)
        return cls(mean, np.sqrt(np.where(variance > 1e-12, variance, 0)), standardise)

    def apply(self, values: Any) -> Any:
        """Scale the values. A missing one becomes the mean, and a column that was constant in training becomes 0."""
        varies = self.std > 0
        scale = varies / np.where(varies & self.standardise, self.std, 1)
        if sparse.issparse(values):
            # Centring would fill in the zeros, and only moves the intercept.
            return values @ sparse.diags(scale)
        return sparse.csr_matrix(np.nan_to_num((values - self.mean) * scale))


@dataclass(frozen=True)
class Classifier:
    scalings: dict[str, Scaling]
    weights: dict[str, np.ndarray]
    intercept: float

    @classmethod
    def fit(cls, table: FeatureTable, side: np.ndarray, rows: np.ndarray) -> "Classifier":
        from sklearn.linear_model import LogisticRegression

        scalings = {name: Scaling.learn(block.values[rows], name != WORDS) for name, block in table.items()}
        matrix = sparse.hstack(
            [scalings[name].apply(block.values[rows]) for name, block in table.items()], "csr"
        )
        model = LogisticRegression(
            l1_ratio=1,
            solver="liblinear",
            class_weight="balanced",
            tol=TOLERANCE,
            max_iter=500,
            random_state=SEED,
        ).fit(matrix, side[rows])
        ends = np.cumsum([len(block.names) for block in table.values()])
        weights = dict(zip(table, np.split(model.coef_[0], ends[:-1]), strict=True))
        return cls(scalings, weights, float(model.intercept_[0]))

    def predict(self, table: FeatureTable, rows: np.ndarray) -> np.ndarray:
        parts = (self.scalings[name].apply(table[name].values[rows]) @ w for name, w in self.weights.items())
        return (sum(parts, np.full(len(rows), self.intercept)) > 0).astype(int)

    def strengths(self, name: str) -> np.ndarray:
        """Return each column's weight for one standard deviation, which makes words and features comparable."""
        scaling = self.scalings[name]
        return self.weights[name] * (1 if scaling.standardise else scaling.std)


def held_out_predictions(
    table: FeatureTable, side: np.ndarray, folds: list[tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, list[Classifier]]:
    """Return each example's predicted side, or -1 where no fold scores it; and the folds' classifiers."""
    predicted, classifiers = np.full(len(side), -1), []
    for train, test in folds:
        classifiers.append(Classifier.fit(table, side, train))
        predicted[test] = classifiers[-1].predict(table, test)
    return predicted, classifiers


def score(predicted: np.ndarray, side: np.ndarray, unit: np.ndarray) -> BalancedAccuracy:
    """Return balanced accuracy with a 95% bootstrap interval.

    A unit, such as a pair with its duplicates, is resampled as a whole.
    """
    scored = predicted >= 0
    correct, side = (predicted == side)[scored], side[scored]
    _, unit = np.unique(unit[scored], return_inverse=True)
    masks = (side == 0) & correct, (side == 1) & correct, side == 0, side == 1
    tallies = [np.bincount(unit, mask) for mask in masks]
    # Few units differ in their tallies, so resampling them comes to drawing how many there are of each kind.
    kinds, counts = np.unique(np.column_stack(tallies), axis=0, return_counts=True)
    drawn = np.random.default_rng(SEED).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)
    totals = np.vstack([counts, drawn]) @ kinds
    totals = totals[(totals[:, 2:] > 0).all(axis=1)]
    accuracies = (totals[:, :2] / totals[:, 2:]).mean(axis=1)
    low, high = np.percentile(accuracies[1:], [2.5, 97.5])
    return BalancedAccuracy(float(accuracies[0]), float(low), float(high))
