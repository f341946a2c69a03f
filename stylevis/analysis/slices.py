"""A dataset's slices side by side: the measures for each value of a column, and where they differ."""

from collections.abc import Callable, Collection, Mapping
from functools import cache, partial

import numpy as np

from stylevis import progress
from stylevis.analysis import columns, measuring
from stylevis.analysis.features import FULL, TITLES
from stylevis.analysis.features.table import FeatureTable, subset
from stylevis.analysis.measuring import PARTS, Measurements
from stylevis.analysis.similarity import Similarity
from stylevis.datasets.dataset import Dataset

Interval = tuple[float, float, float]  # a value and its bounds


def measure_slices(
    dataset: Dataset,
    column: str,
    parts: Collection[str] = PARTS,
    sample: int | None = None,
    tagger_name: str | None = None,
    scheduler: str | None = None,
) -> tuple[Measurements, dict[str, Measurements]]:
    """Measure the whole and each slice. Unless each is to be sampled, they share one table of features."""
    table = cache(partial(measuring.features_of, dataset, tagger_name, scheduler))

    def rows_of(positions: np.ndarray) -> FeatureTable:
        return subset(
            table(),
            np.concatenate([positions + side * len(dataset) for side in range(len(dataset.text_columns))]),
        )

    def measure(rows: Dataset, features: Callable[[], FeatureTable]) -> Measurements:
        is_shared = sample is None or sample >= len(dataset)
        return measuring.measure(rows, parts, sample, tagger_name, scheduler, features if is_shared else None)

    slices, found = columns.slices(dataset, column), {}
    whole = measure(dataset, table)
    for value, (positions, rows) in slices.items():
        with progress.within(f"{column} {value}"):
            found[value] = measure(rows, partial(rows_of, positions))
    return whole, found


def _extremes(intervals: Mapping[str, Interval], pattern: str) -> str:
    """Name the highest and the lowest slice among those whose intervals do not meet, or return nothing."""
    if len(intervals) < 2:
        return ""
    high = max(intervals, key=lambda value: intervals[value][1])
    low = min(intervals, key=lambda value: intervals[value][2])
    if intervals[high][1] <= intervals[low][2]:
        return ""
    return f"{high} ({intervals[high][0]:{pattern}}) against {low} ({intervals[low][0]:{pattern}})"


def similarity_sentence(column: str, slices: Mapping[str, Similarity]) -> str:
    intervals = {}
    for value, found in slices.items():
        mean = found.means["all"].jaccard
        intervals[value] = mean, mean - found.jaccard_margin, mean + found.jaccard_margin
    if extremes := _extremes(intervals, ".2f"):
        return (
            f"By {column}, mean Jaccard similarity differs beyond its 95% intervals: most clearly {extremes}."
        )
    return f"By {column}, no slice's mean Jaccard similarity differs from another's beyond its 95% interval."


def ablation_sentence(column: str, slices: Mapping[str, Measurements]) -> str:
    by_group: dict[str, dict[str, Interval]] = {}
    for value, found in slices.items():
        for group, result in found.ablation.groups.items() if found.ablation else ():
            by_group.setdefault(group, {})[value] = result.score.accuracy, result.score.low, result.score.high
    differing = {group: extremes for group, each in by_group.items() if (extremes := _extremes(each, ".0%"))}
    if not differing:
        return f"By {column}, no slice's accuracy differs from another's beyond its 95% interval, in any feature group."
    first, *others = sorted(differing, key=lambda group: group != FULL)
    rest = f" They also differ in {', '.join(TITLES[group].lower() for group in others)}." if others else ""
    return (
        f"By {column}, a classifier's accuracy differs beyond its 95% intervals with {TITLES[first].lower()}: "
        f"{differing[first]}.{rest}"
    )
