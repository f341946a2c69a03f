"""The cards of the Overview page. Each says one thing about the dataset, and leads to the page with the rest."""

from functools import partial

import streamlit as st

from stylevis.analysis import measuring
from stylevis.analysis.audit import find_faults, verdict
from stylevis.analysis.changes import Changes
from stylevis.analysis.similarity import MEASURES
from stylevis.charts import changes as change_charts
from stylevis.charts import similarity as similarity_charts
from stylevis.charts import tables
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import counted
from stylevis.models import instant
from stylevis.taxonomy import PROPERTIES, tags
from stylevis.taxonomy.consensus import progress
from stylevis.ui import changes
from stylevis.ui.common import access, rows, show, state, text, url, work

EXAMPLES, LISTED, CARDS_IN_A_ROW = 2, 7, 3
READABLE_LENGTH = 70  # in characters
CHART_HEIGHT = 250


def welcome(name: str) -> None:
    text.heading(f"Welcome, {name}. What would you like to do?")
    choices = (
        ("playground", "Try a transfer", "edit_note"),
        ("taxonomy", "Tag a dataset", "account_tree"),
        ("rating", "Rate outputs", "how_to_vote"),
    )
    for column, (page, label, icon) in zip(st.container(key="welcome").columns(3), choices, strict=True):
        if column.button(label, type="primary", icon=f":material/{icon}:", width="stretch"):
            st.switch_page(url.page(page))


def examples(dataset: Dataset, found: Changes) -> None:
    """Show examples that are quick to read: pairs with the commonest edits, or a text of each label."""
    if not dataset.paired:
        groups = [dataset.rows[dataset.rows["label"] == style].head(200) for style in dataset.info.styles]
    elif found.inventory and (edits := found.inventory.of("words")[:EXAMPLES]):
        groups = [dataset.rows.iloc[edit.rows] for edit in edits]
    else:
        groups = [dataset.rows.head(200)]
    column = "source" if dataset.paired else "text"
    nearest = [(group[column].str.len() - READABLE_LENGTH).abs().idxmin() for group in groups]
    no_references = dict.fromkeys(set(dataset.reference_columns) - set(dataset.text_columns))
    rows.table(dataset, dataset.rows.loc[list(dict.fromkeys(nearest))].assign(**no_references))


def commonest(dataset: Dataset, found: Changes) -> None:
    if found.inventory and (edits := found.inventory.of("words")[:LISTED]):
        text.heading("What changes?")
        text.note(found.coverage_sentence())
        show.chart(change_charts.commonest(edits).update_layout(height=CHART_HEIGHT), "glance-edits")
        url.link("changes", "See every edit")
    else:
        text.heading("Which words mark each style?")
        text.note("The higher the figure, the stronger the evidence that one style uses the word more.")
        changes.ranked(found.markers, dataset.info.styles, False, LISTED)
        url.link("changes", "See them in context")


def how_much(dataset: Dataset) -> None:
    if not dataset.paired:
        text.heading("What else sets them apart?")
        text.paragraph(
            "These texts are not rewrites of each other. A classifier can still show whether their length, "
            "their grammar or their words tell the styles apart."
        )
        return url.link("features", "See what carries the style")
    similarity = measuring.similarity(dataset)
    means = similarity.means["all"]
    text.heading("How much changes?")
    text.note(
        f"On average the two sides of a pair have {means.jaccard:.0%} of their words and marks in common, "
        f"and {means.identical:.1%} of pairs do not change at all."
    )
    chart = similarity_charts.histogram(
        MEASURES["jaccard"], {dataset.name: similarity.histograms["all"]["jaccard"]}
    )
    chart.update_layout(height=CHART_HEIGHT).update_xaxes(
        title="In common", tickformat=".0%", range=[0, 1.02], dtick=0.25
    )
    show.chart(chart, "glance-similarity")
    url.link("similarity", "Read the most and the least changed", split="all")


def soundness(dataset: Dataset) -> None:
    text.heading("Is it sound?")
    if audit := work.result(partial(find_faults, dataset)):
        text.paragraph(verdict(dataset.name, audit))
    url.link("audit", "See the checks")


def tagging(info: Info) -> None:
    tagged, disputed = progress(tags.tags(info.name))
    text.heading("What kind of style is it?")
    dispute = f", {disputed} of them disputed" if disputed else ""
    text.paragraph(f"{tagged} of the taxonomy's {len(PROPERTIES)} questions have an answer{dispute}.")
    st.progress(tagged / len(PROPERTIES))
    url.link("taxonomy", "Tag it")


def try_a_sentence(info: Info) -> None:
    """Offer a transfer by a model of these styles, or else by the rules that the dataset's pairs give."""
    models = [
        name
        for name, model in access.known_models().items()
        if (model.card.styles, model.card.language) == (info.styles, info.language)
    ]
    models += [name for name, _, _ in instant.offered([info])]
    text.heading("Try a sentence")
    with st.form("try", border=False):
        typed = st.text_input("Your sentence", placeholder="Type here", label_visibility="collapsed")
        is_sent = st.form_submit_button("Rewrite it", icon=":material/edit_note:")
    text.note(
        f"With {models[0]}." if models else "No model knows these styles yet, so another will rewrite it."
    )
    if is_sent:
        query = {"model": models[0] if models else "", "text": typed.strip()}
        st.switch_page(
            url.page("playground"), query_params={key: value for key, value in query.items() if value}
        )


def other_datasets() -> None:
    others = list(state.others().values())
    if others or access.is_host():
        text.heading("More to explore")
    if access.is_host():
        with st.container(horizontal=True):
            url.link("datasets", "Upload your own files", datasets_tab="Add your own")
            url.link("datasets", "Download a public corpus", datasets_tab="Fetch a corpus")
    for first in range(0, len(others), CARDS_IN_A_ROW):
        row = others[first : first + CARDS_IN_A_ROW]
        for column, other in zip(st.columns(CARDS_IN_A_ROW), row, strict=False):
            with column, st.container(border=True, gap="xxsmall"):
                st.button(
                    f"**{text.literal(other.name)}**",
                    key=f"open:{other.name}",
                    type="tertiary",
                    on_click=state.choose,
                    args=[other.name],
                )
                text.note(f"{counted(other.size, other.unit)}, {tables.styles(other)}")
