"""The paper's section 3.5: n-gram counts, BeamScore (equation 2), and the beam search over candidates.

Where the paper is silent: a count enters as log(1 + n), 1 - sim has a floor, a token that was not suggested has a
sim of 0, and a path scores the sum of its steps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

WIDTH, FLOOR = 5, 0.05
# The paper defines sim only for suggested tokens. At 1, any other token's n-grams would count 1 / FLOOR times.
NOT_SUGGESTED = 0.0
MOST_NGRAMS = 700_000
START, END, _UNKNOWN, _FIRST_WORD = 1, 2, 3, 4
_WEIGHTS = np.array([1.0, 2, 3, 4])
_MASKS = np.array([2 ** (16 * order) - 1 for order in range(1, 5)], np.uint64)
_SHORTER = _MASKS >> np.uint64(16)
Option = tuple[str, float]  # a token, and its similarity to the one that it would replace


def beam_score(counts: np.ndarray, similarity: np.ndarray | float) -> np.ndarray:
    """`counts` ends in an axis of four: the unigram, bigram, trigram and 4-gram that end at a token."""
    return np.log1p(counts) @ _WEIGHTS / (4 * 10 * np.maximum(1 - similarity, FLOOR))


def _ids(tokens: Sequence[str], index: Mapping[str, int]) -> list[int]:
    return [index[token] + _FIRST_WORD if token in index else _UNKNOWN for token in tokens]


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Counts of up to four tokens. A key is their ids, 16 bits each, with the last token lowest."""

    keys: np.ndarray  # sorted
    counts: np.ndarray

    @classmethod
    def count(cls, tokens: Sequence[Sequence[str]], index: Mapping[str, int]) -> "Ngrams":
        """What occurs once is left out, and then the rarest until the rest fit. So no sentence can be read back."""
        ids = np.fromiter((i for row in tokens for i in (START, *_ids(row, index), END)), np.uint64)
        keys, whole = np.zeros(len(ids), np.uint64), np.ones(len(ids), bool)
        found = []
        for back in range(4):
            earlier = np.roll(ids, back)
            keys |= earlier << np.uint64(16 * back)
            whole &= (earlier != _UNKNOWN) & ((earlier != END) | (back == 0))
            distinct, counts = np.unique(keys[whole], return_counts=True)
            found.append((distinct[counts > 1], counts[counts > 1]))
        keys, counts = map(np.concatenate, zip(*found, strict=True))
        rarest = np.sort(counts)[-MOST_NGRAMS] if len(counts) > MOST_NGRAMS else 0
        return cls(keys[counts > rarest], counts[counts > rarest].astype(np.int32))

    def ending(self, histories: np.ndarray) -> np.ndarray:
        """For each key, the counts of its last one, two, three and four tokens."""
        asked = histories[..., None] & _MASKS
        at = np.minimum(self.keys.searchsorted(asked), len(self.keys) - 1)
        long_enough = asked > _SHORTER  # near the start there is no 4-gram yet
        return np.where((self.keys[at] == asked) & long_enough, self.counts[at], 0)

    def of(self, tokens: Sequence[str], index: Mapping[str, int]) -> int:
        """How often these tokens, four at most, stand together. 0 if too seldom to have been kept."""
        key = sum(each << 16 * back for back, each in enumerate(reversed(_ids(tokens, index))))
        return int(self.ending(np.array(key, np.uint64))[len(tokens) - 1])


def search(
    lattice: Sequence[Sequence[Option]], ngrams: Ngrams, index: Mapping[str, int], width: int = WIDTH
) -> tuple[list[int], float]:
    """The option that the best path takes at each position, and that path's score."""
    histories, scores, paths = np.array([START], np.uint64), np.zeros(1), [[]]  # type: ignore[var-annotated]
    steps = [(_ids([token for token, _ in each], index), [near for _, near in each]) for each in lattice]
    for is_fixed, run in groupby([*steps, ([END], [NOT_SUGGESTED])], lambda step: len(step[0]) == 1):
        if is_fixed:  # no path branches, so the whole run is scored at once
            ids, similarities = zip(*((token, near) for [token], [near] in run), strict=True)
            keys = np.array([_extended(each, ids) for each in histories.tolist()], np.uint64)
            scores = scores + beam_score(ngrams.ending(keys), np.array(similarities)).sum(axis=1)
            histories, paths = keys[:, -1], [path + [0] * len(ids) for path in paths]
            continue
        for options, nearness in run:
            longer = (histories[:, None] << np.uint64(16)) | np.array(options, np.uint64)
            totals = (scores[:, None] + beam_score(ngrams.ending(longer), np.array(nearness))).ravel()
            best = (-totals).argsort(kind="stable")[:width]
            histories, scores = longer.ravel()[best], totals[best]
            paths = [[*paths[at // len(options)], at % len(options)] for at in best.tolist()]
    return paths[scores.argmax()][:-1], float(scores.max())


def _extended(key: int, ids: Sequence[int]) -> list[int]:
    """The key after each of these tokens in turn."""
    return [key := (key << 16 | token) % 2**64 for token in ids]
