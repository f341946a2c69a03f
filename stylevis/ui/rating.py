"""Rating one text after another. Where somebody has got to is in the database, so a reload loses nothing."""

from html import escape

import streamlit as st

from stylevis import ratings
from stylevis.ratings import Study
from stylevis.ui import access, text
from stylevis.workshop import limits

_QUESTIONS = {
    "fluent": "Is it fluent?",
    "meaningful": "Does it make sense?",
    "altered": "Does it seem altered by a machine?",
}


def is_shown(study: Study) -> bool:
    on_show = (
        access.shows(study.dataset, study.offensive) if study.dataset else access.allows(study.offensive)
    )
    return access.allows(study.offensive) if access.is_host() else on_show and study.is_open


def desk(study: Study, rater: str) -> None:
    group = ratings.seats(study).get(rater)
    if group is None:
        text.paragraph(
            "You will see short texts, some as people wrote them and some changed by a model, and "
            "answer four questions on each."
        )
        if st.button("Start rating", type="primary", icon=":material/play_arrow:"):
            ratings.take_seat(study, rater)
            st.rerun()
        return
    items = ratings.items(study)
    own = [number for number, item in enumerate(items) if item.deck == group % study.decks]
    done = {each.item for each in ratings.ratings(study, rater) if each.group == group}
    number = next((number for number in own if number not in done), None)
    text.note(f"{len(done)} of {len(own)} rated and saved. You are in group {group + 1}.")
    st.progress(len(done) / len(own))
    if number is None:
        return text.notice("That is all of yours. Thank you.", "success")
    key = f"{study.name}:{rater}:{number}"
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
