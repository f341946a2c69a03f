"""Word vectors, trained on the corpus or read from a fastText file, and a word's nearest neighbours by cosine.

The paper's vectors are fastText's. The default recipe leaves out its subwords, which find neighbours by spelling.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stylevis import progress
from stylevis.errors import StyleVisError
from stylevis.language.tokens import is_word, normalise, tokenize
from stylevis.models.pgst.recipe import PgstRecipe
from stylevis.models.pgst.vocabulary import WordIndex
from stylevis.version import SEED

MOST_FROM_FILE = 30_000  # words beyond the corpus's own
_MOST_READ = 500_000  # of a file's words, which come commonest first
_CHECKED_WORDS = 1000  # the corpus's commonest, which show whether a file is of its language
_ONE_FOUND_IN = 10  # of those, at the least

_WINDOW = 5
_LEAST_USES = 2
_SUBWORD_LENGTH = 5
_SUBWORD_BUCKETS = 200_000
_TOKENS_TO_SEE = 40_000_000  # over all epochs, so a small corpus gets more of them
_LEAST_EPOCHS = 5
_MOST_EPOCHS = 30

_LEAST_NORM = 1e-9  # so that a row of zeros stays one
_SEARCH_BATCH = 64


def train(tokens: Sequence[Sequence[str]], vocabulary: WordIndex, recipe: PgstRecipe) -> np.ndarray:
    """Train continuous bag-of-words vectors. One thread, since more would give other vectors each time."""
    from gensim.models import FastText, Word2Vec

    progress.report("Training word vectors")
    corpus_size = max(1, sum(len(row) for row in tokens))
    settings = {
        "vector_size": recipe.dimensions,
        "window": _WINDOW,
        "min_count": _LEAST_USES,
        "epochs": int(np.clip(_TOKENS_TO_SEE / corpus_size, _LEAST_EPOCHS, _MOST_EPOCHS)),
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


def read(file: Path, vocabulary: WordIndex) -> tuple[WordIndex, np.ndarray]:
    """Return the vectors of a `.bin` or `.vec` file, and the vocabulary with that file's commonest words added."""
    vectors = _open(file)
    spelling: dict[str, str] = {}  # for each of our normalised words, the file's key
    for key in vectors.index_to_key[:_MOST_READ]:
        if key and key == key.lower() and tokenize(key) == [normalise(key)] and is_word(key):
            spelling.setdefault(normalise(key), key)
    commonest = vocabulary.words[:_CHECKED_WORDS]
    if sum(word in spelling for word in commonest) * _ONE_FOUND_IN < len(commonest):
        raise StyleVisError(
            f"{file} has few of the dataset's words. Give vectors for the dataset's language."
        )
    new = [word for word in spelling if word not in vocabulary.index]
    vocabulary = vocabulary.extended(new[:MOST_FROM_FILE])
    return vocabulary, _table(vectors, vocabulary.words, spelling)


def _open(file: Path) -> Any:
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    try:
        path = str(file.resolve())
        if ".bin" in file.suffixes:
            return load_facebook_vectors(path)
        return KeyedVectors.load_word2vec_format(path, limit=_MOST_READ, unicode_errors="replace")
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
    return table / np.linalg.norm(table, axis=1, keepdims=True).clip(_LEAST_NORM)


def nearest(table: np.ndarray, words: Sequence[int], count: int) -> Iterator[list[tuple[int, float]]]:
    """Apply Equation 1, for each word against every other: the nearest first, each with its cosine."""
    count = min(count, len(table) - 1)
    for start in range(0, len(words), _SEARCH_BATCH):
        batch = list(words[start : start + _SEARCH_BATCH])
        for word, distances in zip(batch, -table[batch] @ table.T, strict=True):
            distances[word] = np.inf
            best = np.argpartition(distances, count)[:count]
            cosines = (table[best] * table[word]).sum(axis=1)  # again, as a batch rounds in its own way
            ranked = np.argsort(-cosines)
            yield [(int(best[at]), float(cosines[at])) for at in ranked if cosines[at] > 0]
