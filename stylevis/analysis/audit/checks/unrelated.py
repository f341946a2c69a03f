"""Single pairs whose sides have nothing to do with each other, by the dataset's own standard.

A pair's evidence is a log-likelihood ratio: how much likelier its kept and lost words, and its change of length, are
for a true pair of this dataset than for a random pair. Such negative samples set the threshold.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from stylevis.analysis.audit.alignment import STEM_LETTERS
from stylevis.analysis.audit.check import Audited, Fault, Outcome, RowCheck
from stylevis.datasets.dataset import Dataset
from stylevis.language.coded import BLOCK
from stylevis.version import SEED

FEWEST_PAIRS = 100
NEGATIVES = 5000
LEAST_CAUGHT, MOST_CAUGHT = 0.25, 0.95  # the share of the negatives that the threshold catches
LEAST_PRECISION = 0.25  # as estimated. More misses over a fifth of the faults planted in Shakespeare
MOST_FAULTY = 1 / 3  # beyond which there are too few true pairs to learn from
MOST_FREE = 0.08  # the share of true pairs that look like negatives, above which the dataset rewrites freely
PRIOR = 3  # pairs' worth of the dataset's usual rate, in each word's own
RUN = 5  # flagged pairs in a row are a stretch that is out of line, which is another finding


class _Words:
    """Which words of one side the other side keeps."""

    def __init__(self, own: sparse.csr_matrix, other: sparse.csr_matrix) -> None:
        self._own, self._other = own, other
        seen, kept = own.getnnz(axis=0), own.multiply(other).getnnz(axis=0)
        by_chance = (other.getnnz(axis=0) + 0.5) / (other.shape[0] + 1)
        usual = (kept[seen < 10].sum() + 1) / (seen[seen < 10].sum() + 2)
        # Each rate leaves out the pair that it judges.
        if_kept = (np.maximum(kept - 1, 0) + PRIOR * usual) / (np.maximum(seen - 1, 0) + PRIOR)
        if_lost = (np.minimum(kept, seen - 1).clip(0) + PRIOR * usual) / (np.maximum(seen - 1, 0) + PRIOR)
        self._lost = np.minimum(np.log((1 - if_lost) / (1 - by_chance)), 0)
        self._kept = np.maximum(np.log(if_kept / by_chance), 0)

    def evidence(self, rows: np.ndarray, partners: np.ndarray) -> np.ndarray:
        own = self._own[rows]
        return own @ self._lost + own.multiply(self._other[partners]) @ (self._kept - self._lost)


def _log_density(values: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Return the log density of the Laplace distribution that fits the sample."""
    centre = np.median(sample)
    scale = max(float(np.abs(sample - centre).mean()), 0.05)
    return -np.abs(values - centre) / scale - np.log(scale)


def _evidence(audited: Audited) -> tuple[np.ndarray, np.ndarray]:
    """Return the log likelihood ratios of the pairs, and of the negative samples."""
    sides, size = audited.sides, len(audited.dataset)
    sources, targets = (side.presence(side.vocabulary.stems(STEM_LETTERS)) for side in sides)
    forward, backward = _Words(sources, targets), _Words(targets, sources)
    source_lengths, target_lengths = (np.log(side.lengths + 1) for side in sides)
    random = np.random.default_rng(SEED)
    first = random.integers(size, size=NEGATIVES)
    second = (first + random.integers(1, size, NEGATIVES)) % size
    true_ratios, decoy_ratios = (
        source_lengths - target_lengths,
        source_lengths[first] - target_lengths[second],
    )

    def of(rows: np.ndarray, partners: np.ndarray) -> np.ndarray:
        ratios = source_lengths[rows] - target_lengths[partners]
        words = (forward.evidence(rows, partners) + backward.evidence(partners, rows)) / 2
        return words + np.clip(_log_density(ratios, true_ratios) - _log_density(ratios, decoy_ratios), -3, 3)

    blocks = np.array_split(np.arange(size), size // BLOCK + 1)
    return np.concatenate([of(rows, rows) for rows in blocks]), of(first, second)


def _threshold(pairs: np.ndarray, negatives: np.ndarray) -> float | None:
    """Return the highest under which enough of the pairs should be faulty, or None if the dataset rewrites too freely.

    Hardly a true pair is as unlike as the worst quarter of the negatives, so the pairs there count the faults.
    """
    shares = np.linspace(LEAST_CAUGHT, MOST_CAUGHT, 71)
    thresholds = np.minimum(np.quantile(negatives, shares), 0)
    flagged = np.searchsorted(np.sort(pairs), thresholds)
    faults = (flagged[0] + 1) / shares[0]
    if flagged[-1] - faults * MOST_CAUGHT > MOST_FREE * len(pairs) or faults > MOST_FAULTY * len(pairs):
        return None
    return float(thresholds[faults * shares >= LEAST_PRECISION * flagged].max())


def _outside_runs(flagged: np.ndarray) -> np.ndarray:
    """Where most of the neighbours are flagged too, the sides are out of line."""
    return flagged & (np.convolve(flagged, np.ones(2 * RUN - 1), "same") < RUN)


class Unrelated(RowCheck):
    kind = "unrelated"
    title = "Unrelated pairs"
    remedy = "Drop unrelated pairs"
    rank = 7

    def applies_to(self, dataset: Dataset) -> bool:
        return dataset.paired

    def _judge(self, audited: Audited) -> tuple[list[Fault], str]:
        if len(audited.dataset) < FEWEST_PAIRS:
            return [], f"It takes {FEWEST_PAIRS} pairs to learn how alike this dataset's sides usually are."
        pairs, negatives = _evidence(audited)
        if (threshold := _threshold(pairs, negatives)) is None:
            return (
                [],
                "Many of this dataset's pairs share few words, so an unrelated one would not stand out.",
            )
        measured = (
            f"Tried on pairs mixed up on purpose, the check catches {(negatives < threshold).mean():.0%}."
        )
        fault = Fault(
            _outside_runs(pairs < threshold),
            f"whose sides are no more alike than two texts from different pairs. {measured}",
            "Read them: a free rewrite can share no word with its source. Drop those that are wrongly paired.",
        )
        return [fault], measured

    def faults(self, audited: Audited) -> Iterator[Fault]:
        yield from self._judge(audited)[0]

    def find(self, audited: Audited) -> Outcome:
        faults, measured = self._judge(audited)
        return Outcome(self.findings(audited, faults), measured)
