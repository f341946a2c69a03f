"""The features of many texts, as one matrix for each group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from stylevis.analysis.features import GROUPS
from stylevis.analysis.features.base import Values

WORDS = "BoW"


@dataclass(frozen=True)
class Block:
    """One group's columns. Counts and shares of tags are sparse; the rest is dense, with NaN for missing."""

    names: list[str]
    values: Any

    def take(self, rows: np.ndarray) -> "Block":
        return Block(self.names, self.values[rows])

    def column(self, index: int) -> np.ndarray:
        if sparse.issparse(self.values):
            return self.values[:, [index]].toarray().ravel()
        return self.values[:, index]


FeatureTable = dict[str, Block]


def counts_block(rows: Sequence[Values]) -> Block:
    columns: dict[str, int] = {}
    indices = [columns.setdefault(name, len(columns)) for row in rows for name in row]
    data = np.array([value for row in rows for value in row.values()], np.float32)
    starts = np.cumsum([0, *map(len, rows)])
    return Block(list(columns), sparse.csr_matrix((data, indices, starts), (len(rows), len(columns))))


def tabulate(rows: Sequence[dict[str, Values]]) -> FeatureTable:
    table = {}
    for name, group in GROUPS.items():
        if group.counts:
            table[name] = counts_block([row[name] for row in rows])
        else:
            values = [[row[name][feature] for feature in group.features] for row in rows]
            table[name] = Block(list(group.features), np.array(values, np.float32))
    return table


def subset(table: FeatureTable, rows: np.ndarray) -> FeatureTable:
    """Return some rows of a table, as if they had been measured alone: without the columns that they lack."""
    blocks = {}
    for name, block in table.items():
        values = block.values[rows]
        known = (
            np.unique(values.indices)
            if sparse.issparse(values)
            else np.flatnonzero(~np.isnan(values).all(axis=0))
        )
        if len(known):
            blocks[name] = Block([block.names[index] for index in known], values[:, known])
    return blocks


def stack_counts(blocks: Sequence[Block]) -> Block:
    """Stack sparse blocks vertically. Columns are sorted, so the result does not depend on the chunking."""
    names = sorted({name for block in blocks for name in block.names})
    position = {name: index for index, name in enumerate(names)}
    parts = []
    for block in blocks:
        moved = np.array([position[name] for name in block.names], np.int32)[block.values.indices]
        shape = (block.values.shape[0], len(names))
        parts.append(sparse.csr_matrix((block.values.data, moved, block.values.indptr), shape))
    return Block(names, sparse.vstack(parts, "csr").sorted_indices())


def stack(tables: Sequence[FeatureTable]) -> FeatureTable:
    """Stack tables vertically, without the columns and groups that are missing throughout."""
    whole = {}
    for name, group in GROUPS.items():
        blocks = [table[name] for table in tables]
        if group.counts:
            whole[name] = stack_counts(blocks)
        else:
            values = np.vstack([block.values for block in blocks])
            known = np.flatnonzero(~np.isnan(values).all(axis=0))
            whole[name] = Block([blocks[0].names[index] for index in known], values[:, known])
    return {name: block for name, block in whole.items() if block.names}
