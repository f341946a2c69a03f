import streamlit as st

from stylevis.datasets import library
from stylevis.errors import counted
from stylevis.taxonomy import PROPERTIES, tags
from stylevis.taxonomy.consensus import progress
from stylevis.taxonomy.starting import MODEL, PAPER
from stylevis.ui import taxonomy
from stylevis.ui.common import access, state, text

name = state.name()
taxonomy.save_if_pressed(name)
every = tags.tags(name)
answered, disputed = progress(every)
if every:
    dispute = f"; {counted(disputed, 'answer')} in dispute" if disputed else ""
    text.finding(
        f"{name} has {answered} of {len(PROPERTIES)} properties tagged, "
        f"from {counted(len(every), 'set')} of answers{dispute}."
    )
else:
    text.finding(f"{name} has no tags yet. Answer what you know below, and leave the rest unknown.")
text.note(
    "Its starting values are those that the datasets paper states." if PAPER in every else "",
    "Its starting values are model-labelled, and give way to any person's." if MODEL in every else "",
    "" if library.exists(name) else "Its text is not here, which tagging does not need.",
)
taxonomy.tree(every)

titles = ["Your tags", "Agreement", "All datasets", "History"]
if access.is_host():
    titles.append("Export and import")
mine, agreement, grid, history, *sharing = st.tabs(titles, key="taxonomy_tab", bind="query-params")
if mine.open:
    with mine:
        taxonomy.form(name, access.author())
if agreement.open:
    with agreement:
        taxonomy.agreement(name, every)
if grid.open:
    with grid:
        taxonomy.grid()
if history.open:
    with history:
        taxonomy.history(name)
if sharing and sharing[0].open:
    with sharing[0], text.explaining():
        taxonomy.sharing()
