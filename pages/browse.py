import numpy as np
import streamlit as st

from stylevis import score
from stylevis.analysis import explorer
from stylevis.charts import tables
from stylevis.datasets.conditions import Condition
from stylevis.errors import counted
from stylevis.ui import browse
from stylevis.ui.common import filters, rows, state, text, work

dataset, columns = state.load(state.name()), state.columns()
info = dataset.info
headline = st.empty()
work.under_way(score)


def add_condition() -> None:
    if typed := st.session_state.pop("condition", "").strip():
        filters.add(state.columns(), typed)
    st.session_state["condition"] = ""


with st.container(horizontal=True, vertical_alignment="bottom"):
    query = st.text_input(
        "Search",
        type="search",
        placeholder="Words in a row",
        width=170,
        key="q",
        bind="query-params",
    )
    st.text_input(
        "Add a condition",
        placeholder="jaccard>=10%" if dataset.paired else "words<20",
        help="A column, one of `=` `!=` `<` `<=` `>` `>=` or `~` for “holds”, and a value. `10%` is a percentile.",
        width=170,
        key="condition",
        on_change=add_condition,
    )
    sort = st.selectbox(
        "Sort by", columns.names, None, placeholder="File order", width=170, key="sort", bind="query-params"
    )
    is_descending = bool(sort) and st.toggle("Highest first", key="descending", bind="query-params")

conditions = list(map(columns.parse, filters.current()))
conditions += [Condition.one_of("text", [word])._replace(operator="~") for word in query.split()]
with st.spinner("Measuring the rows…"):
    mask = columns.mask(conditions)
    positions = explorer.order(columns[sort], is_descending) if sort else np.arange(len(dataset))
    positions = positions[mask[positions]]
with headline:
    share = "" if len(positions) == len(dataset) else f"{len(positions):,} of "
    text.finding(f"{share}{counted(len(dataset), info.unit)}, {tables.styles(info)}.")
if rows.may_show(info):
    with st.container(horizontal=True):
        browse.scoring(dataset)
        browse.keeping(dataset, columns, conditions, len(positions))
    with st.container(key="explorer"):
        left, right = st.columns([5, 2], gap="medium")
    with left:
        browse.table(dataset, columns, positions, [sort, *(each.column for each in conditions)], query)
    with right, st.spinner("Measuring the rows…"):
        browse.charts(dataset, columns, conditions)
