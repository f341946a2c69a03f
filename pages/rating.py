import streamlit as st

import stylevis
from stylevis.ratings import designs
from stylevis.ui.common import access, controls, state, text, work
from stylevis.ui.rating import answering, new_study, picker, results, steps

known = picker.shown_studies()
opening = st.container()
if not known and access.is_host():
    text.finding("There is no study yet. Make one from systems' outputs, and people can rate them blind.")
elif not known:
    text.finding("There is nothing to rate yet. This page will show the host's study once it is made.")
    picker.wait_for_a_study()
work.under_way(stylevis.study)
# A rater's text comes first, so that on a phone it shares the screen with its questions and Save.
form = None if access.is_host() else st.container()
study = picker.pick_study(known)

view = "Rate"
if access.is_host():
    has_steps = study and len(designs.named(study.design).stages) > 1
    views = ["Rate", *(["Steps", "Projector"] if has_steps else []), "Results"] if study else []
    views.append("New study")
    new = [name for name in known if name not in st.session_state.get("studies_seen", known)]
    st.session_state["studies_seen"] = list(known)
    if new and st.session_state.get("view") != "Projector":
        st.session_state.update(view=views[0], wanted_study=new[0])
        text.flash(f"The study {new[0]} is ready. People rate it here, and Results shows what they say.")
        st.rerun()
    view = controls.view_switch("View", views, "view", label_visibility="collapsed")
if study and view == "Rate":
    text.finding_at(
        opening, "Rewrite each text." if study.stage == "writing" else "Say what you make of each text."
    )
    with form or st.container():
        answering.rate(study)
elif view == "New study":
    if known:
        text.finding_at(opening, "Choose a design and the systems to rate.")
    new_study.form(state.dataset())
elif study and view == "Steps":
    text.finding_at(opening, "Lead the room from here.")
    steps.lead(study)
elif study and view == "Projector":
    steps.projector(study)
elif study:
    text.finding_at(opening, "This is what the raters have said.")
    results.draw(study)
