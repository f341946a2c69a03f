"""A model's output, set beside the rewrites in the dataset that it learnt from."""

import streamlit as st

from stylevis.analysis.similarity import MEASURES, compare
from stylevis.charts import similarity, training
from stylevis.models.card import Card
from stylevis.models.human_changes import HumanChanges
from stylevis.ui import show, text

FEATURES_SHOWN = 6


def beside(card: Card, humans: HumanChanges, source: str, output: str) -> None:
    jaccard = compare(source, output)[0]
    counts, measure = humans.histograms["jaccard"], MEASURES["jaccard"]
    more = sum(counts[: int(measure.bin_of(jaccard))]) / sum(counts)
    text.heading(f"{card.name} beside the pairs of {card.dataset}")
    text.note(
        f"This output and your text have {jaccard:.0%} of their words and marks in common (Jaccard). About "
        f"{more:.0%} of the dataset's pairs change more."
    )
    left, right = st.columns(2)
    with left:
        show.chart(
            similarity.histogram(measure, {card.dataset: counts}, (jaccard, "this output")),
            f"among-pairs:{card.name}",
        )
    with right:
        features = humans.moved(source, output, card.language).head(FEATURES_SHOWN)
        if features.empty:
            text.note("No feature moved.")
        else:
            show.chart(training.moved(features), f"features-moved:{card.name}")
            text.note("In a short text, one word moves a feature far.")
    text.note(*card.readme().splitlines()[2:-1])
