import streamlit as st

from stylevis.analysis import browsing
from stylevis.charts import tables
from stylevis.errors import counted
from stylevis.ui import rows, state, text

dataset = state.load(state.name())
info = dataset.info
headline = st.empty()

with st.container(horizontal=True, vertical_alignment="bottom"):
    query = st.text_input(
        "Search",
        type="search",
        placeholder="Any words, as typed",
        key="q",
        bind="query-params",
    )
    split = st.selectbox("Split", ["all", *(name for name, size in info.splits.items() if size)], width=110)
    if dataset.paired:
        side = st.selectbox(
            "Search in",
            [None, 0, 1],
            format_func=lambda s: "both sides" if s is None else info.styles[s],
            width=150,
        )
        order = st.selectbox("Order", list(browsing.ORDERS), width=190)
        low, high = st.slider("Jaccard", 0.0, 1.0, (0.0, 1.0), 0.05, width=200)
        found = browsing.pairs(dataset, query, side, low, high, order)
    else:
        labels = st.multiselect("Label", info.styles, placeholder="Any", width=220)
        groups = (
            st.multiselect("Group", browsing.groups(dataset), placeholder="Any", width=260)
            if dataset.has_groups
            else []
        )
        found = browsing.texts(dataset, query, labels, groups)
if split != "all":
    found = found[found["split"] == split]

with headline:
    share = "" if len(found) == len(dataset) else f"{len(found):,} of "
    text.finding(f"{share}{counted(len(dataset), info.unit)}, {tables.styles(info)}.")
if rows.may_show(info):
    rows.paged(dataset, found)
