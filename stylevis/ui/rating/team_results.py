"""The host's view of a `pgst` study: its teams, their agreement and their majorities."""

from functools import partial

import pandas as pd
import streamlit as st

from stylevis import ratings
from stylevis.errors import counted
from stylevis.ratings import Study, teams
from stylevis.ratings.agreement import Results
from stylevis.ratings.teams import FACETS
from stylevis.ui.common import show, text
from stylevis.ui.common.controls import stored_switch

REFRESH_SECONDS = 5


@st.fragment(run_every=REFRESH_SECONDS)
def results(study: Study) -> None:
    study = ratings.get(study.name)  # a fragment runs again with the study as it was at first
    found = Results.of(study)
    text.note(f"Outputs of {study.origin}.", "A text counts once all three of its team have rated it.")
    stored_switch("Open for rating", f"open:{study.name}", study.is_open, partial(ratings.set_open, study))
    with st.container():
        _freed_places(study)
    if found.progress.empty:
        return text.notice(
            "Nobody is rating this study." if len(found.answers) else "Nobody has started rating yet."
        )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        text.heading("Progress")
        bar = st.column_config.ProgressColumn("rated", format="%d", max_value=int(found.progress["of"].max()))
        show.table(found.progress, f"{study.name}-progress", {"rated": bar, "group": "team"})
        with st.popover("Somebody has left"):
            _free_a_place(study, found.progress)
    with right:
        text.heading("Agreement: kappa")
        text.note(
            "0 is what chance gives, and above 0.6 counts as substantial. A dash means that every answer was the same."
        )
        show.table(
            found.kappa,
            f"{study.name}-kappa",
            {"group": "team"} | {facet: show.number(facet, "%.2f") for facet in FACETS},
        )
        text.heading("Majority votes")
        text.note(
            "The share that two of three said yes to. For style, the share put in the style that was meant."
        )
        show.table(
            found.majority,
            f"{study.name}-majority",
            {facet: show.number(facet, "percent") for facet in FACETS},
        )
        show.download(found.answers, f"{study.name}-ratings", "Every rating as CSV")


def _free_a_place(study: Study, progress: pd.DataFrame) -> None:
    rater = st.selectbox(
        "Give their place to the next who starts", list(progress["rater"]), None, key=f"left:{study.name}"
    )
    if rater:
        row = progress.set_index("rater").loc[rater]
        if row["rated"]:
            how_far = (
                "has finished" if row["rated"] == row["of"] else f"has rated {row['rated']} of {row['of']}"
            )
            text.notice(
                f"{rater} {how_far}. If you free their place, their answers stop counting, and team "
                f"{row['group']} is out of the results until somebody else rates in their place. You can undo it.",
                "warning",
            )
    if st.button("Free the place", disabled=not rater) and rater:
        with text.explaining():
            teams.free_seat(study, rater)
            st.rerun()


def _freed_places(study: Study) -> None:
    for rater, group in teams.freed(study).items():
        rated = sum(each.group == group for each in teams.ratings(study, rater))
        with st.container(horizontal=True, vertical_alignment="center"):
            undo = st.button("Undo", key=f"restore:{study.name}:{rater}", icon=":material/undo:")
            text.note(
                f"{rater}'s place in team {group + 1} was freed, leaving out {counted(rated, 'rating')}."
            )
        if undo:
            with text.explaining():
                teams.restore_seat(study, rater)
                st.rerun()
