import streamlit as st

from stylevis.ui import divergence, slices
from stylevis.ui.common import controls, measurements, state

headline, dataset = st.container(), state.dataset(is_filtered=True)
info = dataset.info
if per := state.pick_per(dataset):
    slices.divergence(dataset, per, headline)
    st.stop()
found = measurements.obtain(info)
views = ["Averages, across datasets", "Strongest features"]
view = controls.view_switch("View", views, "view", label_visibility="collapsed")
with headline:
    divergence.headline(info, found, of_averages=view == views[0])
if view == views[0]:
    divergence.averages(info, found)
else:
    divergence.strongest(found)
