"""A model's output, set beside the rewrites in the dataset that it learnt from."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from stylevis.analysis.features import label
from stylevis.analysis.similarity import MEASURES, compare
from stylevis.charts import similarity, training
from stylevis.models.base import TransferModel
from stylevis.models.gpt2.card import PairStatistics, surface_features
from stylevis.models.store import Card
from stylevis.ui.common import access, show, text

FEATURES_SHOWN = 6


def beside(model: TransferModel, humans: PairStatistics, source: str, output: str) -> None:
    """A participant opens it when they want it. Charts for every transfer would slow a full room."""
    card = model.card
    section = st.expander(
        text.literal(f"{card.name} beside the pairs of {card.dataset}"),
        expanded=access.is_host(),
        key=f"beside:{card.name}",
        on_change="rerun",
    )
    if section.open:
        with section:
            _draw(model, humans, source, output)
    text.note(*card.readme().splitlines()[2:-1])


def _draw(model: TransferModel, humans: PairStatistics, source: str, output: str) -> None:
    card = model.card
    sentence, among_pairs, moved = _compared(model.digest, source, output, card, humans)
    text.note(sentence)
    left, right = st.columns(2)
    with left:
        show.chart(among_pairs, f"among-pairs:{card.name}")
    with right:
        if moved is None:
            text.note("No feature moved.")
        else:
            show.chart(moved, f"features-moved:{card.name}")
            text.note("In a short text, one word moves a feature far.")


@st.cache_resource(max_entries=64, show_spinner=False)
def _compared(
    digest: str, source: str, output: str, _card: Card, _humans: PairStatistics
) -> tuple[str, go.Figure, go.Figure | None]:
    """Share the result, since a whole room opens the page on the same sentence."""
    jaccard = compare(source, output)[0]
    counts, measure = _humans.histograms["jaccard"], MEASURES["jaccard"]
    more = sum(counts[: int(measure.bin_of(jaccard))]) / sum(counts)
    sentence = (
        f"This output and your text have {jaccard:.0%} of their words and marks in common (Jaccard). About "
        f"{more:.0%} of the dataset's pairs change more."
    )
    among_pairs = similarity.histogram(measure, {_card.dataset: counts}, (jaccard, "this output"))
    features = _feature_changes(_humans, source, output, _card.language).head(FEATURES_SHOWN)
    return sentence, among_pairs, None if features.empty else training.moved(features)


def _feature_changes(pairs: PairStatistics, source: str, output: str, language: str) -> pd.DataFrame:
    """Return each feature's change in standard deviations, here and in the dataset, the largest first."""
    change = surface_features([source, output], language).diff().iloc[1]
    rows = [
        (label(*name.split(": ", 1)), change[name] / std, (after - before) / std)
        for name, (before, after, std) in pairs.features.items()
        if abs(change.get(name, 0)) > 1e-6
    ]
    table = pd.DataFrame(rows, columns=["feature", "model", "dataset"])
    return table.sort_values("model", key=abs, ascending=False)
