import streamlit as st

from stylevis.analysis import browsing
from stylevis.analysis.similarity import MEASURES
from stylevis.charts import tables
from stylevis.errors import counted
from stylevis.ui.common import rows, state, text

dataset = state.load(state.name())
info = dataset.info
headline = st.empty()

with st.container(horizontal=True, vertical_alignment="bottom"):
    query = st.text_input(
        "Search", type="search", placeholder="Words that a row must hold", key="q", bind="query-params"
    )
    split = state.pick_split(info)
    if dataset.paired:
        side = st.selectbox(
            "Search in",
            [None, 0, 1],
            format_func=lambda s: "both sides" if s is None else info.styles[s],
            width=150,
            key="side",
            bind="query-params",
        )
        order = st.selectbox("Order", list(browsing.ORDERS), width=190, key="order", bind="query-params")
        low, high = st.slider(
            "Words in common",
            0.0,
            1.0,
            (0.0, 1.0),
            0.05,
            width=200,
            help=MEASURES["jaccard"].summary,
            key="jaccard",
            bind="query-params",
        )
        found = browsing.pairs(dataset, query, side, low, high, order)
    else:
        labels = st.multiselect(
            "Label", info.styles, placeholder="Any", width=220, key="label", bind="query-params"
        )
        authors = []
        if dataset.has_groups:
            authors = st.multiselect(
                "Author",
                browsing.groups(dataset),
                placeholder="Any",
                width=260,
                key="written_by",
                bind="query-params",
            )
        found = browsing.texts(dataset, query, labels, authors)
if split:
    found = found[found["split"] == split]

with headline:
    share = "" if len(found) == len(dataset) else f"{len(found):,} of "
    text.finding(f"{share}{counted(len(dataset), info.unit)}, {tables.styles(info)}.")
if rows.may_show(info):
    rows.paged(dataset, found, rows.with_hits(query) if query.strip() else None)
