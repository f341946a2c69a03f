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

from stylevis.errors import StyleVisError
from stylevis.evaluation.accuracy import Labelled
from stylevis.language.lexicon import SLURS, known_names
from stylevis.language.taggers import Tagger
from stylevis.language.tokens import tokenize
from stylevis.models import damage
from stylevis.models.explanation import Neighbour
from stylevis.models.pgst import classifier, morphology, vectors, vocabulary, word_labels
from stylevis.models.pgst.beam import Ngrams
from stylevis.models.pgst.classifier import SentenceClassifier
from stylevis.models.pgst.recipe import Recipe
from stylevis.models.pgst.vocabulary import Vocabulary
from stylevis.progress import Progress, silent

ARRAYS, WORDS = "weights.safetensors.xz", "words.json.xz"
_LEAST_LABELLED = 5


@dataclass(frozen=True, eq=False)
class Pgst:
    language: str
    styles: tuple[str, str]
    vocabulary: Vocabulary
    stems: list[str]
    vectors: np.ndarray
    word_sides: dict[
        str, np.ndarray
    ]  # for "character" and "word": each word's probability of the second label
    ngrams: Ngrams
    classifier: SentenceClassifier

    @cached_property
    def morphology(self) -> morphology.English | morphology.Affixes:
        return (
            morphology.English() if self.language == "en" else morphology.Affixes(self.vocabulary, self.stems)
        )

    def is_name(self, word: str) -> bool:
        return self.vocabulary.tag(word) == "PROPN" or word in known_names(self.language)

    def side_of(self, word: str, based_on: str = "character") -> int | None:
        at = self.vocabulary.index.get(word)
        return None if at is None else int(self.word_sides[based_on][at] > 0.5)

    def neighbours(self, word: str, count: int) -> list[tuple[str, float]]:
        return self.neighbours_of([word], count).get(word, [])

    def neighbours_of(self, words: Iterable[str], count: int) -> dict[str, list[tuple[str, float]]]:
        """For those that the vocabulary has."""
        spelt, index = self.vocabulary.words, self.vocabulary.index
        known = [index[word] for word in words if word in index]
        return {
            spelt[word]: [(spelt[other], cosine) for other, cosine in found if spelt[other] not in SLURS]
            for word, found in zip(known, vectors.nearest(self.vectors, known, count), strict=True)
        }

    def neighbourhood(self, word: str, count: int = 20) -> list[Neighbour]:
        """The word and then its neighbours, by PCA, as in the paper's Figure 4."""
        near = [(word, 1.0), *self.neighbours(word, count)]
        if len(near) < 3:
            return []
        table = self.vectors[[self.vocabulary.index[each] for each, _ in near]]
        directions, sizes, _ = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
        places = (directions * sizes)[:, :2].tolist()
        return [
            Neighbour(each, cosine, self.side_of(each) or 0, place[0], place[-1])
            for (each, cosine), place in zip(near, places, strict=True)
        ]

    def similarity(self, word: str, other: str) -> float | None:
        index = self.vocabulary.index
        known = word in index and other in index
        return (float(self.vectors[index[word]] @ self.vectors[index[other]]) or None) if known else None


def train(
    rows: Labelled,
    dev: Labelled,
    styles: tuple[str, str],
    tagger: Tagger,
    recipe: Recipe,
    progress: Progress = silent,
) -> Pgst:
    progress("Counting words")
    pool: dict[str, str] = {}  # one string for each distinct token, or they take a gigabyte
    tokens = [[pool.setdefault(token, token) for token in tokenize(text)] for text in rows.texts]
    words = vocabulary.count(rows.texts, tokens, rows.sides, tagger, progress)
    leans = words.leans[words.labelled()]
    if min((leans > 0).sum(), (leans < 0).sum()) < _LEAST_LABELLED:
        raise StyleVisError(
            f"Only {len(leans)} adjectives, adverbs, verbs and nouns lean toward one label, and PGST needs "
            f"{_LEAST_LABELLED} for each. Train on more rows: it takes thousands to work well."
        )
    ngrams = Ngrams.count(tokens, words.index)
    if recipe.vectors_file:
        progress("Reading word vectors")
        words, table = vectors.read(Path(recipe.vectors_file), words)
    else:
        table = vectors.train(tokens, words, recipe, progress)
    del tokens
    sides = {
        "character": word_labels.by_characters(words, progress),
        "word": word_labels.by_vectors(words, table),
    }
    sentences = classifier.train(rows, dev, tagger.language, words, table, recipe, progress=progress)
    stems = morphology.stems_of(words.words, tagger.language)
    return Pgst(tagger.language, styles, words, stems, table, sides, ngrams, sentences)


def _bytes(name: str, table: np.ndarray) -> dict[str, np.ndarray]:
    """A matrix as signed bytes, with a scale for each row."""
    scale = np.abs(table).max(axis=1, keepdims=True).clip(1e-9) / 127
    return {name: np.round(table / scale).astype(np.int8), f"{name}:scale": scale.astype(np.float32)}


def save(model: Pgst, folder: Path) -> None:
    arrays = _bytes("vectors", model.vectors) | {"counts": model.vocabulary.counts}
    arrays |= {f"sides.{name}": sides.astype(np.float16) for name, sides in model.word_sides.items()}
    arrays |= {
        "ngram_steps": np.diff(model.ngrams.keys, prepend=np.uint64(0)),
        "ngram_counts": model.ngrams.counts,
    }
    for name, tensor in model.classifier.network.state_dict().items():
        key = f"classifier.{name}"
        arrays |= _bytes(key, tensor.numpy()) if tensor.dim() == 2 else {key: tensor.numpy()}
    words = {"words": model.vocabulary.words, "tags": model.vocabulary.tags, "stems": model.stems}
    words["ignored"] = sorted(model.classifier.ignored)
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    (folder / ARRAYS).write_bytes(lzma.compress(safetensors.numpy.save(contiguous)))
    (folder / WORDS).write_bytes(lzma.compress(json.dumps(words).encode()))


def load(folder: Path, language: str, styles: tuple[str, str]) -> Pgst:
    damage.check(folder)
    try:
        stored = safetensors.numpy.load(lzma.decompress((folder / ARRAYS).read_bytes()))
        listed = json.loads(lzma.decompress((folder / WORDS).read_bytes()))
        arrays = {
            name: array * stored.get(f"{name}:scale", 1) for name, array in stored.items() if ":" not in name
        }
        words = Vocabulary(listed["words"], arrays["counts"], listed["tags"])
        sentences = SentenceClassifier(
            words, listed["ignored"], "classifier.embeddings.1.weight" not in arrays
        )
        sentences.network.load_state_dict(
            {name: torch.tensor(arrays[f"classifier.{name}"]) for name in sentences.network.state_dict()}
        )
        sides = {name: arrays[f"sides.{name}"] for name in ("character", "word")}
        ngrams = Ngrams(np.cumsum(arrays["ngram_steps"]), arrays["ngram_counts"])
        return Pgst(
            language,
            styles,
            words,
            listed["stems"],
            vectors.unit(arrays["vectors"]),
            sides,
            ngrams,
            sentences,
        )
    except (
        OSError,
        ValueError,
        KeyError,
        RuntimeError,
        lzma.LZMAError,
        safetensors.SafetensorError,
    ) as error:
        raise damage.damaged(folder, error) from error
