"""Rating one text after another. Where somebody has got to is in the database, so a reload loses nothing."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from stylevis import ratings
from stylevis.ratings import Study
from stylevis.taxonomy.tags.names import first_spelling, folded
from stylevis.ui import access, text
from stylevis.workshop import limits

_QUESTIONS = {
    "fluent": "Is it fluent?",
    "meaningful": "Does it make sense?",
    "altered": "Does it seem altered by a machine?",
}


def _is_on_show(study: Study) -> bool:
    if access.is_host() or not study.dataset:
        return access.allows(study.offensive)
    return access.shows(study.dataset, study.offensive)


def _wanted() -> str | None:
    """The study that the visitor is in: the one in a link that they followed, or else the one they chose."""
    session, linked = st.session_state, st.query_params.get("study")
    if linked is not None and linked != session.get("study_in_url"):
        return linked
    chosen: str | None = session.get("wanted_study")
    return chosen


def shown_studies() -> dict[str, Study]:
    """A participant gets the open ones, and keeps the one that they are in if it closes."""
    return {
        name: study
        for name, study in ratings.studies().items()
        if _is_on_show(study) and (study.is_open or access.is_host() or name == _wanted())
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
    name = wanted if wanted and wanted in known else _usual(known)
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


def _usual(known: Mapping[str, Study]) -> str:
    """The study that the visitor has not finished, or else the newest."""
    rater = access.given_name()
    unfinished = (
        name for name, study in known.items() if study.is_open and ratings.left_to_rate(study, rater)
    )
    return next(unfinished, next(iter(known)))


def closed_notice() -> None:
    remedy = "Open it again under Results." if access.is_host() else "Ask the host to open it."
    text.notice(f"This study is closed, and takes no answers. {remedy}")


def _invitation(study: Study, rater: str) -> None:
    freed = ratings.freed(study)
    if first_spelling(rater, freed) in freed:
        text.notice(
            "The host has freed your place, so no further answer of yours was saved. Start again to take a place.",
            "warning",
        )
    if not study.is_open:
        return
    text.paragraph(
        "You will see short texts, some as people wrote them and some changed by a model, and "
        "answer four questions on each."
    )
    if st.button("Start rating", type="primary", icon=":material/play_arrow:"):
        ratings.take_seat(study, rater)
        st.rerun()


def next_text(study: Study, rater: str) -> None:
    """The form stays while the study is closed, so that answers that are not yet saved stay in it."""
    group = ratings.group_of(study, rater)
    if group is None:
        return _invitation(study, rater)
    items, left = ratings.items(study), ratings.left_to_rate(study, rater)
    total = sum(item.deck == group % study.decks for item in items)
    text.note(f"{total - len(left)} of {total} rated and saved. You are in group {group + 1}.")
    st.progress(1 - len(left) / total)
    if not left:
        return text.notice("That is all of yours. Thank you.", "success")
    number = left[0]
    key = f"{study.name}:{folded(rater)}:{number}"
    with st.form(f"rating:{key}"):
        st.html(f'<p class="sv-output sv-item" dir="auto">{escape(items[number].text)}</p>')
        with st.container(horizontal=True, gap="medium"):
            answers = {
                facet: st.segmented_control(
                    question,
                    [True, False],
                    format_func=lambda yes: "Yes" if yes else "No",
                    key=f"{facet}:{key}",
                )
                for facet, question in _QUESTIONS.items()
            }
            answers["style"] = st.segmented_control(
                "Which style is it in?",
                [False, True],
                format_func=lambda second: text.literal(study.styles[second]),
                key=f"style:{key}",
            )
        if st.form_submit_button(
            "Save and go on", type="primary", icon=":material/check:", key=f"save:{key}"
        ):
            with text.explaining():
                access.spend(limits.SAVES)
                ratings.rate(study, rater, number, answers)
                st.rerun()
