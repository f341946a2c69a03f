"""Held-out rows that are near-duplicates of a row in an earlier split.

MinHash proposes candidates that share most words on one side. Each is then compared word by word, in order. A
word is weighted by its idf in bits, so that neither a template nor a stock phrase counts as a leak.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel
from rensa import RMinHash, RMinHashLSH
from scipy import sparse

from stylevis.analysis.audit.check import Audited, Fault, RowCheck
from stylevis.analysis.audit.checks.repeats import DISJOINT_SPLITS, NONE, first_with_key
from stylevis.language.coded import Coded
from stylevis.language.diff import differences

MIN_SIMILARITY = 0.75  # the share of their weight that two rows must have in common
MIN_SOURCE_SIMILARITY = 0.9  # the same share for the sources alone, which is also enough
MIN_SHARED_BITS = 26  # the weight that they must have in common; a word in one row of a thousand has 10
# These propose 99% of texts that share 80% of their words, and 2% of those that share a third.
PERMUTATIONS, BANDS = 96, 16
TEMPLATE_SHARE = 0.3  # a word in more rows than this proposes nothing
MAX_CANDIDATES = 1000  # for each earlier row
_BATCH = 500
_ROUNDING = 1e-6


class _WeightedWords:
    """One side's texts, reduced to the tokens with a positive weight."""

    def __init__(self, side: Coded, bits: np.ndarray) -> None:
        self.weights = side.sums(bits)
        tokens = np.concatenate([block.tokens[bits[block.tokens] > 0] for _, block in side.blocks()])
        edges = np.append(0, np.cumsum(side.sums(bits > 0)))
        self._matrix = sparse.csr_matrix((np.ones(len(tokens), bool), tokens, edges), (len(side), len(bits)))
        self._tokens, self._edges, self._bits = self._matrix.indices, edges.tolist(), bits

    def __getitem__(self, row: int) -> list[int]:
        return self._tokens[self._edges[row] : self._edges[row + 1]].tolist()

    def shared_upper_bound(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return the weight of each text's words that its partner has too, in any order."""
        words = self._matrix[ones]
        counts = sparse.csr_matrix((np.ones(words.nnz, np.float32), words.indices, words.indptr), words.shape)
        return np.asarray(counts.multiply(self._matrix[others]) @ self._bits)


class _WeightedRows:
    def __init__(self, sides: list[Coded]) -> None:
        vocabulary, every = sides[0].vocabulary, np.arange(len(sides[0].vocabulary))
        texts = np.max([side.presence(every).getnnz(axis=0) for side in sides], axis=0)
        shares = np.maximum(texts, 1) / len(sides[0])
        bits = np.where(vocabulary.is_word, -np.log2(shares), 0)
        self.sides = [_WeightedWords(side, bits) for side in sides]
        self._bits = bits.tolist()
        self._names = np.where(
            bits > -np.log2(TEMPLATE_SHARE), np.array(vocabulary.tokens, object), ""
        ).tolist()

    def sketches(self, side: _WeightedWords, positions: np.ndarray) -> list[RMinHash]:
        sets = [list(filter(None, map(self._names.__getitem__, side[row]))) for row in positions.tolist()]
        return list(RMinHash.from_token_sets(sets, num_perm=PERMUTATIONS, seed=0))

    def may_be_near(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return a mask of the candidates whose upper bound passes. Templated data has very many that do not."""
        shared, total, possible = np.zeros(len(ones)), np.zeros(len(ones)), np.zeros(len(ones), bool)
        for side in self.sides:
            shared += side.shared_upper_bound(ones, others) + _ROUNDING
            total += (side.weights[ones] + side.weights[others]) / 2
            possible |= shared >= np.maximum(MIN_SHARED_BITS, MIN_SOURCE_SIMILARITY * total)
        return possible | (shared >= np.maximum(MIN_SHARED_BITS, MIN_SIMILARITY * total))

    def are_near(self, one: int, other: int) -> bool:
        shared = total = 0.0
        for side in self.sides:
            first, second = side[one], side[other]
            if Indel.normalized_similarity(first, second) < 0.5:
                return False
            lost = [self._bits[token] for a, b, _, _ in differences(first, second) for token in first[a:b]]
            shared += side.weights.item(one) - sum(lost)
            total += (side.weights.item(one) + side.weights.item(other)) / 2
            if shared >= max(MIN_SHARED_BITS, MIN_SOURCE_SIMILARITY * total):
                return True
        return shared >= max(MIN_SHARED_BITS, MIN_SIMILARITY * total)


def _near_duplicates(
    audited: Audited, rows: _WeightedRows, held_out: np.ndarray, earlier: np.ndarray
) -> np.ndarray:
    """For each held-out row, return the position of an earlier one that it nearly equals, or NONE."""
    twins = np.full(len(held_out), NONE)
    earlier = earlier & ~pd.DataFrame({"key": audited.keys, "earlier": earlier}).duplicated().to_numpy()
    for side in rows.sides:
        is_informative = side.weights >= MIN_SHARED_BITS / 2
        index = RMinHashLSH(threshold=0.5, num_perm=PERMUTATIONS, num_bands=BANDS)
        unmatched = np.flatnonzero(held_out & is_informative & (twins == NONE))
        for batch in np.array_split(unmatched, len(unmatched) // _BATCH + 1):
            index.insert_pairs(list(zip(batch.tolist(), rows.sketches(side, batch), strict=True)))
        queries = np.flatnonzero(earlier & is_informative & bool(len(unmatched)))
        for batch in np.array_split(queries, len(queries) // _BATCH + 1):
            candidates = [
                sorted(each)[:MAX_CANDIDATES] for each in index.query_all(rows.sketches(side, batch))
            ]
            proposed = np.fromiter(chain.from_iterable(candidates), int)
            pairs = np.column_stack([proposed, np.repeat(batch, list(map(len, candidates)))])
            for one, other in pairs[rows.may_be_near(*pairs.T)].tolist():
                if twins[one] == NONE and rows.are_near(one, other):
                    twins[one] = other
                    index.remove(one)
    return twins


class NearLeak(RowCheck):
    kind = "near_leak"
    title = "Near leaks"
    remedy = "Drop near leaks"
    rank = 4

    def faults(self, audited: Audited) -> Iterator[Fault]:
        splits, rows = audited.dataset.rows["split"].to_numpy(), _WeightedRows(audited.sides)
        held_out = splits != "train"
        for split, other, _ in DISJOINT_SPLITS:  # exact leaks are another check's
            held_out &= (splits != split) | (first_with_key(audited.keys, splits == other) == NONE)
        twins = {"train": _near_duplicates(audited, rows, held_out, splits == "train")}
        in_test = held_out & (splits == "test") & (twins["train"] == NONE)
        twins["dev"] = _near_duplicates(audited, rows, in_test, splits == "dev")
        for split, other, harm in DISJOINT_SPLITS:
            yield Fault(
                (twins[other] != NONE) & (splits == split),
                f"of {split} nearly the same as a row of {other}.",
                f"{harm} Read them, and drop from {split} those that are copies.",
                twins=twins[other],
            )
