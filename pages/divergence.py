import streamlit as st

from stylevis.ui import divergence
from stylevis.ui.common import controls, measurements, state

info = state.dataset().info
found = measurements.obtain(info)
headline = st.container()
views = ["Averages, across datasets", "Strongest features"]
view = controls.view_switch("View", views, "view", label_visibility="collapsed")
with headline:
    divergence.headline(info, found, of_averages=view == views[0])
if view == views[0]:
    divergence.averages(info, found)
else:
    divergence.strongest(found)
