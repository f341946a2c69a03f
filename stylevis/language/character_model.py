"""A language model of characters, with interpolated absolute discounting. It learns from any language in seconds."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from stylevis.language.surface import normalise_surface
from stylevis.language.tokens import tokenize

ORDER, DISCOUNT = 6, 0.75
_START, _END = "\x02", "\x03"
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, for a rolling hash


class CharacterModel:
    def __init__(self, texts: Sequence[str]) -> None:
        self._tables = []
        for histories, ngrams in _hashes(*_encode(texts)):
            counts = (
                pd.DataFrame({"history": histories, "ngram": ngrams})
                .groupby("ngram")["history"]
                .agg(["first", "size"])
            )
            by_history = counts.groupby("first")["size"].agg(["sum", "size"])
            self._tables.append((counts["size"], by_history))

    def losses(self, texts: Sequence[str]) -> np.ndarray:
        """Return each text's mean loss for a character, in nats."""
        codes, is_predicted = _encode(texts)
        probabilities = np.full(is_predicted.sum(), 1 / (len(self._tables[0][0]) + 1))
        for (histories, ngrams), (counts, by_history) in zip(
            _hashes(codes, is_predicted), self._tables, strict=True
        ):
            total, continuations = by_history.reindex(histories, fill_value=0).to_numpy().T
            discounted = (counts.reindex(ngrams, fill_value=0).to_numpy() - DISCOUNT).clip(0)
            np.divide(
                discounted + DISCOUNT * continuations * probabilities,
                total,
                out=probabilities,
                where=total > 0,
            )
        owners = np.cumsum(~is_predicted)[is_predicted] // (ORDER - 1) - 1
        return np.bincount(owners, -np.log(probabilities)) / np.bincount(owners)


def _encode(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the code points of the normalised texts, each padded, and a mask of those that are not padding."""
    spelt = (" ".join(tokenize(normalise_surface(text))).replace(_START, "") for text in texts)
    joined = "".join(_START * (ORDER - 1) + text + _END for text in spelt)
    codes = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    return codes, codes != ord(_START)


def _hashes(codes: np.ndarray, is_predicted: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield for each order, from 1 up, a hash of each character's history, and one of the two together."""
    histories = np.zeros(len(codes), np.uint64)
    for _ in range(ORDER):
        ngrams = (histories + codes + np.uint64(1)) * _MULTIPLIER
        yield histories[is_predicted], ngrams[is_predicted]
        histories = np.roll(ngrams, 1)
