"""A trained PGST model, and its two files: arrays as compressed safetensors, and words as compressed JSON."""

import json
import lzma
import sys
from collections.abc import Callable, Iterable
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
from stylevis.models.pgst import morphology, networks, vocabulary
from stylevis.models.pgst.beam import Ngrams
from stylevis.models.pgst.card import PgstRecipe
from stylevis.models.pgst.networks import SentenceClassifier
from stylevis.models.pgst.vocabulary import WordIndex
from stylevis.models.requests import NearWord

ARRAYS = "weights.safetensors.xz"
WORDS = "words.json.xz"
_MIN_LABELLED = 5  # words that lean toward each label
_SCALE = ":scale"  # ends the name of a quantised matrix's scales
_INT8_MAX = 127
_MIN_MAGNITUDE = 1e-9  # so that a row of zeros has a scale too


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
        return None if at is None else int(self.word_sides[based_on][at] > 0.5)

    def neighbours(self, word: str, count: int) -> list[tuple[str, float]]:
        return self.neighbours_of([word], count).get(word, [])

    def neighbours_of(self, words: Iterable[str], count: int) -> dict[str, list[tuple[str, float]]]:
        """Return the nearest words and their cosines, less slurs, for those that the vocabulary has."""
        known = [word for word in words if word in self.vocabulary.index]
        rows = [self.vocabulary.index[word] for word in known]
        found = {}
        for word, nearest in zip(known, vocabulary.nearest(self.vectors, rows, count), strict=True):
            spelt = [(self.vocabulary.words[row], cosine) for row, cosine in nearest]
            found[word] = [(other, cosine) for other, cosine in spelt if other not in SLURS]
        return found

    def neighbourhood(
        self, word: str, side_of: Callable[[str], int | None], count: int = 20
    ) -> list[NearWord]:
        """Return the word and then its neighbours, projected by PCA as in the paper's Figure 4."""
        near = [(word, 1.0), *self.neighbours(word, count)]
        if len(near) < 3:  # fewer points span no plane
            return []
        table = self.vectors[[self.vocabulary.index[each] for each, _ in near]]
        directions, sizes, _ = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
        points = (directions * sizes)[:, :2].tolist()  # a single column, if the vectors have one dimension
        return [
            NearWord(each, cosine, side_of(each), point[0], point[-1])
            for (each, cosine), point in zip(near, points, strict=True)
        ]

    def similarity(self, word: str, other: str) -> float | None:
        """Return their cosine, or None if either has no vector."""
        index = self.vocabulary.index
        if word not in index or other not in index:
            return None
        return (
            float(self.vectors[index[word]] @ self.vectors[index[other]]) or None
        )  # a missing vector is zeros


def train(rows: Labelled, dev: Labelled, styles: tuple[str, str], tagger: Tagger, recipe: PgstRecipe) -> Pgst:
    progress.report("Counting words")
    # Without one string for each distinct token, they take a gigabyte.
    tokens = [list(map(sys.intern, tokenize(text))) for text in rows.texts]
    words = vocabulary.count_words(rows.texts, tokens, rows.sides, tagger)
    leans = words.leans[words.labelled()]
    if min((leans > 0).sum(), (leans < 0).sum()) < _MIN_LABELLED:
        raise StyleVisError(
            f"Only {len(leans)} adjectives, adverbs, verbs and nouns lean toward one label, and PGST needs "
            f"{_MIN_LABELLED} for each. Train on more rows: it takes thousands to work well."
        )
    ngrams = Ngrams.count(tokens, words.index)
    if recipe.vectors_file:
        progress.report("Reading word vectors")
        words, table = vocabulary.read_vectors(Path(recipe.vectors_file), words)
    else:
        table = vocabulary.train_vectors(tokens, words, recipe)
    del tokens  # the networks need the memory
    word_sides = {
        "character": networks.label_by_characters(words),
        "word": networks.label_by_vectors(words, table),
    }
    sentence_classifier = networks.train_sentence_classifier(rows, dev, tagger.language, words, table, recipe)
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


def _quantised(name: str, matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Return a matrix as signed bytes, with a scale for each row."""
    scale = np.abs(matrix).max(axis=1, keepdims=True).clip(_MIN_MAGNITUDE) / _INT8_MAX
    return {name: np.round(matrix / scale).astype(np.int8), name + _SCALE: scale.astype(np.float32)}


def _dequantised(name: str, arrays: dict[str, np.ndarray]) -> np.ndarray:
    return arrays[name] * arrays.get(name + _SCALE, 1)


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
    with store.reading(folder):
        arrays = safetensors.numpy.load(lzma.decompress((folder / ARRAYS).read_bytes()))
        lists = json.loads(lzma.decompress((folder / WORDS).read_bytes()))
        words = WordIndex(lists["words"], arrays["counts"], lists["tags"])
        shared_embedding = "classifier.embeddings.1.weight" not in arrays
        sentence_classifier = SentenceClassifier(words, lists["ignored"], shared_embedding)
        network = sentence_classifier.network
        weights = {
            name: torch.tensor(_dequantised(f"classifier.{name}", arrays)) for name in network.state_dict()
        }
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:  # the two files are of different models
            raise store.damaged(folder, error) from error
        return Pgst(
            language=language,
            styles=styles,
            vocabulary=words,
            stems=lists["stems"],
            vectors=vocabulary.unit(_dequantised("vectors", arrays)),
            word_sides={name: arrays[f"sides.{name}"] for name in ("character", "word")},
            ngrams=Ngrams(np.cumsum(arrays["ngram_steps"]), arrays["ngram_counts"]),
            classifier=sentence_classifier,
        )
