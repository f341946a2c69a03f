"""Texts as arrays of token ids, so that a million rows are tokenised in seconds and stay small."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy  # which loads `sparse` only on first use

from stylevis.language.tokens import is_word, normalise, spans

EDGE = 0  # the separator before the first text, and after each
BLOCK = 50_000  # texts


class Vocabulary:
    """An id for each spelling as typed, and for each normalised token."""

    def __init__(self) -> None:
        self.spellings = {"": EDGE}
        self.numbers = {"": EDGE}
        self._folded = [EDGE]

    def __len__(self) -> int:
        return len(self.numbers)

    def add(self, spelling: str) -> int:
        if spelling not in self.spellings:
            self.spellings[spelling] = len(self.spellings)
            self._folded.append(self.numbers.setdefault(normalise(spelling), len(self.numbers)))
        return self.spellings[spelling]

    # These are cached, so read them only after every text is added.

    @cached_property
    def folded(self) -> np.ndarray:
        """Return the token id of each spelling id."""
        return np.array(self._folded, np.int32)

    @cached_property
    def tokens(self) -> list[str]:
        return list(self.numbers)

    @cached_property
    def is_word(self) -> np.ndarray:
        return np.array([bool(token) and is_word(token) for token in self.numbers])

    def stems(self, letters: int) -> np.ndarray:
        """Return a stem id for each token. Tokens that begin with the same letters share one."""
        numbers: dict[str, int] = {}
        return np.array(
            [numbers.setdefault(token[:letters], len(numbers)) for token in self.numbers], np.int32
        )


@dataclass(frozen=True)
class Coded:
    """Texts as spelling ids, concatenated in `typed`. Text n lies between `edges[n]` and `edges[n + 1]`."""

    vocabulary: Vocabulary
    typed: np.ndarray
    edges: np.ndarray

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def tokens(self) -> np.ndarray:
        return self.vocabulary.folded[self.typed]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.edges) - 1

    @property
    def text_ids(self) -> np.ndarray:
        """Return the text of each position. An edge belongs to the text before it, or else to the first."""
        return np.append(0, np.repeat(np.arange(len(self)), np.diff(self.edges)))

    def blocks(self) -> Iterator[tuple[slice, "Coded"]]:
        for start in range(0, len(self), BLOCK):
            edges = self.edges[start : start + BLOCK + 1]
            block = Coded(self.vocabulary, self.typed[edges[0] : edges[-1] + 1], edges - edges[0])
            yield slice(start, start + len(block)), block

    def __getitem__(self, number: int) -> list[int]:
        return self.vocabulary.folded[self.typed[self.edges[number] + 1 : self.edges[number + 1]]].tolist()

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        for _, block in self.blocks():
            tokens = tuple(block.tokens.tolist())
            for before, after in pairwise(block.edges.tolist()):
                yield tokens[before + 1 : after]

    def sums(self, weights: np.ndarray) -> np.ndarray:
        """For each text, return the sum of its tokens' weights."""
        weights = np.append(0, weights[1:])
        return np.concatenate(
            [np.add.reduceat(weights[block.tokens], block.edges[:-1]) for _, block in self.blocks()]
        )

    def counts(self) -> np.ndarray:
        """Return how often each token occurs."""
        found = sum(np.bincount(block.tokens, minlength=len(self.vocabulary)) for _, block in self.blocks())
        return np.append(0, np.asarray(found)[1:])

    def presence(self, classes: np.ndarray) -> "scipy.sparse.csr_matrix":
        """Return a boolean matrix of texts by classes, where `classes` gives each token's class."""
        parts = []
        for _, block in self.blocks():
            tokens = block.tokens
            cells = classes[tokens[tokens != EDGE]]
            starts = block.edges - np.arange(len(block) + 1)
            part = scipy.sparse.csr_matrix(
                (np.ones(len(cells), bool), cells, starts), (len(block), classes.max() + 1)
            )
            part.sum_duplicates()
            parts.append(part)
        return scipy.sparse.vstack(parts, "csr")

    def occurrences(self, sequences: Sequence[tuple[int, ...]]) -> list[int]:
        """Return how often each sequence of tokens occurs. It may begin or end with an EDGE."""
        size = len(self.vocabulary)
        nodes: dict[tuple[int, ...], int] = {(): 0}  # a trie, which all positions walk down together
        steps = [-1]  # to each node: from which, and by which token
        for sequence in sequences:
            for length in range(1, len(sequence) + 1):
                if nodes.setdefault(sequence[:length], len(nodes)) == len(steps):
                    steps.append(nodes[sequence[: length - 1]] * size + sequence[length - 1])
        index, visits = pd.Index(steps), np.zeros(len(steps), int)
        for _, block in self.blocks():
            tokens = block.tokens
            positions = np.arange(len(tokens) - 1)
            reached = np.zeros(len(positions), int)
            visits[0] += len(positions)
            while len(positions):
                reached = index.get_indexer(reached * size + tokens[positions])
                visits += np.bincount(reached[reached > 0], minlength=len(steps))
                goes_on = (reached > 0) & (positions + 1 < len(tokens))
                positions, reached = positions[goes_on] + 1, reached[goes_on]
        return [int(visits[nodes[sequence]]) for sequence in sequences]


def encode(*columns: pd.Series) -> list[Coded]:
    """Encode the texts over one vocabulary. A missing text is an empty one."""
    vocabulary, found = Vocabulary(), []
    for column in columns:
        blocks = [
            _encode(column.iloc[start : start + BLOCK], vocabulary) for start in range(0, len(column), BLOCK)
        ]
        typed = np.concatenate([np.array([EDGE], np.int32), *blocks])
        found.append(Coded(vocabulary, typed, np.flatnonzero(typed == EDGE)))
    return found


def _encode(texts: pd.Series, vocabulary: Vocabulary) -> np.ndarray:
    """Return the texts' spelling ids. Each distinct run between spaces is tokenised only once."""
    column = pa.chunked_array(pa.table({"text": texts.fillna("").astype("str")})["text"]).combine_chunks()
    split = pc.ascii_split_whitespace(column)
    runs = split.flatten().dictionary_encode()
    known = [
        [vocabulary.add(run[start:end]) for start, end in spans(run)] for run in runs.dictionary.to_pylist()
    ]
    ends = np.cumsum(pc.list_value_length(split).to_numpy())
    order = np.insert(runs.indices.to_numpy(), ends, len(known))
    return np.asarray(pa.array([*known, [EDGE]], pa.list_(pa.int32())).take(order).flatten())
