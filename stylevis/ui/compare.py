"""The ranking of partners for multi-task training, and a dataset's place among the published six."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from stylevis.analysis.comparison import Partner, nearest_published
from stylevis.charts import comparison as charts
from stylevis.charts import tables
from stylevis.models.gpt2.card import Gpt2Card
from stylevis.models.store import Card
from stylevis.ui.common import show, text

_COLUMNS = {
    "can be trained together": "trainable",
    "distance": show.number("distance", "%.2f"),
    "shift_cosine": show.number(
        "shift cosine", "%.2f", "1 where the same features move the same way from source to target."
    ),
    "cross_accuracy": show.number(
        "cross-domain accuracy",
        "%.1f%%",
        "The partner's bag-of-words classifier, on a sample of this dataset.",
    ),
    "own_accuracy": show.number(
        "in-domain accuracy", "%.1f%%", "This dataset's classifier, cross-validated on the same sample."
    ),
    "jaccard_gap": show.number("Jaccard gap", "%.3f", "The difference between the two in Side by side."),
    "vocabulary_distance": show.number(
        "vocabulary", "%.2f", "Jensen-Shannon distance between token frequencies, 0 to 1."
    ),
}


def ranking(name: str, ranked: Sequence[Partner]) -> None:
    left, right = st.columns([2, 3], gap="medium")
    names = [neighbour.name for neighbour in ranked]
    with right:
        place = names.index(st.selectbox("The reasons for", names, key="partner", bind="query-params"))
        chosen = ranked[place]
        text.bullets(chosen.reasons)
        parts = ", ".join(f"{part} {value:.2f}" for part, value in chosen.parts.items())
        text.note(f"The distance of {chosen.distance:.2f} is the mean of: {parts}.")
    with left:
        show.chart(
            charts.distances(ranked, place),
            f"partners:{names}:{place}",
            lambda point: st.session_state.update(partner=names[point["point_index"]]),
        )
    table = tables.partners(ranked)
    table[["cross_accuracy", "own_accuracy"]] *= 100
    show.table(table, f"{name}-partners", _COLUMNS, cards=True)


def among_published(name: str, table: pd.DataFrame) -> None:
    """Draw the datasets of `dataset_table.measured` that have both a similarity and an ablation."""
    known = table.reindex(columns=["dataset", "jaccard", "accuracy"]).dropna()
    places = {row.dataset: (row.jaccard, row.accuracy) for row in known.itertuples()}
    nearest = (name, nearest_published(*places[name])) if name in places else None
    if nearest:
        text.note(
            f"On these two measures, {name} lies nearest to the published {nearest[1]}. A line joins them."
        )
    else:
        text.note(f"{name} takes a place here once it is analysed, if it has pairs and enough of them.")
    show.chart(charts.among_published(places, nearest), "among-published")


def measured_partners(card: Card) -> str:
    """Say how much multi-task pre-training helped a model, if that was measured."""
    if not (isinstance(card, Gpt2Card) and card.scores.percent_og):
        return ""
    return (
        f"Measured: pre-training with {', '.join(card.settings.multitask)} gave {card.dataset} a %og of "
        f"{card.scores.percent_og:.3f}, on {card.settings.pairs:,} pairs ({card.name})."
    )
