"""A corpus's words: their counts under each label, their parts of speech, and their vectors.

The paper's vectors are fastText's. The default recipe leaves out its subwords, which find neighbours by spelling.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from stylevis import progress
from stylevis.errors import StyleVisError
from stylevis.language.taggers import Tagger
from stylevis.language.tokens import is_word, normalise, spans, tokenize
from stylevis.models.pgst.card import CONTENT, PgstRecipe
from stylevis.version import SEED

MAX_WORDS = 30_000
NEAR_EVEN = 0.1  # a word whose two rates are closer than this, as a log ratio, has no label
SMOOTHING = 5  # uses added to a word for each label, if the labels are of one size

_MIN_USES = 2
_LARGE_CORPUS = 500_000  # tokens
_MIN_USES_IF_LARGE = 5
_TAGGED_USES = 2
_BEST_LENGTH_TO_TAG = 14  # tokens
_TAGGING_BATCH = 1000
_SAMPLE_FOR_CASE = 100_000  # texts
_CAPITALISE_EVERY_NOUN = ("de", "lb")


@dataclass(frozen=True, eq=False)
class WordIndex:
    """Normalised tokens, the commonest first."""

    words: list[str]
    counts: np.ndarray  # a row for each word, a column for each label
    tags: list[str]  # the commonest part of speech, PROPN for a name, or nothing if it is not known

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words)}

    @cached_property
    def leans(self) -> np.ndarray:
        """Return the log ratio of each word's rates, positive toward the second label.

        Rates, since labels differ in size; smoothed toward even, so that a rare word leans little.
        """
        totals = self.counts.sum(axis=0).clip(1)
        rates = (self.counts + 2 * SMOOTHING * totals / totals.sum()) / totals
        return np.log(rates[:, 1] / rates[:, 0])

    def lean(self, word: str) -> float:
        return float(self.leans[self.index[word]]) if word in self.index else 0.0

    def tag(self, word: str) -> str:
        return self.tags[self.index[word]] if word in self.index else ""

    def labelled(self) -> np.ndarray:
        """Return the indices of the content words that lean toward a label."""
        return np.flatnonzero(np.isin(self.tags, CONTENT) & (np.abs(self.leans) > NEAR_EVEN))

    def extended(self, new_words: Sequence[str]) -> "WordIndex":
        """Add words that the corpus lacks, such as those of pretrained vectors."""
        counts = np.vstack([self.counts, np.zeros((len(new_words), 2), self.counts.dtype)])
        return WordIndex([*self.words, *new_words], counts, self.tags + [""] * len(new_words))


def count_words(
    texts: Sequence[str], tokens: Sequence[Sequence[str]], sides: np.ndarray, tagger: Tagger
) -> WordIndex:
    by_side: list[Counter[str]] = [Counter(), Counter()]
    for row, side in zip(tokens, sides, strict=True):
        by_side[side].update(row)
    total = by_side[0] + by_side[1]
    least_uses = _MIN_USES_IF_LARGE if total.total() > _LARGE_CORPUS else _MIN_USES
    words = [word for word, uses in total.most_common(MAX_WORDS) if uses >= least_uses]
    counts = np.array([[by_side[0][word], by_side[1][word]] for word in words], np.int32).reshape(-1, 2)

    tags = _commonest_tags(_texts_to_tag(texts, tokens, words), tagger)
    for name in _names(texts, tagger.language):
        tags[name] = "PROPN"
    return WordIndex(words, counts, [tags.get(word, "") for word in words])


def _texts_to_tag(texts: Sequence[str], tokens: Sequence[Sequence[str]], words: list[str]) -> list[str]:
    """Return just enough short texts to show each word twice: tagging them all would outlast the training."""
    uses_wanted = {word: _TAGGED_USES for word in words if is_word(word)}
    best_first = sorted(range(len(texts)), key=lambda at: abs(len(tokens[at]) - _BEST_LENGTH_TO_TAG))
    chosen = []
    for at in best_first:
        shown = uses_wanted.keys() & tokens[at]
        if shown:
            chosen.append(texts[at])
        for word in shown:
            uses_wanted[word] -= 1
            if uses_wanted[word] == 0:
                del uses_wanted[word]
    return chosen


def _commonest_tags(texts: Sequence[str], tagger: Tagger) -> dict[str, str]:
    seen: Counter[tuple[str, str]] = Counter()
    for start in range(0, len(texts), _TAGGING_BATCH):
        progress.report("Tagging words", start, len(texts))
        for parse in tagger.parse(texts[start : start + _TAGGING_BATCH]):
            for word, tag in zip(parse.words, parse.upos, strict=True):
                seen[normalise(word), tag] += 1
    tags: dict[str, str] = {}
    for (word, tag), _ in seen.most_common():
        tags.setdefault(word, tag)
    return tags


def continues_sentence(token: str) -> bool:
    """Say whether what follows this token is inside a sentence, where a capital is the sign of a name."""
    return is_word(token) or token == ","


def _names(texts: Sequence[str], language: str) -> set[str]:
    """Return words that mostly bear a capital inside a sentence."""
    if language in _CAPITALISE_EVERY_NOUN:
        return set()
    balance: Counter[str] = Counter()  # uses with a capital, less those without
    stride = max(1, len(texts) // _SAMPLE_FOR_CASE)
    for text in texts[::stride]:
        typed = [text[start:end] for start, end in spans(text)]
        for before, word in pairwise(typed):
            if word[0].islower():
                balance[normalise(word)] -= 1
            elif word[0].isupper() and continues_sentence(before):
                balance[normalise(word)] += 1
    return {word for word, surplus in balance.items() if surplus > 0}


MAX_FROM_FILE = 30_000  # words beyond the corpus's own
_MAX_READ = 500_000  # of a file's words, which come commonest first
_CHECKED_WORDS = 1000  # the corpus's commonest, which show whether a file is of its language
_ONE_FOUND_IN = 10  # of those, at the least

_WINDOW = 5
_SUBWORD_LENGTH = 5
_SUBWORD_BUCKETS = 200_000
_TOKENS_TO_SEE = 40_000_000  # over all epochs, so a small corpus gets more of them
_MIN_EPOCHS = 5
_MAX_EPOCHS = 30

_MIN_NORM = 1e-9  # so that a row of zeros stays one
_SEARCH_BATCH = 64


def train_vectors(tokens: Sequence[Sequence[str]], vocabulary: WordIndex, recipe: PgstRecipe) -> np.ndarray:
    """Train continuous bag-of-words vectors, in one thread so that they are reproducible."""
    from gensim.models import FastText, Word2Vec

    progress.report("Training word vectors")
    corpus_size = max(1, sum(len(row) for row in tokens))
    settings = {
        "vector_size": recipe.dimensions,
        "window": _WINDOW,
        "min_count": _MIN_USES,
        "epochs": int(np.clip(_TOKENS_TO_SEE / corpus_size, _MIN_EPOCHS, _MAX_EPOCHS)),
        "workers": 1,
        "seed": SEED,
    }
    if recipe.subwords:
        model = FastText(
            tokens, min_n=_SUBWORD_LENGTH, max_n=_SUBWORD_LENGTH, bucket=_SUBWORD_BUCKETS, **settings
        )
    else:
        model = Word2Vec(tokens, **settings)
    return _table(model.wv, vocabulary.words, spelling={})


def read_vectors(file: Path, vocabulary: WordIndex) -> tuple[WordIndex, np.ndarray]:
    """Return the vectors of a `.bin` or `.vec` file, and the vocabulary with that file's commonest words added."""
    vectors = _open(file)
    spelling: dict[str, str] = {}  # for each of our normalised words, the file's key
    for key in vectors.index_to_key[:_MAX_READ]:
        if key and key == key.lower() and tokenize(key) == [normalise(key)] and is_word(key):
            spelling.setdefault(normalise(key), key)
    commonest = vocabulary.words[:_CHECKED_WORDS]
    if sum(word in spelling for word in commonest) * _ONE_FOUND_IN < len(commonest):
        raise StyleVisError(
            f"{file} has few of the dataset's words. Give vectors for the dataset's language."
        )
    new = [word for word in spelling if word not in vocabulary.index]
    vocabulary = vocabulary.extended(new[:MAX_FROM_FILE])
    return vocabulary, _table(vectors, vocabulary.words, spelling)


def _open(file: Path) -> Any:
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    try:
        path = str(file.resolve())
        if ".bin" in file.suffixes:
            return load_facebook_vectors(path)
        return KeyedVectors.load_word2vec_format(path, limit=_MAX_READ, unicode_errors="replace")
    except Exception as error:  # gensim raises whatever the bytes happen to cause
        raise StyleVisError(
            f"{file} cannot be read as word vectors ({str(error)[:100]}). Give a fastText .bin, or a .vec "
            "whose first line holds the number of words and their dimension."
        ) from error


def _table(vectors: Any, words: list[str], spelling: dict[str, str]) -> np.ndarray:
    """Return unit rows, and zeros for what has no vector or is not a word."""
    table = np.zeros((len(words), vectors.vector_size), np.float32)
    for at, word in enumerate(words):
        key = spelling.get(word, word)
        if is_word(word) and key in vectors:
            table[at] = vectors[key]
    return unit(table)


def unit(table: np.ndarray) -> np.ndarray:
    return table / np.linalg.norm(table, axis=1, keepdims=True).clip(_MIN_NORM)


def nearest(table: np.ndarray, words: Sequence[int], count: int) -> Iterator[list[tuple[int, float]]]:
    """Yield each word's nearest neighbours with their cosines, the nearest first (equation 1)."""
    count = min(count, len(table) - 1)
    for start in range(0, len(words), _SEARCH_BATCH):
        batch = list(words[start : start + _SEARCH_BATCH])
        for word, distances in zip(batch, -table[batch] @ table.T, strict=True):
            distances[word] = np.inf
            best = np.argpartition(distances, count)[:count]
            cosines = (table[best] * table[word]).sum(axis=1)  # again, as a batch rounds in its own way
            ranked = np.argsort(-cosines)
            yield [(int(best[at]), float(cosines[at])) for at in ranked if cosines[at] > 0]
