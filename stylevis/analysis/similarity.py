"""How much changes between source and target: the datasets paper's Table 3 and Appendix B.

Jaccard and F1 compare the two sets of tokens, Levenshtein the two sequences. Each is taken for a pair
and then averaged.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from stylevis.datasets.dataset import SPLITS
from stylevis.language.tokens import tokenize


@dataclass(frozen=True)
class Measure:
    """A measure and its histogram bins. They are fixed, so that any two datasets can be overlaid."""

    name: str
    title: str
    summary: str
    width: float = 0.05
    bins: int = 20

    def bin_of(self, values: np.ndarray | float) -> np.ndarray:
        # The nudge keeps a value on an edge, such as 0.15, from rounding into the bin below.
        return np.minimum(np.asarray(values) / self.width + 1e-9, self.bins - 1).astype(int)

    def histogram(self, values: np.ndarray) -> list[int]:
        return np.bincount(self.bin_of(values), minlength=self.bins).tolist()

    def bin_label(self, index: int) -> str:
        if self.width == 1:
            return f"{index} or more" if index == self.bins - 1 else str(index)
        return f"{index * self.width:.2f} to {(index + 1) * self.width:.2f}"


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("jaccard", "Jaccard", "The share of a pair's distinct tokens that stand on both sides."),
        Measure(
            "levenshtein",
            "Levenshtein",
            "How many tokens must be inserted, deleted or replaced to turn the source into the target.",
            width=1,
            bins=41,
        ),
        Measure(
            "levenshtein_norm",
            "Normalised Levenshtein",
            "Those edits as a share of the longer side: 0 is a copy, 1 a complete rewrite.",
        ),
        Measure(
            "f1", "F1", "The harmonic mean of the shares of each side's distinct tokens that the other has."
        ),
    )
}


@dataclass(frozen=True)
class Means:
    jaccard: float
    levenshtein: float
    levenshtein_norm: float
    f1: float
    identical: float


@dataclass(frozen=True)
class Similarity:
    """The means and histograms of each non-empty split, and of `all`."""

    means: dict[str, Means]
    histograms: dict[str, dict[str, list[int]]]
    jaccard_margin: float  # half of a normal 95% interval for the mean of all rows

    @property
    def usual(self) -> Means:
        """Return what stands for the dataset: the train split, as in the paper, or all rows where there is none."""
        return self.means.get("train", self.means["all"])


def compare(source: str, target: str) -> tuple[float, int, float, float]:
    """Return one pair's four measures, in the order of `MEASURES`."""
    first, second = tokenize(source), tokenize(target)
    if first == second:
        return 1.0, 0, 0.0, 1.0
    first_set, second_set = set(first), set(second)
    shared, both = len(first_set & second_set), len(first_set) + len(second_set)
    distance = Levenshtein.distance(first, second)
    return shared / (both - shared), distance, distance / max(len(first), len(second)), 2 * shared / both


def pair_scores(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a column for each measure, and a row for each pair."""
    scores = np.fromiter(map(compare, rows["source"], rows["target"]), np.dtype((float, 4)), len(rows))
    return pd.DataFrame(scores, columns=list(MEASURES), index=rows.index)


def summarise(scores: pd.DataFrame, splits: pd.Series) -> Similarity:
    means, histograms = {}, {}
    for split in ("all", *SPLITS):
        part = scores if split == "all" else scores[splits == split]
        if len(part):
            identical = float((part["levenshtein"] == 0).mean())
            means[split] = Means(**part.mean().to_dict(), identical=identical)
            histograms[split] = {name: measure.histogram(part[name]) for name, measure in MEASURES.items()}
    return Similarity(means, histograms, float(1.96 * scores["jaccard"].sem()) if len(scores) > 1 else 1.0)
