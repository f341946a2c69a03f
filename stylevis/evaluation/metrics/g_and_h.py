"""The PGST paper's G- and H-scores: means of 1/perplexity, word overlap, accuracy and self-BLEU, each in 0..1."""

from abc import abstractmethod

import numpy as np

from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.metrics.accuracy import Accuracy
from stylevis.evaluation.metrics.bleu import SelfBleu
from stylevis.evaluation.metrics.perplexity import Perplexity
from stylevis.evaluation.metrics.word_overlap import WordOverlap
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

_PARTS = (Perplexity(), WordOverlap(), Accuracy(), SelfBleu())
_EDGES = [2, 4, 7]  # where one part's statistics end and the next one's begin


class MeanOfFour(Metric):
    summary = (
        "The G- and H-scores are the PGST paper's geometric and harmonic means of 1/perplexity, word overlap, accuracy "
        "and self-BLEU. They reward copying, and can rank it above people's rewrites, so choose no system by them."
    )
    needs = (Need.JUDGE, Need.ENGLISH)

    @abstractmethod
    def mean(self, parts: np.ndarray) -> np.ndarray:
        """Return the mean of each column."""

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        return np.hstack([part.measure(rows, system) for part in _PARTS])

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        by_part = zip(_PARTS, np.hsplit(sums, _EDGES), strict=True)
        perplexity, overlap, accuracy, self_bleu = (part.aggregate(its_sums) for part, its_sums in by_part)
        return self.mean(np.array([1 / perplexity, overlap, accuracy, self_bleu / 100]))

    def signature(self, rows: Rows) -> str:
        return "|".join(filter(None, (part.signature(rows) for part in _PARTS)))


class GScore(MeanOfFour):
    name = "g_score"
    title = "G-score"
    rank = 52

    def mean(self, parts: np.ndarray) -> np.ndarray:
        return np.asarray(parts.prod(axis=0) ** (1 / len(parts)))


class HScore(MeanOfFour):
    name = "h_score"
    title = "H-score"
    rank = 53

    def mean(self, parts: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):  # a part of 0 gives 0
            return np.asarray(len(parts) / (1 / parts).sum(axis=0))
