"""Single pairs whose sides are unrelated, compared with the dataset's other pairs.

A pair's evidence is a log-likelihood ratio: how much likelier its kept and lost words, and its change of
length, are for a true pair than for a random one. Random pairs are the negative samples that set the threshold.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from stylevis.analysis.audit.alignment import STEM_LETTERS
from stylevis.analysis.audit.check import Audited, Fault, Outcome, RowCheck
from stylevis.datasets.dataset import Dataset
from stylevis.language.coded import BLOCK
from stylevis.version import SEED

MIN_PAIRS = 100
NEGATIVES = 5000
MIN_RECALL, MAX_RECALL = 0.25, 0.95  # the share of the negatives that the threshold catches
MIN_PRECISION = 0.25  # as estimated. More misses over a fifth of the faults planted in Shakespeare
MAX_FAULTY = 1 / 3  # beyond which there are too few true pairs to learn from
MAX_FREE_REWRITES = (
    0.08  # the share of true pairs that look like negatives, above which the dataset rewrites freely
)
PRIOR = 3  # pseudo-counts that smooth each word's keep rate toward the dataset's
RUN = 5  # flagged pairs in a row are a misalignment, which another check reports


class _OverlapModel:
    """For each word of one side, the log-likelihood ratios of the other side keeping it and losing it."""

    def __init__(self, side: sparse.csr_matrix, other: sparse.csr_matrix) -> None:
        self._side, self._other = side, other
        seen, kept = side.getnnz(axis=0), side.multiply(other).getnnz(axis=0)
        by_chance = (other.getnnz(axis=0) + 0.5) / (other.shape[0] + 1)
        usual = (kept[seen < 10].sum() + 1) / (seen[seen < 10].sum() + 2)
        # Each rate leaves out the pair that it judges.
        if_kept = (np.maximum(kept - 1, 0) + PRIOR * usual) / (np.maximum(seen - 1, 0) + PRIOR)
        if_lost = (np.minimum(kept, seen - 1).clip(0) + PRIOR * usual) / (np.maximum(seen - 1, 0) + PRIOR)
        self._lost = np.minimum(np.log((1 - if_lost) / (1 - by_chance)), 0)
        self._kept = np.maximum(np.log(if_kept / by_chance), 0)

    def evidence(self, rows: np.ndarray, partners: np.ndarray) -> np.ndarray:
        side = self._side[rows]
        return side @ self._lost + side.multiply(self._other[partners]) @ (self._kept - self._lost)


def _log_density(values: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Return the log density of the Laplace distribution that fits the sample."""
    centre = np.median(sample)
    scale = max(float(np.abs(sample - centre).mean()), 0.05)
    return -np.abs(values - centre) / scale - np.log(scale)


def _evidence(audited: Audited) -> tuple[np.ndarray, np.ndarray]:
    """Return the log likelihood ratios of the pairs, and of the negative samples."""
    sides, size = audited.sides, len(audited.dataset)
    sources, targets = (side.presence(side.vocabulary.stems(STEM_LETTERS)) for side in sides)
    forward, backward = _OverlapModel(sources, targets), _OverlapModel(targets, sources)
    source_lengths, target_lengths = (np.log(side.lengths + 1) for side in sides)
    random = np.random.default_rng(SEED)
    first = random.integers(size, size=NEGATIVES)
    second = (first + random.integers(1, size, NEGATIVES)) % size
    true_ratios, negative_ratios = (
        source_lengths - target_lengths,
        source_lengths[first] - target_lengths[second],
    )

    def log_ratios(rows: np.ndarray, partners: np.ndarray) -> np.ndarray:
        ratios = source_lengths[rows] - target_lengths[partners]
        words = (forward.evidence(rows, partners) + backward.evidence(partners, rows)) / 2
        return words + np.clip(
            _log_density(ratios, true_ratios) - _log_density(ratios, negative_ratios), -3, 3
        )

    blocks = np.array_split(np.arange(size), size // BLOCK + 1)
    return np.concatenate([log_ratios(rows, rows) for rows in blocks]), log_ratios(first, second)


def _threshold(pairs: np.ndarray, negatives: np.ndarray) -> float | None:
    """Return the highest threshold with enough estimated precision, or None if the dataset rewrites too freely.

    Hardly any true pair scores as low as the lowest quarter of the negatives, so the number of pairs there
    estimates the number of faults.
    """
    recalls = np.linspace(MIN_RECALL, MAX_RECALL, 71)
    thresholds = np.minimum(np.quantile(negatives, recalls), 0)
    flagged = np.searchsorted(np.sort(pairs), thresholds)
    faults = (flagged[0] + 1) / recalls[0]
    if flagged[-1] - faults * MAX_RECALL > MAX_FREE_REWRITES * len(pairs) or faults > MAX_FAULTY * len(pairs):
        return None
    return float(thresholds[faults * recalls >= MIN_PRECISION * flagged].max())


def _outside_runs(flagged: np.ndarray) -> np.ndarray:
    """Unflag the rows whose neighbours are mostly flagged too, since those are misaligned."""
    return flagged & (np.convolve(flagged, np.ones(2 * RUN - 1), "same") < RUN)


class Unrelated(RowCheck):
    kind = "unrelated"
    title = "Unrelated pairs"
    remedy = "Drop unrelated pairs"
    rank = 7

    def applies_to(self, dataset: Dataset) -> bool:
        return dataset.paired

    def _detect(self, audited: Audited) -> tuple[list[Fault], str]:
        if len(audited.dataset) < MIN_PAIRS:
            return [], f"It takes {MIN_PAIRS} pairs to learn how alike this dataset's sides usually are."
        pairs, negatives = _evidence(audited)
        if (threshold := _threshold(pairs, negatives)) is None:
            return (
                [],
                "Many of this dataset's pairs share few words, so an unrelated one would not stand out.",
            )
        measured = f"Tried on random pairs, the check catches {(negatives < threshold).mean():.0%}."
        fault = Fault(
            _outside_runs(pairs < threshold),
            f"whose sides are no more similar than a random pair. {measured}",
            "Read them: a free rewrite can share no word with its source. Drop those that are wrongly paired.",
        )
        return [fault], measured

    def faults(self, audited: Audited) -> Iterator[Fault]:
        return audited.in_each_language(lambda part: self._detect(part)[0])

    def find(self, audited: Audited) -> Outcome:
        # A random pair from two languages is far too easy to tell from a true one, so each language has its own.
        detected = {part: self._detect(part) for _, part in audited.languages}
        measured = [
            said if part is audited else f"{part.dataset.info.language}: {said}"
            for part, (_, said) in detected.items()
        ]
        faults = audited.in_each_language(lambda part: detected[part][0])
        return Outcome(self.findings(audited, faults), " ".join(measured))
