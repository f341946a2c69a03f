"""Held-out rows that nearly equal a row of an earlier split.

MinHash proposes rows that share most words on a side. Each is then compared in order, with a word weighing more
the rarer it is, so that neither a template nor a stock phrase makes a leak.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel
from rensa import RMinHash, RMinHashLSH

from stylevis.analysis.audit.check import Audited, Fault, RowCheck
from stylevis.analysis.audit.checks.repeats import HELD_APART, NONE, first_alike
from stylevis.language.coded import Coded
from stylevis.language.diff import differences

LEAST_LIKENESS = 0.75  # the share of their weight that two rows have in common
LEAST_SOURCE_LIKENESS = 0.9  # which is enough alone
LEAST_BITS = 26  # in common; a word in one row of a thousand has 10
# These propose 99% of texts that share 80% of their words, and 2% of those that share a third.
PERMUTATIONS, BANDS = 96, 16
TEMPLATE_SHARE = 0.3  # a word in more rows than this proposes nothing
MOST_COMPARED = 20  # for each earlier row
_AT_ONCE = 500


class _Words:
    """A side's texts, as those of their tokens that have weight."""

    def __init__(self, side: Coded, bits: np.ndarray) -> None:
        self.weights = side.sums(bits)
        self._tokens = np.concatenate([block.tokens[bits[block.tokens] > 0] for _, block in side.blocks()])
        self._edges = np.append(0, np.cumsum(side.sums(bits > 0))).tolist()

    def __getitem__(self, row: int) -> list[int]:
        return self._tokens[self._edges[row] : self._edges[row + 1]].tolist()


class _Rows:
    def __init__(self, sides: list[Coded]) -> None:
        vocabulary, every = sides[0].vocabulary, np.arange(len(sides[0].vocabulary))
        texts = np.max([side.presence(every).getnnz(axis=0) for side in sides], axis=0)
        shares = np.maximum(texts, 1) / len(sides[0])
        bits = np.where(vocabulary.is_word, -np.log2(shares), 0)
        self.sides = [_Words(side, bits) for side in sides]
        self._bits = bits.tolist()
        self._names = np.where(
            bits > -np.log2(TEMPLATE_SHARE), np.array(vocabulary.tokens, object), ""
        ).tolist()

    def sketches(self, side: _Words, positions: np.ndarray) -> list[RMinHash]:
        sets = [list(filter(None, map(self._names.__getitem__, side[row]))) for row in positions.tolist()]
        return list(RMinHash.from_token_sets(sets, num_perm=PERMUTATIONS, seed=0))

    def are_near(self, one: int, other: int) -> bool:
        shared = total = 0.0
        for side in self.sides:
            first, second = side[one], side[other]
            if Indel.normalized_similarity(first, second) < 0.5:
                return False
            lost = [self._bits[token] for a, b, _, _ in differences(first, second) for token in first[a:b]]
            shared += side.weights.item(one) - sum(lost)
            total += (side.weights.item(one) + side.weights.item(other)) / 2
            if shared >= max(LEAST_BITS, LEAST_SOURCE_LIKENESS * total):
                return True
        return shared >= max(LEAST_BITS, LEAST_LIKENESS * total)


def _twins(audited: Audited, rows: _Rows, held_out: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """For each held-out row, the position of an earlier one that it nearly equals, or NONE."""
    twins = np.full(len(held_out), NONE)
    earlier = earlier & ~pd.DataFrame({"key": audited.keys, "earlier": earlier}).duplicated().to_numpy()
    for side in rows.sides:
        is_telling = side.weights >= LEAST_BITS / 2
        index = RMinHashLSH(threshold=0.5, num_perm=PERMUTATIONS, num_bands=BANDS)
        waiting = np.flatnonzero(held_out & is_telling & (twins == NONE))
        for batch in np.array_split(waiting, len(waiting) // _AT_ONCE + 1):
            index.insert_pairs(list(zip(batch.tolist(), rows.sketches(side, batch), strict=True)))
        asking = np.flatnonzero(earlier & is_telling & bool(len(waiting)))
        for batch in np.array_split(asking, len(asking) // _AT_ONCE + 1):
            for row, proposed in zip(
                batch.tolist(), index.query_all(rows.sketches(side, batch)), strict=True
            ):
                misses = 0
                for held in sorted(proposed):
                    if twins[held] == NONE and rows.are_near(held, row):
                        twins[held] = row
                        index.remove(held)
                    elif (misses := misses + 1) == MOST_COMPARED:
                        break
    return twins


class NearLeak(RowCheck):
    kind = "near_leak"
    title = "Near leaks"
    remedy = "Drop near leaks"
    rank = 4

    def faults(self, audited: Audited) -> Iterator[Fault]:
        splits, rows = audited.dataset.rows["split"].to_numpy(), _Rows(audited.sides)
        held_out = splits != "train"
        for split, other, _ in HELD_APART:  # those are leaks outright
            held_out &= (splits != split) | (first_alike(audited.keys, splits == other) == NONE)
        twins = {"train": _twins(audited, rows, held_out, splits == "train")}
        in_test = held_out & (splits == "test") & (twins["train"] == NONE)
        twins["dev"] = _twins(audited, rows, in_test, splits == "dev")
        for split, other, harm in HELD_APART:
            yield Fault(
                (twins[other] != NONE) & (splits == split),
                f"of {split} nearly the same as a row of {other}.",
                f"{harm} Read them, and drop from {split} those that are copies.",
                twins=twins[other],
            )
