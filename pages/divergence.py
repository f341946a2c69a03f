import streamlit as st

from stylevis.ui import divergence
from stylevis.ui.common import measurements, state

info = state.dataset().info
found = measurements.obtain(info)
divergence.headline(info, found)
views = ["Strongest features", "Averages, across datasets"]
view = st.segmented_control(
    "View",
    views,
    default=views[0],
    required=True,
    key="view",
    bind="query-params",
    label_visibility="collapsed",
)
if view == views[0]:
    divergence.strongest(found)
else:
    divergence.averages(info, found)
