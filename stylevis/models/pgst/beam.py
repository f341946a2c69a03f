"""The paper's section 3.5: n-gram counts, BeamScore (equation 2), and the beam search over candidates.

Where the paper is silent: a count enters as log(1 + n), 1 - sim has a floor, a token that was not suggested has a
sim of 0, and a path scores the sum of its steps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

WIDTH = 5
MIN_DISTANCE = 0.05  # the floor of 1 - sim
# The paper defines sim only for suggested tokens. At 1, any other token's n-grams would count 20 times.
NOT_SUGGESTED = 0.0
MAX_NGRAMS = 700_000

_LONGEST = 4  # tokens in an n-gram
_WEIGHTS = np.array([1.0, 2.0, 3.0, 4.0])  # of the unigram, bigram, trigram and 4-gram

# An n-gram's key is its tokens' ids side by side in 64 bits, with the last token lowest. No id is 0.
_BITS = 16
_START, _END, _UNKNOWN, _FIRST_WORD = 1, 2, 3, 4
_MASKS = np.array([2 ** (_BITS * length) - 1 for length in range(1, _LONGEST + 1)], np.uint64)
_SHORTER_MASKS = _MASKS >> np.uint64(_BITS)

Option = tuple[str, float]  # a token, and its similarity to the one that it would replace


def beam_score(counts: np.ndarray, similarity: np.ndarray | float) -> np.ndarray:
    """Apply equation 2. The last axis of `counts` has the 1-, 2-, 3- and 4-gram that end at a token."""
    distance = np.maximum(1 - similarity, MIN_DISTANCE)
    return np.log1p(counts) @ _WEIGHTS / (_LONGEST * _WEIGHTS.sum() * distance)


def _ids(tokens: Sequence[str], index: Mapping[str, int]) -> list[int]:
    return [index[token] + _FIRST_WORD if token in index else _UNKNOWN for token in tokens]


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Counts of up to four tokens."""

    keys: np.ndarray  # sorted
    counts: np.ndarray

    @classmethod
    def count(cls, tokens: Sequence[Sequence[str]], index: Mapping[str, int]) -> "Ngrams":
        """Count the n-grams that occur twice or more, so that no sentence can be read back. The commonest are kept."""
        rows = ([_START, *_ids(row, index), _END] for row in tokens)
        ids = np.fromiter(chain.from_iterable(rows), np.uint64)
        key_at = np.zeros(len(ids), np.uint64)  # of the n-gram that ends at each position
        is_countable = np.ones(len(ids), bool)
        found_keys = []
        found_counts = []
        for back in range(_LONGEST):
            earlier = np.roll(ids, back)
            key_at |= earlier << np.uint64(_BITS * back)
            is_countable &= earlier != _UNKNOWN
            if back > 0:  # no n-gram reaches into the text before
                is_countable &= earlier != _END
            keys, counts = np.unique(key_at[is_countable], return_counts=True)
            found_keys.append(keys[counts > 1])
            found_counts.append(counts[counts > 1])
        keys = np.concatenate(found_keys)
        counts = np.concatenate(found_counts)
        if len(counts) > MAX_NGRAMS:
            is_kept = counts > np.sort(counts)[-MAX_NGRAMS]
            keys = keys[is_kept]
            counts = counts[is_kept]
        return cls(keys, counts.astype(np.int32))

    def ending(self, histories: np.ndarray) -> np.ndarray:
        """For each key, return the counts of its last one, two, three and four tokens."""
        asked = histories[..., None] & _MASKS
        at = np.minimum(self.keys.searchsorted(asked), len(self.keys) - 1)
        long_enough = asked > _SHORTER_MASKS  # near the start there is no 4-gram yet
        return np.where((self.keys[at] == asked) & long_enough, self.counts[at], 0)

    def of(self, tokens: Sequence[str], index: Mapping[str, int]) -> int:
        """Return the count of an n-gram, or 0 if it was too rare to keep."""
        key = sum(token << _BITS * back for back, token in enumerate(reversed(_ids(tokens, index))))
        return int(self.ending(np.array(key, np.uint64))[len(tokens) - 1])


def search(
    lattice: Sequence[Sequence[Option]], ngrams: Ngrams, index: Mapping[str, int], width: int = WIDTH
) -> tuple[list[int], float]:
    """Return the option that the best path takes at each position, and that path's score."""
    steps = [
        (_ids([token for token, _ in options], index), [sim for _, sim in options]) for options in lattice
    ]
    histories, scores = np.array([_START], np.uint64), np.zeros(1)
    paths: list[list[int]] = [[]]
    for ids, similarities in [*steps, ([_END], [NOT_SUGGESTED])]:
        # Extend every path by every option. The oldest token is shifted out of the key.
        keys = (histories[:, None] << np.uint64(_BITS)) | np.array(ids, np.uint64)
        totals = scores[:, None] + beam_score(ngrams.ending(keys), np.array(similarities))
        best = np.argsort(-totals, axis=None, kind="stable")[:width]
        histories, scores = keys.ravel()[best], totals.ravel()[best]
        paths = [[*paths[at // len(ids)], at % len(ids)] for at in best.tolist()]
    return paths[0][:-1], float(scores[0])
