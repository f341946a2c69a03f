"""A trained PGST model, and its two files: arrays as compressed safetensors, and words as compressed JSON."""

import json
import lzma
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from stylevis import progress
from stylevis.errors import StyleVisError
from stylevis.evaluation.classifier_accuracy import Labelled
from stylevis.language.lexicon import SLURS, known_names
from stylevis.language.taggers import Tagger
from stylevis.language.tokens import tokenize
from stylevis.models import store
from stylevis.models.pgst import classifier, morphology, vectors, vocabulary, word_labels
from stylevis.models.pgst.beam import Ngrams
from stylevis.models.pgst.classifier import SentenceClassifier
from stylevis.models.pgst.recipe import PgstRecipe
from stylevis.models.pgst.vocabulary import WordIndex
from stylevis.models.requests import NearWord

ARRAYS = "weights.safetensors.xz"
WORDS = "words.json.xz"
_LEAST_LABELLED = 5  # words that lean toward each label
_LEAST_TO_PLOT = 3  # fewer points span no plane
_SCALE = ":scale"  # ends the name of a quantised matrix's scales
_LARGEST_BYTE = 127
_LEAST_MAGNITUDE = 1e-9  # so that a row of zeros has a scale too
_READ_ERRORS = (OSError, ValueError, KeyError, RuntimeError, lzma.LZMAError, safetensors.SafetensorError)


@dataclass(frozen=True, eq=False)
class Pgst:
    language: str
    styles: tuple[str, str]
    vocabulary: WordIndex
    stems: list[str]
    vectors: np.ndarray
    # By the "character" classifier and by the "word" one: each word's probability of the second label.
    word_sides: dict[str, np.ndarray]
    ngrams: Ngrams
    classifier: SentenceClassifier

    @cached_property
    def morphology(self) -> morphology.English | morphology.Affixes:
        if self.language == "en":
            return morphology.English()
        return morphology.Affixes(self.vocabulary, self.stems)

    def is_name(self, word: str) -> bool:
        return self.vocabulary.tag(word) == "PROPN" or word in known_names(self.language)

    def side_of(self, word: str, based_on: str = "character") -> int | None:
        at = self.vocabulary.index.get(word)
        if at is None:
            return None
        return int(self.word_sides[based_on][at] > 0.5)

    def neighbours(self, word: str, count: int) -> list[tuple[str, float]]:
        return self.neighbours_of([word], count).get(word, [])

    def neighbours_of(self, words: Iterable[str], count: int) -> dict[str, list[tuple[str, float]]]:
        """Return the nearest words and their cosines, less slurs, for those that the vocabulary has."""
        known = [word for word in words if word in self.vocabulary.index]
        rows = [self.vocabulary.index[word] for word in known]
        found = {}
        for word, nearest in zip(known, vectors.nearest(self.vectors, rows, count), strict=True):
            spelt = [(self.vocabulary.words[row], cosine) for row, cosine in nearest]
            found[word] = [(other, cosine) for other, cosine in spelt if other not in SLURS]
        return found

    def neighbourhood(self, word: str, count: int = 20) -> list[NearWord]:
        """Return the word and then its neighbours, by PCA, as in the paper's Figure 4."""
        near = [(word, 1.0), *self.neighbours(word, count)]
        if len(near) < _LEAST_TO_PLOT:
            return []
        table = self.vectors[[self.vocabulary.index[each] for each, _ in near]]
        directions, sizes, _ = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
        places = (directions * sizes)[:, :2].tolist()  # a single column, if the vectors have one dimension
        found = []
        for (each, cosine), place in zip(near, places, strict=True):
            side = self.side_of(each)
            assert side is not None  # it has a vector, so the vocabulary has it
            found.append(NearWord(word=each, similarity=cosine, side=side, x=place[0], y=place[-1]))
        return found

    def similarity(self, word: str, other: str) -> float | None:
        """Return their cosine, or None if either has no vector."""
        index = self.vocabulary.index
        if word not in index or other not in index:
            return None
        cosine = float(self.vectors[index[word]] @ self.vectors[index[other]])
        if cosine == 0:  # a row of zeros stands for no vector
            return None
        return cosine


def train(rows: Labelled, dev: Labelled, styles: tuple[str, str], tagger: Tagger, recipe: PgstRecipe) -> Pgst:
    progress.report("Counting words")
    tokens = _tokenize_all(rows.texts)
    words = vocabulary.count(rows.texts, tokens, rows.sides, tagger)
    _check_enough_lean(words)
    ngrams = Ngrams.count(tokens, words.index)
    if recipe.vectors_file:
        progress.report("Reading word vectors")
        words, table = vectors.read(Path(recipe.vectors_file), words)
    else:
        table = vectors.train(tokens, words, recipe)
    del tokens  # the networks need the memory
    word_sides = {
        "character": word_labels.by_characters(words),
        "word": word_labels.by_vectors(words, table),
    }
    sentence_classifier = classifier.train(
        rows, dev, language=tagger.language, vocabulary=words, vectors=table, recipe=recipe
    )
    return Pgst(
        language=tagger.language,
        styles=styles,
        vocabulary=words,
        stems=morphology.stems_of(words.words, tagger.language),
        vectors=table,
        word_sides=word_sides,
        ngrams=ngrams,
        classifier=sentence_classifier,
    )


def _tokenize_all(texts: Iterable[str]) -> list[list[str]]:
    """Tokenise with one string for each distinct token, or they take a gigabyte."""
    distinct: dict[str, str] = {}
    rows = []
    for text in texts:
        rows.append([distinct.setdefault(token, token) for token in tokenize(text)])
    return rows


def _check_enough_lean(words: WordIndex) -> None:
    leans = words.leans[words.labelled()]
    if min((leans > 0).sum(), (leans < 0).sum()) < _LEAST_LABELLED:
        raise StyleVisError(
            f"Only {len(leans)} adjectives, adverbs, verbs and nouns lean toward one label, and PGST needs "
            f"{_LEAST_LABELLED} for each. Train on more rows: it takes thousands to work well."
        )


def _quantised(name: str, matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Return a matrix as signed bytes, with a scale for each row."""
    scale = np.abs(matrix).max(axis=1, keepdims=True).clip(_LEAST_MAGNITUDE) / _LARGEST_BYTE
    return {name: np.round(matrix / scale).astype(np.int8), name + _SCALE: scale.astype(np.float32)}


def _restored(name: str, arrays: dict[str, np.ndarray]) -> np.ndarray:
    if name + _SCALE in arrays:
        return arrays[name] * arrays[name + _SCALE]
    return arrays[name]


def save(model: Pgst, folder: Path) -> None:
    arrays = _quantised("vectors", model.vectors)
    arrays["counts"] = model.vocabulary.counts
    for name, sides in model.word_sides.items():
        arrays[f"sides.{name}"] = sides.astype(np.float16)
    # The steps between sorted keys compress better than the keys.
    arrays["ngram_steps"] = np.diff(model.ngrams.keys, prepend=np.uint64(0))
    arrays["ngram_counts"] = model.ngrams.counts
    for name, tensor in model.classifier.network.state_dict().items():
        if tensor.dim() == 2:
            arrays |= _quantised(f"classifier.{name}", tensor.numpy())
        else:
            arrays[f"classifier.{name}"] = tensor.numpy()
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    (folder / ARRAYS).write_bytes(lzma.compress(safetensors.numpy.save(contiguous)))

    lists = {
        "words": model.vocabulary.words,
        "tags": model.vocabulary.tags,
        "stems": model.stems,
        "ignored": sorted(model.classifier.ignored),
    }
    (folder / WORDS).write_bytes(lzma.compress(json.dumps(lists).encode()))


def load(folder: Path, language: str, styles: tuple[str, str]) -> Pgst:
    store.verify_checksums(folder)
    try:
        return _read(folder, language, styles)
    except _READ_ERRORS as error:
        raise store.damaged(folder, error) from error


def _read(folder: Path, language: str, styles: tuple[str, str]) -> Pgst:
    arrays = safetensors.numpy.load(lzma.decompress((folder / ARRAYS).read_bytes()))
    lists = json.loads(lzma.decompress((folder / WORDS).read_bytes()))
    words = WordIndex(lists["words"], arrays["counts"], lists["tags"])

    shared_embedding = "classifier.embeddings.1.weight" not in arrays
    sentence_classifier = SentenceClassifier(words, lists["ignored"], shared_embedding)
    network = sentence_classifier.network
    weights = {name: torch.tensor(_restored(f"classifier.{name}", arrays)) for name in network.state_dict()}
    network.load_state_dict(weights)
    return Pgst(
        language=language,
        styles=styles,
        vocabulary=words,
        stems=lists["stems"],
        vectors=vectors.unit(_restored("vectors", arrays)),
        word_sides={name: arrays[f"sides.{name}"] for name in ("character", "word")},
        ngrams=Ngrams(np.cumsum(arrays["ngram_steps"]), arrays["ngram_counts"]),
        classifier=sentence_classifier,
    )
