"""SARI (Xu et al. 2016) as the EASSE toolkit has it: F1 for all three operations, over the whole corpus."""

from typing import ClassVar

import numpy as np

from stylevis.evaluation import ngrams
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

ORDERS = 4
ADD, KEEP, DELETE = range(3)


class Sari(Metric):
    name = "sari"
    title = "SARI"
    summary = (
        "SARI is how well the n-grams that were added, kept and deleted match the references', out of 100."
    )
    decimals = 1
    needs = (Need.REFERENCES,)
    ignores = ("case",)
    is_overall = True
    rank = 10
    operations: ClassVar[tuple[int, ...]] = (ADD, KEEP, DELETE)

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        assert rows.references
        every = zip(rows.inputs, system.outputs, rows.references, strict=True)
        texts = [[source, output, *references] for source, output, references in every]
        split = ngrams.into_words(rows, lowercase=True)
        blocks = ngrams.blocks(texts, lambda text: split(self.prepared(text)), ORDERS)
        return np.vstack([_block_statistics(block) for block in blocks])

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        right, by_system, by_references = sums.reshape(-1, ORDERS, 3, 3).T
        f1 = ngrams.ratio(2 * right, by_system + by_references)
        return np.asarray(100 * f1[list(self.operations)].mean(axis=(0, 1)))

    def signature(self, rows: Rows) -> str:
        references = ngrams.reference_count(rows.references or ())
        return f"sari:easse-corpus-f1-lc|nrefs:{references}|tok:{ngrams.tokenizer(rows)}"


class SariPart:
    part_of = "sari"
    summary: ClassVar[str] = "SARI add, keep and delete are its three parts."


class SariAdd(SariPart, Sari):
    name = "sari_add"
    title = "SARI add"
    rank = 11
    operations = (ADD,)


class SariKeep(SariPart, Sari):
    name = "sari_keep"
    title = "SARI keep"
    rank = 12
    operations = (KEEP,)


class SariDelete(SariPart, Sari):
    name = "sari_delete"
    title = "SARI delete"
    rank = 13
    operations = (DELETE,)


def _block_statistics(block: ngrams.NgramBlock) -> np.ndarray:
    """For each order and operation, return what is right, what the system did, and what the references did."""
    reference_counts = (block.lengths[:, 2:] >= 0).sum(axis=1)
    columns: list[np.ndarray] = []
    for grams in block.orders:
        source = grams.counts[:, 0] * reference_counts[grams.row]
        output = grams.counts[:, 1] * reference_counts[grams.row]
        references = grams.counts[:, 2:].sum(axis=1)
        added = (output > 0) & (source == 0), (references > 0) & (source == 0)
        kept = np.minimum(source, output), np.minimum(source, references)
        deleted = (source - output).clip(0), (source - references).clip(0)
        for by_system, by_references in (added, kept, deleted):
            columns += map(grams.by_row, (np.minimum(by_system, by_references), by_system, by_references))
    return np.column_stack(columns)
