"""Scoring an output against its source with a model that reads only so many tokens."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stylevis.language.diff import aligned_pieces

MOST_TOKENS = 250  # of each side, so that a pair fits in 512


def scores_in_pieces(
    sources: Sequence[str],
    outputs: Sequence[str],
    tokenizer: Any,
    score: Callable[[list[str], list[str]], np.ndarray],
) -> np.ndarray:
    """Return a row of scores for each pair: the mean over its aligned pieces, each weighted by its longer side.

    `score` gives a row for each pair of pieces. A piece with nothing on its other side gets zeros.
    """

    def fits(text: str) -> bool:
        return (
            len(text.encode()) <= MOST_TOKENS or len(tokenizer.tokenize(text, verbose=False)) <= MOST_TOKENS
        )

    cut = [aligned_pieces(source, output, fits) for source, output in zip(sources, outputs, strict=True)]
    pieces = [piece for own in cut for piece in own]
    scores = score([source for source, _ in pieces], [output for _, output in pieces])
    scores[[not (source.strip() and output.strip()) for source, output in pieces]] = 0
    weights = np.array([[max(len(source), len(output), 1)] for source, output in pieces])
    starts = np.cumsum([0, *map(len, cut)])[:-1]
    return np.asarray(np.add.reduceat(scores * weights, starts) / np.add.reduceat(weights, starts))
