"""A dataset's profile: the few statistics by which it is compared with others."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from stylevis.analysis.classifier import Classifier, held_out_predictions, score
from stylevis.analysis.divergence import distances
from stylevis.analysis.examples import Examples
from stylevis.analysis.features.table import WORDS, FeatureTable
from stylevis.language.tokens import tokenize

VOCABULARY = 1000


@dataclass(frozen=True)
class Profile:
    shifts: dict[str, float]  # target mean less source mean, in standard deviations, by "Group: feature"
    words: dict[str, float]  # the shares of the commonest tokens
    accuracy: float | None  # of a bag-of-words classifier, cross-validated; None with too few rows
    weights: dict[str, float]
    intercept: float


def style_columns(table: FeatureTable) -> pd.DataFrame:
    """Return every feature but the words, as columns named "Group: feature"."""
    blocks = {group: block for group, block in table.items() if group != WORDS}
    values = [
        block.values.toarray() if sparse.issparse(block.values) else block.values for block in blocks.values()
    ]
    names = [f"{group}: {name}" for group, block in blocks.items() for name in block.names]
    return pd.DataFrame(np.hstack(values).astype(float), columns=names)


def profile(table: FeatureTable, examples: Examples) -> Profile:
    columns = style_columns(table)
    differences = columns[examples.side == 1].mean() - columns[examples.side == 0].mean()
    shifts = (differences / columns.std().replace(0, np.nan)).dropna().to_dict()
    words = table[WORDS]
    counts = pd.Series(np.asarray(words.values.sum(axis=0), float).ravel(), words.names)
    shares = (counts.nlargest(VOCABULARY) / counts.sum()).to_dict()
    if examples.too_few():
        return Profile(shifts, shares, None, {}, 0)
    predicted, _ = held_out_predictions({WORDS: words}, examples.side, examples.row_folds())
    model = Classifier.fit({WORDS: words}, examples.side, np.arange(len(examples.side)))
    weights = {
        word: float(weight) for word, weight in zip(words.names, model.weights[WORDS], strict=True) if weight
    }
    accuracy = score(predicted, examples.side, examples.unit).accuracy
    return Profile(shifts, shares, accuracy, weights, model.intercept)


def shift_cosine(first: Profile, second: Profile) -> float | None:
    """Return the cosine of two datasets' feature shifts: 1 if the same features move the same way."""
    both = pd.DataFrame([first.shifts, second.shifts], dtype=float).fillna(0).to_numpy()
    lengths = np.linalg.norm(both, axis=1).prod()
    return float(both[0] @ both[1] / lengths) if lengths else None


def vocabulary_distance(first: Profile, second: Profile) -> float:
    """Return Jensen-Shannon distance between the token frequencies, scaled to 0..1."""
    both = pd.DataFrame([first.words, second.words]).fillna(0).to_numpy()
    return float(distances(both[0], both[1], np.array([0]))[0] / np.sqrt(np.log(2)))


def cross_accuracy(trained: Profile, examples: Examples) -> float | None:
    """Return the balanced accuracy of one dataset's classifier on another's texts."""
    if trained.accuracy is None or examples.too_few():
        return None
    weights = Counter(trained.weights)
    totals = np.array([sum(weights[token] for token in tokenize(text)) for text in examples.texts])
    return score((totals + trained.intercept > 0).astype(int), examples.side, examples.unit).accuracy
