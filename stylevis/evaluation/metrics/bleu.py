"""BLEU against all the references, and against the source. Tests hold it equal to sacreBLEU's."""

from importlib.metadata import version

import numpy as np

from stylevis.evaluation import ngrams
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

ORDERS = 4


class Bleu(Metric):
    name = "bleu"
    title = "BLEU"
    summary = "BLEU is the overlap of word n-grams with the references, out of 100."
    decimals = 1
    needs: tuple[Need, ...] = (Need.REFERENCES,)
    options = ngrams.NgramOptions
    is_overall = True
    rank = 30

    def references(self, rows: Rows) -> list[list[str]]:
        assert rows.references
        return rows.references

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        split = ngrams.into_words(rows, self.settings(rows)["lowercase"])
        return statistics(system.outputs, self.references(rows), lambda text: split(self.prepared(text)))

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        return _score(sums, effective_order=False)

    def by_row(self, statistics: np.ndarray) -> np.ndarray:
        return _score(statistics, effective_order=True)

    def signature(self, rows: Rows) -> str:
        case = "lc" if self.settings(rows)["lowercase"] else "mixed"
        return (
            f"nrefs:{ngrams.reference_count(self.references(rows))}|case:{case}"
            f"|eff:no|tok:{ngrams.tokenizer(rows)}|smooth:exp|version:{version('sacrebleu')}"
        )


class SelfBleu(Bleu):
    name = "self_bleu"
    title = "self-BLEU"
    summary = "Self-BLEU is the overlap of word n-grams with the source, out of 100."
    needs = ()
    is_overall = False
    rank = 40

    def references(self, rows: Rows) -> list[list[str]]:
        return [[source] for source in rows.inputs]

    def signature(self, rows: Rows) -> str:
        return super().signature(rows).removeprefix("nrefs:1|")


def statistics(outputs: list[str], references: list[list[str]], split: ngrams.Split) -> np.ndarray:
    """For each output, return its matched and its total n-grams, its length, and the nearest reference's length."""
    texts = [[output, *each] for output, each in zip(outputs, references, strict=True)]
    return np.vstack([_block_statistics(block) for block in ngrams.blocks(texts, split, ORDERS)])


def _block_statistics(block: ngrams.NgramBlock) -> np.ndarray:
    matched = [
        each.by_row(np.minimum(each.counts[:, 0], each.counts[:, 1:].max(axis=1))) for each in block.orders
    ]
    total = [each.by_row(each.counts[:, 0]) for each in block.orders]
    length, others = block.lengths[:, :1], block.lengths[:, 1:]
    gaps = np.where(others < 0, np.inf, np.abs(others - length + 0.25))  # of two as near, the shorter counts
    nearest = np.take_along_axis(others, gaps.argmin(axis=1, keepdims=True), axis=1)
    return np.column_stack([*matched, *total, length, nearest])


def _score(sums: np.ndarray, effective_order: bool) -> np.ndarray:
    """With `effective_order`, orders that an output is too short for are left out, and do not make it 0."""
    matched, total = sums[:, :ORDERS], sums[:, ORDERS : 2 * ORDERS]
    length, reference_length = sums[:, -2], sums[:, -1]
    smoothed = np.where(matched > 0, matched, 0.5 ** (matched == 0).cumsum(axis=1))
    orders = (total > 0).sum(axis=1)
    logs = np.log(np.where(total > 0, ngrams.ratio(smoothed, total), 1))
    brevity = np.minimum(0, 1 - ngrams.ratio(reference_length, length))
    score = 100 * np.exp(brevity + ngrams.ratio(logs.sum(axis=1), orders))
    return np.where(matched.any(axis=1) & (effective_order | (orders == ORDERS)), score, 0)
