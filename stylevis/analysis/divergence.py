"""Jensen-Shannon distance between the two sides, the datasets paper's Table 6.

The paper does not give its recipe. This is the closest reading found: the Jensen-Shannon distance, base
e, of each column on the test split, averaged over a group's columns. A column with at most 10 values is
counted by value, any other in 10 equal bins. The noise floor is not in the paper: it is the 95th
percentile of the same figure when the sides are swapped at random.

An average over thousands of words is small even where a few of them give the style away. So each group also has the
mean of its three strongest columns, by which groups of any size can be compared, with a separate noise floor.
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from stylevis import progress
from stylevis.analysis.examples import SMALL_SPLIT, Examples
from stylevis.analysis.features import FULL, label
from stylevis.analysis.features.table import WORDS, Block, FeatureTable
from stylevis.version import SEED

BINS = 10
SHUFFLES = 200
FEATURES_KEPT = 60
STRONGEST = 3


@dataclass(frozen=True)
class FeatureDivergence:
    group: str
    name: str
    value: float
    noise_floor: float
    bins: list[str]
    source: list[int]
    target: list[int]

    @property
    def label(self) -> str:
        return label(self.group, self.name)


@dataclass(frozen=True)
class GroupDivergence:
    value: float
    noise_floor: float
    features: list[FeatureDivergence]  # the most divergent first
    strongest: float
    strongest_floor: float

    @property
    def above_noise(self) -> bool:
        return self.value > self.noise_floor


@dataclass(frozen=True)
class Divergence:
    method: str
    groups: dict[str, GroupDivergence] = field(default_factory=dict)

    def leading(self) -> list[str]:
        """Return the groups whose strongest features exceed their noise floor, by the largest margin first."""
        excess = {
            name: each.strongest - each.strongest_floor for name, each in self.groups.items() if name != FULL
        }
        return sorted((name for name in excess if excess[name] > 0), key=lambda name: -excess[name])


def binned(column: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return each value's bin, or -1 for a missing one; and the bins' labels."""
    known = ~np.isnan(column)
    values, codes = np.unique(column[known].astype(float).round(6), return_inverse=True)
    labels = [f"{value:.4g}" for value in values]
    if len(values) > BINS:
        edges = np.linspace(values[0], values[-1], BINS + 1)
        codes = np.digitize(values + 1e-6, edges[1:-1])[codes]
        labels = [f"{low:.3g} to {high:.3g}" for low, high in pairwise(edges)]
    bins = np.full(len(column), -1)
    bins[known] = codes
    return bins, labels


def distances(source: np.ndarray, target: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the distance of each column, from all columns' bin counts laid end to end; NaN if a side is empty.

    SciPy's `jensenshannon` takes one column at a time, and can give NaN for two equal distributions.
    """
    widths = np.diff([*starts, len(source)])
    with np.errstate(invalid="ignore"):
        p, q = (counts / np.repeat(np.add.reduceat(counts, starts), widths) for counts in (source, target))
    middle = (p + q) / 2
    return np.sqrt(np.maximum(np.add.reduceat(rel_entr(p, middle) + rel_entr(q, middle), starts) / 2, 0))


def diverge(table: FeatureTable, examples: Examples) -> Divergence:
    rows, method = examples.where("test"), "On the test split."
    if not examples.is_large_enough("test"):
        rows, method = np.arange(len(examples.side)), f"On all rows, since test has under {SMALL_SPLIT}."
    if not examples.has_both_sides(rows):
        return Divergence("These rows have only one label. Add rows of the other, or take a larger sample.")
    sides = _shuffled_sides(examples.side[rows].astype(bool), examples.unit[rows], examples.paired)
    groups, every = {}, []
    for done, (name, block) in enumerate(table.items()):
        progress.report("Comparing distributions", done, len(table))
        values, features = _measure(name, block.take(rows), sides)
        if features:
            groups[name] = _summary(values, features)
            every.append(values)
    features = [feature for group in groups.values() for feature in group.features]
    return Divergence(method, {FULL: _summary(np.hstack(every), features)} | groups)


def _shuffled_sides(side: np.ndarray, unit: np.ndarray, paired: bool) -> np.ndarray:
    """Return the true sides, and then a row for each permutation: swaps within pairs, or else shuffled labels.

    Duplicates are swapped or relabelled together.
    """
    random = np.random.default_rng(SEED)
    if paired:
        units, unit_ids = np.unique(unit, return_inverse=True)
        return np.vstack([side, side ^ (random.random((SHUFFLES, len(units))) < 0.5)[:, unit_ids]])
    _, first, unit_ids = np.unique(2 * unit + side, return_index=True, return_inverse=True)
    return np.vstack([side, *(random.permutation(side[first])[unit_ids] for _ in range(SHUFFLES))])


def _summary(values: np.ndarray, features: list[FeatureDivergence]) -> GroupDivergence:
    means = np.nan_to_num(values).mean(axis=1)
    ranked = sorted(features, key=lambda feature: -feature.value)[:FEATURES_KEPT]
    strongest = np.sort(np.nan_to_num(values), axis=1)[:, -STRONGEST:].mean(axis=1)
    return GroupDivergence(
        float(means[0]),
        float(np.percentile(means[1:], 95)),
        ranked,
        float(strongest[0]),
        float(np.percentile(strongest[1:], 95)),
    )


def _measure(group: str, block: Block, sides: np.ndarray) -> tuple[np.ndarray, list[FeatureDivergence]]:
    """Return every column's distance under every row of `sides`, and the most divergent columns in full."""
    implied = group == WORDS
    names, labels, members = _bin_members(block, implied)
    if not names:
        return np.empty((len(sides), 0)), []
    starts = np.cumsum([0, *map(len, labels)])[:-1]

    def count(chosen: np.ndarray) -> np.ndarray:
        counts = members @ chosen.astype(float)
        if implied:
            counts[starts] = chosen.sum() - np.add.reduceat(counts, starts)
        return counts

    total = count(np.ones(sides.shape[1]))
    values = np.array(
        [distances(total - (target := count(side)), target, starts) for side in sides], np.float32
    )
    measured = np.flatnonzero(~np.isnan(values[0]))
    target = count(sides[0]).astype(int)
    source = total.astype(int) - target
    features = []
    for column in measured[np.argsort(-values[0, measured], kind="stable")][:FEATURES_KEPT]:
        span = slice(starts[column], starts[column] + len(labels[column]))
        value, floor = float(values[0, column]), float(np.percentile(np.nan_to_num(values[1:, column]), 95))
        counts = source[span].tolist(), target[span].tolist()
        features.append(FeatureDivergence(group, names[column], value, floor, labels[column], *counts))
    return values[:, measured], features


def _bin_members(block: Block, words: bool) -> tuple[list[str], list[list[str]], sparse.csr_matrix]:
    """Return the columns that occur in these rows, their bins, and which texts fall in each bin.

    For words the first bin, which holds nearly every text, is left implied, so that they stay sparse.
    """
    names, labels, slots, texts = [], [], [], []
    size, slot = block.values.shape[0], 0
    columns = block.values.tocsc() if sparse.issparse(block.values) else None
    for index, name in enumerate(block.names):
        rows = np.arange(size)
        if columns is None:
            column = block.values[:, index]
        else:
            span = slice(columns.indptr[index], columns.indptr[index + 1])
            if span.start == span.stop:
                continue
            if words:
                rows = columns.indices[span]
                column = columns.data[span]
                if len(rows) < size:  # one 0 stands for all the texts that lack the word
                    column = np.append(column, 0)
            else:
                column = columns[:, [index]].toarray().ravel()
        bins, bin_labels = binned(column)
        if bin_labels:
            counted = bins[: len(rows)] >= int(words)
            names.append(name)
            labels.append(bin_labels)
            slots.append(slot + bins[: len(rows)][counted])
            texts.append(rows[counted])
            slot += len(bin_labels)
    where = tuple(np.concatenate([np.empty(0, int), *parts]) for parts in (slots, texts))
    return names, labels, sparse.csr_matrix((np.ones(len(where[0])), where), (slot, size))
