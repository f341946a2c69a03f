"""The paper's section 3.5: n-gram counts, BeamScore (equation 2), and the beam search over candidates.

Where the paper is silent: a count enters as log(1 + n), 1 - sim has a floor, a token that was not suggested has a
sim of 0, and a path scores the sum of its steps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

WIDTH = 5
LEAST_DISTANCE = 0.05  # the floor of 1 - sim
# The paper defines sim only for suggested tokens. At 1, any other token's n-grams would count 20 times.
NOT_SUGGESTED = 0.0
MOST_NGRAMS = 700_000

_LONGEST = 4  # tokens in an n-gram
_WEIGHTS = np.array([1.0, 2.0, 3.0, 4.0])  # of the unigram, bigram, trigram and 4-gram

# An n-gram's key is its tokens' ids side by side in 64 bits, with the last token lowest. No id is 0.
_BITS = 16
_START = 1
_END = 2
_UNKNOWN = 3
_FIRST_WORD = 4
_MASKS = np.array([2 ** (_BITS * length) - 1 for length in range(1, _LONGEST + 1)], np.uint64)
_SHORTER_MASKS = _MASKS >> np.uint64(_BITS)

Option = tuple[str, float]  # a token, and its similarity to the one that it would replace


def beam_score(counts: np.ndarray, similarity: np.ndarray | float) -> np.ndarray:
    """`counts` ends in an axis of four: the unigram, bigram, trigram and 4-gram that end at a token."""
    distance = np.maximum(1 - similarity, LEAST_DISTANCE)
    return np.log1p(counts) @ _WEIGHTS / (_LONGEST * _WEIGHTS.sum() * distance)


def _ids(tokens: Sequence[str], index: Mapping[str, int]) -> list[int]:
    return [index[token] + _FIRST_WORD if token in index else _UNKNOWN for token in tokens]


def _keys_after(key: int, ids: Sequence[int]) -> list[int]:
    """Return the key after each of these tokens in turn. The oldest token falls off the top."""
    keys = []
    for token in ids:
        key = ((key << _BITS) | token) % 2 ** (_BITS * _LONGEST)
        keys.append(key)
    return keys


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Counts of up to four tokens."""

    keys: np.ndarray  # sorted
    counts: np.ndarray

    @classmethod
    def count(cls, tokens: Sequence[Sequence[str]], index: Mapping[str, int]) -> "Ngrams":
        """What occurs once is left out, and then the rarest until the rest fit. So no sentence can be read back."""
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
        if len(counts) > MOST_NGRAMS:
            is_kept = counts > np.sort(counts)[-MOST_NGRAMS]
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
        """Return how often these tokens, four at most, stand together. 0 if too seldom to have been kept."""
        key = _keys_after(0, _ids(tokens, index))[-1]
        counts = self.ending(np.array(key, np.uint64))
        return int(counts[len(tokens) - 1])


class _Step(NamedTuple):
    """The approach at one position."""

    ids: list[int]
    similarities: list[float]


class _Beam:
    """The best paths so far. Each has the key of its last tokens, its score, and the option taken at each step."""

    def __init__(self, ngrams: Ngrams, width: int) -> None:
        self.ngrams = ngrams
        self.width = width
        self.histories = np.array([_START], np.uint64)
        self.scores = np.zeros(1)
        self.paths: list[list[int]] = [[]]

    def follow(self, steps: Sequence[_Step]) -> None:
        """Take steps of one option each. No path branches, so they are all scored at once."""
        ids = [step.ids[0] for step in steps]
        similarities = np.array([step.similarities[0] for step in steps])
        keys = np.array([_keys_after(history, ids) for history in self.histories.tolist()], np.uint64)
        self.scores = self.scores + beam_score(self.ngrams.ending(keys), similarities).sum(axis=1)
        self.histories = keys[:, -1]
        self.paths = [path + [0] * len(steps) for path in self.paths]

    def branch(self, step: _Step) -> None:
        """Extend every path by every option, and keep the best."""
        keys = (self.histories[:, None] << np.uint64(_BITS)) | np.array(step.ids, np.uint64)
        totals = self.scores[:, None] + beam_score(self.ngrams.ending(keys), np.array(step.similarities))
        best = np.argsort(-totals, axis=None, kind="stable")[: self.width]
        self.histories = keys.ravel()[best]
        self.scores = totals.ravel()[best]
        paths = []
        for at in best.tolist():
            path, option = divmod(at, len(step.ids))
            paths.append([*self.paths[path], option])
        self.paths = paths


def search(
    lattice: Sequence[Sequence[Option]], ngrams: Ngrams, index: Mapping[str, int], width: int = WIDTH
) -> tuple[list[int], float]:
    """Return the option that the best path takes at each position, and that path's score."""
    steps = []
    for approach in lattice:
        tokens = [token for token, _ in approach]
        steps.append(_Step(_ids(tokens, index), [similarity for _, similarity in approach]))
    steps.append(_Step([_END], [NOT_SUGGESTED]))

    beam = _Beam(ngrams, width)
    for is_fixed, run in groupby(steps, key=lambda step: len(step.ids) == 1):
        if is_fixed:
            beam.follow(list(run))
        else:
            for step in run:
                beam.branch(step)
    best_path = beam.paths[beam.scores.argmax()]
    return best_path[: len(lattice)], float(beam.scores.max())
