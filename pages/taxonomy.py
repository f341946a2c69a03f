import streamlit as st

from stylevis.charts import taxonomy as charts
from stylevis.datasets import library
from stylevis.errors import counted
from stylevis.taxonomy import PROPERTIES, tags
from stylevis.taxonomy.consensus import consensus, verdicts
from stylevis.taxonomy.starting import MODEL, PAPER
from stylevis.ui import access, show, state, tag_form, tag_views, text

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
    show.chart(show.shared(f"tree:{agreed}", lambda: charts.tree(agreed)), "taxonomy")

titles = ["Your tags", "Agreement", "All datasets", "History"]
if access.is_host():
    titles.append("Export and import")
mine, agreement, grid, history, *sharing = st.tabs(titles, key="taxonomy_tab", on_change="rerun")
if mine.open:
    with mine:
        tag_form.form(name, access.author())
if agreement.open:
    with agreement:
        tag_views.agreement(name, every)
if grid.open:
    with grid:
        tag_views.grid()
if history.open:
    with history:
        tag_views.history(name)
if sharing and sharing[0].open:
    with sharing[0], text.explaining():
        tag_views.sharing()
