"""The explorer's small charts: each column's counts under the conditions on all the other columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from stylevis.datasets.conditions import Column, Columns, Condition

BINS, CATEGORIES = 20, 6


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    total: int  # with no filter
    is_chosen: bool


@dataclass(frozen=True)
class Chart:
    column: str
    is_histogram: bool
    bars: list[Bar]
    note: str
    ends: tuple[str, str] = ("", "")


@dataclass(frozen=True, eq=False)
class Binned:
    """Each row's bar. The number after the last bar is for a missing number or a rare category."""

    bars: np.ndarray
    totals: np.ndarray
    edges: np.ndarray | None  # of a histogram, whose first and last bins have no outer bound
    labels: list[str]


def _edges(numbers: np.ndarray) -> np.ndarray:
    """Return round edges that span all but the outliers."""
    low, high = np.nanpercentile(numbers, [0.5, 99.5])
    least = max((high - low) / BINS, 1 if (np.nan_to_num(numbers) % 1 == 0).all() else 1e-6)
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)
    steps = range(math.floor(low / step), math.floor(high / step) + 2)
    return np.array([float(f"{number * step:.12g}") for number in steps])


@lru_cache(maxsize=128)
def binned(column: Column) -> Binned:
    if (numbers := column.numbers) is None or np.isnan(numbers).all():
        codes, names = column.categories
        edges, labels = None, list(names[:CATEGORIES])
        bars = np.minimum(codes, len(labels))
    else:
        edges = _edges(numbers)
        labels = [f"{low:g} to under {high:g}" for low, high in pairwise(edges)]
        if len(labels) > 1:
            labels[0], labels[-1] = f"under {edges[1]:g}", f"{edges[-2]:g} or more"
        bars = np.where(np.isnan(numbers), len(labels), np.searchsorted(edges[1:-1], numbers, "right"))
    return Binned(bars.astype(np.int8), np.bincount(bars, minlength=len(labels) + 1), edges, labels)


def chart(columns: Columns, name: str, conditions: Sequence[Condition]) -> Chart:
    column, found = columns[name], binned(columns[name])
    size = len(found.totals)
    counts = np.bincount(
        found.bars[columns.mask(each for each in conditions if each.column != name)], minlength=size
    )
    chosen = np.zeros(size, int)
    if on_it := [each for each in conditions if each.column == name]:
        chosen = np.bincount(found.bars[columns.mask(on_it)], minlength=size)
    bars = [
        Bar(label or "(blank)", int(counts[at]), int(found.totals[at]), bool(chosen[at]))
        for at, label in enumerate(found.labels)
    ]
    if found.edges is None or column.numbers is None:
        more = len(column.categories[1]) - len(bars)
        return Chart(name, False, bars, f"and {more:,} more values" if more else "")
    note = f"{counts[-1]:,} with no value" if counts[-1] else ""
    return Chart(
        name,
        True,
        bars,
        note,
        (f"{found.edges[0]:g}", f"{min(found.edges[-1], round(np.nanmax(column.numbers), 3)):g}"),
    )


def picked(
    columns: Columns, conditions: Sequence[Condition], name: str, first: int, last: int
) -> list[Condition]:
    """Return the conditions after a pick in a chart. A category joins or leaves the chosen ones; a range replaces."""
    found = binned(columns[name])
    others = [each for each in conditions if each.column != name]
    on_it = [each for each in conditions if each.column == name]
    if found.edges is None:
        chosen = [value for each in on_it if each.operator == "=" for value in each.alternatives]
        value = found.labels[first]
        chosen = [each for each in chosen if each != value] if value in chosen else [*chosen, value]
        return [*others, Condition.one_of(name, chosen)] if chosen else others
    bounds = [Condition(name, ">=", f"{found.edges[first]:.12g}")] if first else []
    if last < len(found.labels) - 1:
        bounds.append(Condition(name, "<", f"{found.edges[last + 1]:.12g}"))
    return others if bounds == on_it else [*others, *bounds]


@lru_cache(maxsize=8)
def order(column: Column, is_descending: bool) -> np.ndarray:
    """Return the rows' positions, sorted by a column. Missing numbers come last either way."""
    if (numbers := column.numbers) is not None:
        return np.argsort(-numbers if is_descending else numbers, kind="stable")
    return np.asarray(column.values.sort_values(ascending=not is_descending, kind="stable").index)
