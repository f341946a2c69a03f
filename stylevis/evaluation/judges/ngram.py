"""The default judge: logistic regressions on character n-grams, which train in seconds and read no punctuation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from stylevis import progress
from stylevis.datasets.dataset import Dataset
from stylevis.evaluation.judges import LearntJudge
from stylevis.language.surface import normalise_surface
from stylevis.language.tokens import is_word, tokenize
from stylevis.runtime import results
from stylevis.version import SEED

TRAINING_CHARACTERS = 12_000_000
TEXT_INVERSE_PENALTY, WORD_INVERSE_PENALTY = 30, 3
SHARPNESS = (
    4  # a word's probability is raised to this power, so that one marked word outweighs many plain ones
)
_HASHED_FEATURES = 2**20
_NEGATIONS = {"not", "no", "never", "cannot"}


def _tokens(text: str) -> list[str]:
    return tokenize(normalise_surface(text).replace("n't", " not"))


def word_features(text: str) -> list[str]:
    """Return the words, marked from an English negation to the end of its clause, and each pair of neighbours."""
    tokens, marked, is_negated = _tokens(text), [], False
    for token in tokens:
        if token == "but" or not is_word(token):
            is_negated = False
        if is_word(token):
            marked.append(f"not:{token}" if is_negated else f"word:{token}")
        if token in _NEGATIONS:
            is_negated = True
    return [*marked, *map("+".join, pairwise(filter(is_word, tokens)))]


def _words(text: str) -> list[str]:
    return list(filter(is_word, _tokens(text)))


def _hashed(texts: Sequence[str], **analysis: Any) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    hashing = HashingVectorizer(n_features=_HASHED_FEATURES, alternate_sign=False, norm=None, **analysis)
    return hashing.transform(texts)


class _Bag:
    """Some texts as sparse matrices. Each distinct word is cut into character 2- to 5-grams only once."""

    def __init__(self, texts: Sequence[str]) -> None:
        from scipy.sparse import csr_matrix

        self.texts = texts
        self.words = list(map(_words, texts))
        columns, vocabulary = pd.factorize(np.array([word for each in self.words for word in each], object))
        self.vocabulary = [*vocabulary, ""]  # which is then never empty
        starts = np.cumsum([0, *map(len, self.words)])
        self.word_counts = csr_matrix(
            (np.ones(len(columns)), columns, starts), (len(texts), len(self.vocabulary))
        )
        self.word_ngrams = _hashed(self.vocabulary, analyzer="char_wb", ngram_range=(2, 5))

    def features(self) -> Any:
        return self.word_counts @ self.word_ngrams + _hashed(self.texts, analyzer=word_features)


def _tfidf(counts: Any, idf: np.ndarray) -> Any:
    from sklearn.preprocessing import normalize

    weighted = counts.tocsr(copy=True)
    weighted.data = (1 + np.log(weighted.data)) * idf[weighted.indices]
    return normalize(weighted)


def _fit(counts: Any, labels: np.ndarray, weights: np.ndarray | None = None, **settings: Any) -> np.ndarray:
    """Fit a logistic regression on TF-IDF. Return each feature's idf and weight, and in a last row the intercept."""
    from sklearn.linear_model import LogisticRegression

    model = np.zeros((_HASHED_FEATURES + 1, 2))
    seen, frequencies = np.unique(counts.indices, return_counts=True)
    if len(seen) and len(set(labels)) == 2:
        model[seen, 0] = 1 + np.log((1 + counts.shape[0]) / (1 + frequencies))
        regression = LogisticRegression(
            solver="liblinear", dual=True, max_iter=1000, random_state=SEED, **settings
        )
        regression.fit(_tfidf(counts, model[:, 0])[:, seen], labels, weights)
        model[seen, 1], model[-1, 1] = regression.coef_[0], regression.intercept_[0]
    return model


def _log_odds(model: np.ndarray, counts: Any) -> np.ndarray:
    return np.asarray(_tfidf(counts, model[:, 0]) @ model[:-1, 1] + model[-1, 1])


def _markedness(word_model: np.ndarray, bag: _Bag) -> np.ndarray:
    """Return how surely each text holds a word that a rewrite would remove, on a log scale."""
    from scipy.special import expit

    removed = expit(_log_odds(word_model, bag.word_ngrams))
    return np.asarray(np.log(bag.word_counts @ removed**SHARPNESS + 1e-4))


def _fit_words(bag: _Bag, pairs: Sequence[tuple[int, int]]) -> np.ndarray:
    """Learn from its spelling whether a word of a pair is missing from the pair's second text."""
    outcomes: Counter[tuple[str, bool]] = Counter()
    for before, after in pairs:
        kept = set(bag.words[after])
        outcomes.update((word, word not in kept) for word in sorted(kept.union(bag.words[before])))
    places = {word: at for at, word in enumerate(bag.vocabulary)}
    ngrams = bag.word_ngrams[[places[word] for word, _ in outcomes]]
    labels = np.array([is_removed for _, is_removed in outcomes])
    return _fit(ngrams, labels, np.sqrt(list(outcomes.values())), C=WORD_INVERSE_PENALTY)


@dataclass(frozen=True)
class NgramJudge(LearntJudge):
    """One regression reads the whole text. For pairs, a second finds single words that rewrites remove.

    A system's output is often right but for one word, which the whole text's n-grams would drown.
    """

    @property
    def signature(self) -> str:
        return f"ngrams-{self.split}-{self.dataset.info.fingerprint}"

    def __str__(self) -> str:
        return f"a character n-gram classifier learnt from the {self.split} split of {self.dataset.name}"

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        from scipy.special import expit

        bag = _Bag(texts)
        log_odds = _log_odds(self._models[:, :2], bag.features())
        if self.dataset.paired:
            slope, intercept = self._models[:2, 4]
            log_odds = (log_odds + slope * _markedness(self._models[:, 2:4], bag) + intercept) / 2
        return np.column_stack([expit(-log_odds), expit(log_odds)])

    @cached_property
    def _models(self) -> np.ndarray:
        return results.cached_array(results.key(self.dataset.info.fingerprint, self.signature), self._train)

    def _train(self) -> np.ndarray:
        """Return the text model's two columns, the word model's two, and one that turns markedness into log-odds."""
        from sklearn.linear_model import LogisticRegression

        progress.report("Training the judge")
        dataset, rows = self.dataset, self.dataset.select(self.split)
        columns = dataset.all_text_columns if dataset.paired else ["text"]
        characters = sum(rows[column].str.len().sum() for column in columns)
        rows = rows.iloc[
            Dataset.sample_positions(len(rows), int(len(rows) * TRAINING_CHARACTERS / characters) + 1)
        ]
        texts, pairs = rows[columns[0]].tolist(), []
        if dataset.paired:
            for source, references in enumerate(dataset.references(rows)):
                pairs += [(source, len(texts) + number) for number in range(len(references))]
                texts += references
            sides = np.arange(len(texts)) >= len(rows)
        else:
            sides = (rows["label"] == self.labels[1]).to_numpy()
        bag = _Bag(texts)
        text_model = _fit(bag.features(), sides, C=TEXT_INVERSE_PENALTY, class_weight="balanced")
        if not dataset.paired:
            return text_model
        word_model, calibration = _fit_words(bag, pairs), np.zeros(len(text_model))
        line = LogisticRegression(class_weight="balanced").fit(_markedness(word_model, bag)[:, None], sides)
        calibration[:2] = line.coef_[0, 0], line.intercept_[0]
        return np.column_stack([text_model, word_model, calibration])
