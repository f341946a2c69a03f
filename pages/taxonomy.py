import streamlit as st

from stylevis import tags
from stylevis.charts import taxonomy as charts
from stylevis.datasets import library
from stylevis.errors import counted
from stylevis.taxonomy import PROPERTIES
from stylevis.taxonomy.consensus import consensus, verdicts
from stylevis.taxonomy.starting import MODEL, PAPER
from stylevis.ui import show, state, tag_form, tag_views, text

name = state.name()
every = tags.tags(name)
agreed, disputed = consensus(every), sum(bool(verdict.dissenters) for verdict in verdicts(every).values())
if every:
    dispute = f"; {counted(disputed, 'answer')} in dispute" if disputed else ""
    text.finding(
        f"{name} has {len(agreed)} of {len(PROPERTIES)} properties tagged, by {counted(len(every), 'author')}{dispute}."
    )
else:
    text.finding(f"{name} has no tags yet. Answer what you know below, and leave the rest unknown.")
text.note(
    "The lit path is the consensus." if every else "",
    "Its starting values are those that the datasets paper states." if PAPER in every else "",
    "Its starting values are model-labelled, and give way to any person's." if MODEL in every else "",
    "" if library.exists(name) else "Its text is not here, which tagging does not need.",
)
with show.wide("tree"):
    show.chart(charts.tree(agreed), "taxonomy")

mine, agreement, grid, history, sharing = st.tabs(
    ["Your tags", "Agreement", "All datasets", "History", "Export and import"], key="taxonomy_tab"
)
with mine:
    tag_form.form(name, tag_form.author())
with agreement:
    tag_views.agreement(name, every)
with grid:
    tag_views.grid()
with history:
    tag_views.history(name)
with sharing, text.explaining():
    tag_views.sharing()
