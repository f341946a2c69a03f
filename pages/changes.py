import streamlit as st

from stylevis.ui import changes
from stylevis.ui.common import controls, rows, state, text

dataset = state.dataset(is_filtered=True)
info = dataset.info
if not rows.may_show(info):
    st.stop()
headline = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    view = "Typical words"
    if dataset.paired:
        view = controls.view_switch("View", ["Edits", view], "view")
    split = state.pick_split(info)

found = changes.obtain(dataset, split)
with headline:
    text.finding(changes.headline(info, found))
    text.note(found.coverage_sentence() if found else "")
if found and found.inventory and view == "Edits":
    changes.edits(dataset, found.inventory)
elif found:
    changes.words(dataset, found.markers, split)
