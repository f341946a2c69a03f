"""What the checks for classifier shortcuts share: surface artifacts, and authorship.

Each fits a bag-of-words classifier twice on a seeded sample, with and without the shortcut. More than two
labels are tested one against the rest.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stylevis.analysis.audit.check import Outcome
from stylevis.analysis.classifier import BalancedAccuracy, held_out_predictions, score
from stylevis.analysis.examples import Examples, Fold
from stylevis.analysis.features.table import WORDS, counts_block
from stylevis.datasets.dataset import Dataset


class Contrast(NamedTuple):
    """A sample of two sides, with its rows' positions in the dataset."""

    styles: tuple[str, ...]
    positions: np.ndarray
    examples: Examples


def classify(
    tokens: Iterable[list[str]], examples: Examples, folds: list[Fold]
) -> tuple[np.ndarray, BalancedAccuracy]:
    """Return a mask of the examples that cross-validation classifies correctly, and the accuracy."""
    table = {WORDS: counts_block([dict(Counter(each)) for each in tokens])}
    predicted = held_out_predictions(table, examples.side, folds)[0]
    return predicted == examples.side, score(predicted, examples.side, examples.unit)


def has_dropped(before: BalancedAccuracy, after: BalancedAccuracy, min_drop: float) -> bool:
    return before.accuracy - after.accuracy >= min_drop and after.high < before.low


def _contrasts(dataset: Dataset, size: int) -> Iterator[Contrast]:
    info, rows = dataset.info, dataset.rows
    if len(info.styles) == 2:
        positions = Dataset.sample_positions(len(rows), size)
        yield Contrast(info.styles, positions, Examples.of(Dataset(info, rows.iloc[positions])))
        return
    size = max(2 * size // len(info.styles), size // 5)  # so that ten labels take only twice as long as two
    for label in info.styles:
        halves = [np.flatnonzero(rows["label"] == label), np.flatnonzero(rows["label"] != label)]
        positions = np.sort(np.concatenate([h[Dataset.sample_positions(len(h), size // 2)] for h in halves]))
        styles = (label, "the rest")
        yield Contrast(
            styles, positions, Examples.of(Dataset(replace(info, styles=styles), rows.iloc[positions]))
        )


def for_every_label(dataset: Dataset, size: int, find: Callable[[Dataset, Contrast], Outcome]) -> Outcome:
    measured, findings = [], []
    for contrast in _contrasts(dataset, size):
        which = f"{contrast.styles[0]} against the rest: " if len(dataset.info.styles) > 2 else ""
        reason = contrast.examples.too_few()
        outcome = Outcome([], reason) if reason else find(dataset, contrast)
        measured.append(which + outcome.measured)
        findings += [replace(finding, message=which + finding.message) for finding in outcome.findings]
    return Outcome(findings, " ".join(measured))
