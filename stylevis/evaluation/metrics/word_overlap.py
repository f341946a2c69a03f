"""Jaccard similarity with the source."""

from stylevis.analysis.similarity import compare
from stylevis.evaluation.metric import MeanMetric
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System


class WordOverlap(MeanMetric):
    name = "word_overlap"
    title = "word overlap"
    summary = "Word overlap is the mean Jaccard similarity of an output's tokens and its source's."
    rank = 41

    def values(self, rows: Rows, system: System) -> list[float]:
        return [
            compare(source, output)[0] for source, output in zip(rows.inputs, system.outputs, strict=True)
        ]
