import streamlit as st

import stylevis
from stylevis.ui import rating
from stylevis.ui.common import access, controls, state, text, work

known = rating.shown_studies()
if known:
    text.finding("Say what you make of each text.")
elif access.is_host():
    text.finding("There is no study yet. Make one from a model's outputs, and people can rate them blind.")
else:
    text.finding("There is nothing to rate yet. This page will show the host's study once it is made.")
    rating.wait_for_a_study()
work.under_way(stylevis.study)
# A rater's text comes first, so that on a phone it shares the screen with its questions and Save.
form = None if access.is_host() else st.container()
study = rating.pick_study(known)

view = "Rate"
if access.is_host():
    views = ["Rate", "Results", "New study"] if study else ["New study"]
    if st.session_state.setdefault("studies_seen", len(known)) != len(known):
        st.session_state.update(view=views[0], studies_seen=len(known))
    view = controls.view_switch("View", views, "view", label_visibility="collapsed")
if view == "New study":
    rating.new_study(state.dataset())
elif study and view == "Results":
    rating.results(study)
    rating.against_metrics(study)
elif study:
    with form or st.container():
        rating.rate(study)
