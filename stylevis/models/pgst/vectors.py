"""Word vectors, trained on the corpus or read from a fastText file, and a word's nearest neighbours by cosine."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stylevis.errors import StyleVisError
from stylevis.language.tokens import is_word, normalise, tokenize
from stylevis.models.pgst.recipe import Recipe
from stylevis.models.pgst.vocabulary import Vocabulary
from stylevis.progress import Progress, silent
from stylevis.version import SEED

MOST_FROM_FILE = 30_000  # words beyond the corpus's own
_READ = 500_000
_TOKENS_TO_SEE = 40_000_000
_TOGETHER = 64


def train(
    tokens: Sequence[Sequence[str]], vocabulary: Vocabulary, recipe: Recipe, progress: Progress = silent
) -> np.ndarray:
    """Continuous bag of words with a window of 5. One thread, since more would give other vectors each time."""
    from gensim.models import FastText, Word2Vec

    progress("Training word vectors")
    epochs = int(np.clip(_TOKENS_TO_SEE / max(1, sum(map(len, tokens))), 5, 30))
    shared = {"vector_size": recipe.dimensions, "window": 5, "min_count": 2, "epochs": epochs}
    shared |= {"workers": 1, "seed": SEED}
    if recipe.subwords:
        model = FastText(tokens, min_n=5, max_n=5, bucket=200_000, **shared)
    else:
        model = Word2Vec(tokens, **shared)
    return _table(model.wv, vocabulary.words, {})


def read(file: Path, vocabulary: Vocabulary) -> tuple[Vocabulary, np.ndarray]:
    """The vectors of a `.bin` or `.vec` file, and the vocabulary with that file's commonest words added."""
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    try:
        if ".bin" in file.suffixes:
            vectors = load_facebook_vectors(str(file.resolve()))
        else:
            vectors = KeyedVectors.load_word2vec_format(
                str(file.resolve()), limit=_READ, unicode_errors="replace"
            )
    except Exception as error:  # gensim raises whatever the bytes happen to cause
        raise StyleVisError(
            f"{file} cannot be read as word vectors ({str(error)[:100]}). Give a fastText .bin, or a .vec "
            "whose first line holds the number of words and their dimension."
        ) from error
    spelling: dict[str, str] = {}
    for key in filter(None, vectors.index_to_key[:_READ]):
        if key == key.lower() and tokenize(key) == [normalise(key)] and is_word(key):
            spelling.setdefault(normalise(key), key)
    if sum(word in spelling for word in vocabulary.words[:1000]) < min(1000, len(vocabulary.words)) / 10:
        raise StyleVisError(
            f"{file} has few of the dataset's words. Give vectors for the dataset's language."
        )
    vocabulary = vocabulary.extended(
        [word for word in spelling if word not in vocabulary.index][:MOST_FROM_FILE]
    )
    return vocabulary, _table(vectors, vocabulary.words, spelling)


def _table(vectors: Any, words: list[str], spelling: dict[str, str]) -> np.ndarray:
    """Unit rows, and zeros for what has no vector or is not a word."""
    table = np.zeros((len(words), vectors.vector_size), np.float32)
    for at, word in enumerate(words):
        if is_word(word) and (key := spelling.get(word, word)) in vectors:
            table[at] = vectors[key]
    return unit(table)


def unit(table: np.ndarray) -> np.ndarray:
    return table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9)


def nearest(table: np.ndarray, words: Sequence[int], count: int) -> Iterator[list[tuple[int, float]]]:
    """Equation 1, for each word against every other: the nearest first, each with its cosine."""
    count = min(count, len(table) - 1)
    for start in range(0, len(words), _TOGETHER):
        own = list(words[start : start + _TOGETHER])
        for word, distances in zip(own, -table[own] @ table.T, strict=True):
            distances[word] = np.inf
            best = np.argpartition(distances, count)[:count]
            cosines = (table[best] * table[word]).sum(axis=1)  # again, as a batch rounds in its own way
            yield [(int(best[at]), float(cosines[at])) for at in np.argsort(-cosines) if cosines[at] > 0]
