import streamlit as st

from stylevis.ratings.making import StudyMaking
from stylevis.ui import access, rating, running, state, studies, text

known = rating.shown_studies()
if known:
    text.finding("Read each text, and say what you make of it. You are not told which ones a model changed.")
elif access.is_host():
    text.finding("There is no study yet. Make one from a model's outputs, and people can rate them blind.")
else:
    text.finding("There is nothing to rate yet. Come back when the host has made a study.")
running.under_way(StudyMaking)
study = rating.pick_study(known)

view = "Rate"
if access.is_host():
    views = ["Rate", "Results", "New study"] if study else ["New study"]
    view = st.segmented_control(
        "View",
        views,
        default=views[0],
        required=True,
        key=f"rating_view:{len(known)}",
        label_visibility="collapsed",
    )
if view == "New study":
    studies.form(state.dataset())
elif study and view == "Results":
    studies.results(study)
    studies.against_metrics(study)
elif study:
    with st.container():
        if not study.is_open:
            rating.closed_notice()
        if study.offensive:
            text.notice("This study holds offensive text.", "warning")
    if rater := access.author():
        rating.next_text(study, rater)
    else:
        text.notice("Give your name to start.")
