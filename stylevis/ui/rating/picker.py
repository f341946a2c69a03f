"""Which studies a visitor sees, and which one they are in."""

from collections.abc import Mapping

import streamlit as st

from stylevis import ratings
from stylevis.ratings import Study, dealing, teams
from stylevis.ui.common import access, text

WAIT_SECONDS = 5


def _is_visible(study: Study) -> bool:
    if access.is_host() or not study.dataset:
        return access.allows(study.offensive)
    return access.shows(study.dataset, study.offensive)


def _wanted() -> str | None:
    """Return the study that the visitor is in: the one in a link that they followed, or else the one they chose."""
    session, linked = st.session_state, st.query_params.get("study")
    if linked is not None and linked != session.get("study_in_url"):
        return linked
    chosen: str | None = session.get("wanted_study")
    return chosen


def shown_studies() -> dict[str, Study]:
    """Return the visitor's studies. A participant gets the open ones, and keeps their current one if it closes."""
    return {
        name: study
        for name, study in ratings.studies().items()
        if _is_visible(study) and (study.is_open or access.is_host() or name == _wanted())
    }


def pick_study(known: Mapping[str, Study]) -> Study | None:
    """Draw the picker. The study always stands in the URL, so that a newer one does not take its place."""
    session, wanted = st.session_state, _wanted()
    with st.container():
        if wanted is not None and wanted not in known:
            text.notice(
                f"There is no study “{wanted}” on show here, so it takes no answers. Ask the host.", "warning"
            )
    if not known:
        return None
    name = wanted if wanted and wanted in known else _default_study(known)
    session["study"] = session["wanted_study"] = session["study_in_url"] = name
    st.selectbox(
        "Study",
        list(known),
        width=260,
        key="study",
        on_change=lambda: session.update(wanted_study=session["study"]),
    )
    if st.query_params.get("study") != name:
        st.query_params["study"] = name
    return known[name]


def _is_unfinished(study: Study, rater: str) -> bool:
    if study.design == "pgst":
        return bool(teams.left_to_rate(study, rater))
    return study.stage != "revealed" and dealing.has_started(study, rater)


def _default_study(known: Mapping[str, Study]) -> str:
    """Return the study that the visitor has not finished, or else the newest."""
    rater = access.given_name()
    unfinished = (name for name, study in known.items() if study.is_open and _is_unfinished(study, rater))
    return next(unfinished, next(iter(known)))


@st.fragment(run_every=WAIT_SECONDS)
def wait_for_a_study() -> None:
    if shown_studies():
        st.rerun()


def offer_others(current: Study, rater: str) -> None:
    for name, study in shown_studies().items():
        if name == current.name or not study.is_open:
            continue
        is_due = study.stage != "revealed"
        if study.design == "pgst":
            is_due = teams.group_of(study, rater) is None or _is_unfinished(study, rater)
        if is_due and st.button(f"Rate {text.literal(name)} too", type="primary"):
            st.session_state["wanted_study"] = name
            st.rerun()
