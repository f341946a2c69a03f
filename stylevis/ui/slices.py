"""A dataset's slices side by side, on the Similarity, Features and Divergence pages."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from stylevis.analysis import columns, measuring, slices
from stylevis.analysis.features import FULL
from stylevis.analysis.measuring import Measurements
from stylevis.analysis.similarity import Measure
from stylevis.charts import ablation as ablation_charts
from stylevis.charts import divergence as divergence_charts
from stylevis.charts import similarity as similarity_charts
from stylevis.charts import tables
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.ui.common import show, state, text, work

T = TypeVar("T")


def _grid(by_value: Mapping[str, T], across: int) -> Iterator[tuple[str, T]]:
    """Yield each slice within a cell of its own."""
    items = list(by_value.items())
    for start in range(0, len(items), across):
        for place, item in zip(st.columns(across), items[start : start + across], strict=False):
            with place:
                yield item


def similarity(dataset: Dataset, column: str, measure: Measure, split: str, headline: Any) -> None:
    with st.spinner("Comparing the pairs…"):
        parts = columns.slices(dataset, column)
        found = {value: measuring.similarity(rows) for value, (_, rows) in parts.items()}
    text.finding_at(headline, slices.similarity_sentence(column, found))
    shown = {value: each for value, each in found.items() if split in each.means}
    counts = {value: each.histograms[split][measure.name] for value, each in shown.items()}
    top = 1.05 * max(max(each) / sum(each) for each in counts.values())
    for value, each in _grid(shown, 3):
        text.heading(f"{value}: {counted(sum(counts[value]), 'pair')}")
        mean = getattr(each.means[split], measure.name)
        figure = similarity_charts.histogram(measure, {value: counts[value]}, (mean, f"mean {mean:.2f}"))
        show.chart(figure.update_layout(height=220, yaxis_range=[0, top]), f"similarity:{value}")
    means = pd.DataFrame({value: vars(each.means[split]) for value, each in shown.items()}).T
    show.table(means.rename_axis(f"value of {column}"), f"{dataset.name}-similarity-by-slice")


def _measured(dataset: Dataset, column: str, headline: Any) -> dict[str, Measurements]:
    tagger = state.tagger(dataset.info)
    found = work.result(
        partial(slices.measure_slices, dataset, column, tagger_name=tagger.name if tagger else None)
    )
    if not found:
        text.finding_at(headline, f"The rows of each value of {column} are being measured.")
    return found[1] if found else {}


def ablation(dataset: Dataset, column: str, headline: Any) -> None:
    if not (found := _measured(dataset, column, headline)):
        return
    text.finding_at(headline, slices.ablation_sentence(column, found))
    scores = [
        group.score for each in found.values() if each.ablation for group in each.ablation.groups.values()
    ]
    span = [
        min([0.5, *(score.low for score in scores)]) - 0.02,
        max([0.5, *(score.high for score in scores)]) + 0.02,
    ]
    for value, each in _grid(found, 2):
        text.heading(f"{value}: {counted(each.info.size, each.info.unit)}")
        assert each.ablation
        if each.ablation.groups:
            show.chart(ablation_charts.bars(each.ablation).update_xaxes(range=span), f"ablation:{value}")
        text.note(each.ablation.method, *each.missing_notes)
    show.table(tables.slices(f"value of {column}", found), f"{dataset.name}-ablation-by-slice")


def divergence(dataset: Dataset, column: str, headline: Any) -> None:
    if not (found := _measured(dataset, column, headline)):
        return
    measured = {
        value: each.divergence for value, each in found.items() if each.divergence and each.divergence.groups
    }
    counts = {
        value: sum(group.above_noise for name, group in each.groups.items() if name != FULL)
        for value, each in measured.items()
    }
    if not counts:
        return text.finding_at(headline, f"No value of {column} has rows of both styles.")
    most, fewest = max(counts, key=counts.__getitem__), min(counts, key=counts.__getitem__)
    sentence = (
        f"By {column}, the two sides differ significantly in {counted(counts[most], 'feature group')} for "
    )
    sentence += (
        "every value." if counts[most] == counts[fewest] else f"{most}, and in {counts[fewest]} for {fewest}."
    )
    text.finding_at(headline, sentence)
    text.note(
        "Each cell is a mean Jensen-Shannon distance.",
        "Small slices score higher by chance: a hatched cell is not significant.",
    )
    with show.wide("heatmap"):
        show.chart(divergence_charts.heatmap(measured, {}), "divergence-by-slice")
    whole = {value: tables.divergence(each) for value, each in measured.items()}
    show.download(
        pd.concat(whole, names=["slice"]).reset_index(), "divergence-by-slice", "The heatmap as CSV"
    )
