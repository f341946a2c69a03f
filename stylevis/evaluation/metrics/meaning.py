"""Three measures of meaning: embeddings' cosine, entailment, and `meaning_kept`, which is the one to cite."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from stylevis.evaluation import ngrams
from stylevis.evaluation.metric import MeanMetric, Metric, Need, changed
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language import classifiers, entailment
from stylevis.language.diff import aligned_pieces
from stylevis.language.embeddings import Encoder
from stylevis.language.surface import as_typed
from stylevis.language.tokens import letters_and_digits
from stylevis.options import Options, option
from stylevis.runtime import pretrained, results

MOST_TOKENS = 250  # of each side, so that a pair fits in 512
CONTENT_ORDERS = range(3, 7)
ROOT = 4


class Meaning(MeanMetric):
    name = "meaning"
    title = "meaning"
    summary = (
        "Meaning is the cosine of the embeddings of an output and its source. It can miss a changed fact."
    )
    rank = 42

    def values(self, rows: Rows, system: System) -> np.ndarray:
        cosines = np.ones(len(rows.inputs))
        if asked := changed(rows, system):
            embeddings = _embeddings(rows)
            sources, outputs = [rows.inputs[at] for at in asked], [system.outputs[at] for at in asked]
            cosines[asked] = _in_pieces(
                sources, outputs, embeddings.encoder.tokenizer, embeddings.cosines
            ).ravel()
        return cosines

    def signature(self, rows: Rows) -> str:
        return f"meaning:{pretrained.signature(pretrained.encoder_for(rows.language))}"


def _both_ways(first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """Return for each pair the probabilities of entailment forwards and backwards, and then of contradiction."""
    found = entailment.probabilities([*first, *second], [*second, *first], "Checking entailment")
    return np.hstack([column.reshape(2, -1).T for column in found.T])


class Entailment(Metric):
    name = "entailment"
    title = "entailment"
    summary = (
        "Entailment is the mean probability that an output follows from its source, and the source from it."
    )
    needs = (Need.ENGLISH,)
    rank = 43

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        """Return the probabilities of entailment both ways and of contradiction both ways, and a count."""
        found = np.tile([1.0, 1, 0, 0, 1], (len(rows.inputs), 1))
        if asked := changed(rows, system):
            sources = [as_typed(rows.inputs[at]) for at in asked]
            outputs = [as_typed(system.outputs[at]) for at in asked]
            found[asked, :4] = _in_pieces(
                sources, outputs, classifiers.load(pretrained.ENTAILMENT)[0], _both_ways
            )
        return found

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        return np.asarray(sums[:, :2].mean(axis=1) / sums[:, -1])

    def signature(self, rows: Rows) -> str:
        return f"entailment:{pretrained.signature(pretrained.ENTAILMENT)}"


class MeaningOptions(Options):
    entanglement: Literal["low", "medium", "high"] | None = option(
        None,
        "Meaning entanglement",
        "High if the style is part of the meaning, as sentiment is. By default, the dataset's tag.",
        on_page=False,
    )


class MeaningKept(MeanMetric):
    name = "meaning_kept"
    title = "meaning kept"
    summary = (
        "Meaning kept runs from 0 to 1. It rests on the embeddings' cosine with the source or the nearest reference: "
        "in English with entailment, unless the style is part of the meaning, and elsewhere with content recall."
    )
    options = MeaningOptions
    rank = 21

    def values(self, rows: Rows, system: System) -> np.ndarray:
        cosine = _nearest_cosine(rows, system)
        if self._formula(rows) == "recall+cosine":
            return np.asarray(np.sqrt(cosine * content_recall(rows, system)))
        if self._formula(rows) == "cosine":
            return cosine
        # A contradiction counts in full. The root spares a rewrite that only adds or drops a flourish.
        found = Entailment().measure(rows, system)
        follows, contradicts = found[:, :2].mean(axis=1), found[:, 2:4].mean(axis=1)
        return np.asarray((1 - contradicts) * (follows * cosine * _brevity(rows, system)) ** (1 / ROOT))

    def signature(self, rows: Rows) -> str:
        formula = self._formula(rows)
        parts = [Meaning(), Entailment()] if "entailment" in formula else [Meaning()]
        return "|".join([f"meaning_kept:{formula}", *(part.signature(rows) for part in parts)])

    def _formula(self, rows: Rows) -> str:
        """Entailment would punish a sentiment transfer for doing its job, and its model knows only English."""
        if rows.language != "en":
            return "recall+cosine"
        return "cosine" if self.settings(rows)["entanglement"] == "high" else "entailment+cosine"


def content_recall(rows: Rows, system: System) -> np.ndarray:
    """Return the mean of two recalls of character n-grams, each by the text that gives the highest.

    One is of the source's n-grams or a reference's. The other is of those that a reference keeps from the source.
    """
    references = rows.references or [[] for _ in rows.inputs]
    texts = [
        [output, source, *each]
        for output, source, each in zip(system.outputs, rows.inputs, references, strict=True)
    ]
    recalls = []
    for block in ngrams.blocks(texts, letters_and_digits, CONTENT_ORDERS[-1]):
        written = range(1, block.lengths.shape[1])
        of_a_text = np.fmax.reduce([_recall(block, [column]) for column in written])
        of_kept = np.fmax.reduce([_recall(block, [1, column]) for column in written[1:] or written])
        recalls.append(np.where(np.isnan(of_kept), of_a_text, (of_a_text + of_kept) / 2))
    recall = np.concatenate(recalls)
    return np.where(np.isnan(recall), 1, recall)  # where the texts are too short for any n-gram


def _recall(block: ngrams.NgramBlock, columns: list[int]) -> np.ndarray:
    """Return the output's mean recall of the n-grams that those texts share, or NaN where they share none."""
    summed, orders = np.zeros((2, len(block.lengths)))
    for grams in block.orders[CONTENT_ORDERS[0] - 1 :]:
        content = grams.counts[:, columns].min(axis=1)
        total = grams.by_row(content)
        summed += ngrams.ratio(grams.by_row(np.minimum(content, grams.counts[:, 0])), total)
        orders += total > 0
    return np.asarray(summed / np.where(orders, orders, np.nan))


def _brevity(rows: Rows, system: System) -> np.ndarray:
    """Return each output's length over that of the shortest of its source and references, at most 1."""

    def lengths(texts: Sequence[str]) -> np.ndarray:
        return np.array([len(letters_and_digits(text)) or 1 for text in texts], int)

    shortest, (owners, references) = lengths(rows.inputs), rows.rewrites
    np.minimum.at(shortest, owners, lengths(references))
    return np.asarray(np.minimum(lengths(system.outputs) / shortest, 1))


def _nearest_cosine(rows: Rows, system: System) -> np.ndarray:
    cosine = Meaning().measure(rows, system)[:, 0].copy()
    owners, references = rows.rewrites
    if references and changed(rows, system):
        outputs = [system.outputs[row] for row in owners]
        np.maximum.at(cosine, owners, _embeddings(rows).cosines(references, outputs).ravel())
    return np.where(system.blank, 0, cosine.clip(0, 1))


class _Embeddings:
    """It embeds each distinct text once for all the systems, and caches those that people wrote."""

    def __init__(self, rows: Rows) -> None:
        name = pretrained.encoder_for(rows.language)
        self.encoder = Encoder(name)
        texts = list(dict.fromkeys([*rows.inputs, *rows.rewrites[1]]))
        key = results.key(rows.fingerprint, "embeddings", pretrained.signature(name), texts)
        self._known = dict(
            zip(texts, results.cached_array(key, lambda: self.encoder.embed(texts)), strict=True)
        )

    def cosines(self, first: list[str], second: list[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys([*first, *second]) if text not in self._known]
        self._known.update(zip(new, self.encoder.embed(new), strict=True))
        return np.array(
            [[self._known[one] @ self._known[other]] for one, other in zip(first, second, strict=True)]
        )


_embeddings = lru_cache(maxsize=1)(_Embeddings)


def _in_pieces(
    sources: Sequence[str],
    outputs: Sequence[str],
    tokenizer: Any,
    score: Callable[[list[str], list[str]], np.ndarray],
) -> np.ndarray:
    """Score pairs with a model that reads only so many tokens: by the mean over aligned pieces, weighted by length.

    `score` gives a row for each pair of pieces. A piece with nothing on its other side gets zeros.
    """

    def fits(text: str) -> bool:
        return (
            len(text.encode()) <= MOST_TOKENS or len(tokenizer.tokenize(text, verbose=False)) <= MOST_TOKENS
        )

    cut = [aligned_pieces(source, output, fits) for source, output in zip(sources, outputs, strict=True)]
    pieces = [piece for pair in cut for piece in pair]
    scores = score([source for source, _ in pieces], [output for _, output in pieces])
    scores[[not (source.strip() and output.strip()) for source, output in pieces]] = 0
    weights = np.array([[max(len(source), len(output), 1)] for source, output in pieces])
    starts = np.cumsum([0, *map(len, cut)])[:-1]
    return np.asarray(np.add.reduceat(scores * weights, starts) / np.add.reduceat(weights, starts))
