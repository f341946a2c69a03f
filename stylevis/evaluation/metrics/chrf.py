"""chrF (Popović 2015) with sacreBLEU's settings. Tests hold it equal to sacreBLEU's."""

import numpy as np

from stylevis.evaluation import ngrams
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

ORDERS = 6
BETA = 2


class Chrf(Metric):
    name = "chrf"
    title = "chrF"
    summary = "chrF is the overlap of character n-grams with the nearest reference, out of 100."
    decimals = 1
    needs = (Need.REFERENCES,)
    ignores = ("tokenisation",)
    options = ngrams.NgramOptions
    is_overall = True
    rank = 32

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        lowercase = self.settings(rows)["lowercase"]

        assert rows.references

        def characters(text: str) -> str:
            text = self.prepared(text)
            return "".join((text.lower() if lowercase else text).split())

        texts = [[output, *each] for output, each in zip(system.outputs, rows.references, strict=True)]
        return np.vstack([self._nearest(block) for block in ngrams.blocks(texts, characters, ORDERS)])

    def _nearest(self, block: ngrams.NgramBlock) -> np.ndarray:
        """Return each row's statistics against the reference that gives it the highest score."""
        every = np.array([_against(block, column) for column in range(1, block.lengths.shape[1])])
        scores = np.where(block.lengths[:, 1:].T < 0, -1, [self.aggregate(each) for each in every])
        return np.asarray(every[scores.argmax(axis=0), np.arange(len(block.lengths))])

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        in_output, in_reference, matched = np.hsplit(sums, 3)
        orders = ((in_output > 0) & (in_reference > 0)).sum(axis=1)
        precision = ngrams.ratio(ngrams.ratio(matched, in_output).sum(axis=1), orders)
        recall = ngrams.ratio(ngrams.ratio(matched, in_reference).sum(axis=1), orders)
        return 100 * ngrams.ratio((1 + BETA**2) * precision * recall, BETA**2 * precision + recall)

    def signature(self, rows: Rows) -> str:
        references = ngrams.reference_count(rows.references or ())
        case = "lc" if self.settings(rows)["lowercase"] else "mixed"
        return f"chrf:beta{BETA}-nc{ORDERS}-nw0|nrefs:{references}|case:{case}"


def _against(block: ngrams.NgramBlock, column: int) -> np.ndarray:
    """Return the n-grams of the output, of that reference, and of both.

    An order that the reference lacks is left out.
    """
    in_output = (block.lengths[:, :1] - np.arange(ORDERS)).clip(0)
    in_reference = (block.lengths[:, [column]] - np.arange(ORDERS)).clip(0)
    matched = [each.by_row(np.minimum(each.counts[:, 0], each.counts[:, column])) for each in block.orders]
    return np.column_stack([np.where(in_reference > 0, in_output, 0), in_reference, *matched])
