"""A participant's view: one item after another. Progress is in the database, so a reload loses nothing."""

from collections.abc import Mapping, Sequence
from html import escape

import streamlit as st

from stylevis import files, ratings
from stylevis.errors import counted
from stylevis.ratings import Question, Study, Value, dealing, designs, teams
from stylevis.ratings.dealing import Task
from stylevis.ratings.designs import pgst
from stylevis.taxonomy.tags import first_spelling, folded
from stylevis.ui.common import access, text
from stylevis.ui.rating import picker
from stylevis.workshop import limits

_MOST_BUTTONS = 7
# On a phone, Save may lie a screen below the text. The comment differs for each item, so that the script runs again.
_SCROLL_TO_TEXT = """<script>/* {} */
if (document.querySelector("[data-testid=stForm]").getBoundingClientRect().top < 60)
  document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
</script>"""
_KEPT = "Your text is kept. The host reads it first, and may show it to the room and save it in a dataset."
_WHEN_DONE = {
    "writing": "That is all of them. Thank you. This page will move on when the host does.",
    "rating": "That is all of yours. Thank you.",
    "revealed": "Voting is over. The results are on the host's screen.",
}


def rate(study: Study) -> None:
    with st.container():
        if not study.is_open:
            remedy = "Open it again under Results." if access.is_host() else "Ask the host to open it."
            text.notice(f"This study is closed, and takes no answers. {remedy}")
        if study.offensive:
            text.notice("This study holds offensive text.", "warning")
    if rater := access.author():
        (_next_text if study.design == "pgst" else _next_task)(study, rater)
    else:
        text.notice("Give your name to start.")


@st.fragment(run_every=picker.WAIT_SECONDS)
def _wait(study: Study, rater: str) -> None:
    """Offer the other studies, and draw the page again once this one has moved on or has more to rate."""
    now = ratings.get(study.name)
    if now != study or (now.design != "pgst" and dealing.tasks(now, rater)[2]):
        st.rerun()
    picker.offer_others(study, rater)


def _next_task(study: Study, rater: str) -> None:
    session, key = st.session_state, f"{study.name}:{folded(rater)}"
    if study.stage != "revealed" and not (session.get(f"started:{key}") or dealing.has_started(study, rater)):
        text.paragraph(designs.named(study.design).instructions)
        label = "Start writing" if study.stage == "writing" else "Start rating"
        if study.is_open:
            st.button(label, type="primary", on_click=session.update, args=[{f"started:{key}": True}])
        return
    done, last, task = dealing.tasks(study, rater)
    with st.container():
        if session.pop(f"on show:{key}", None) not in (None, *(each.code for each in (last, task) if each)):
            text.notice("The host has moved on, so the last item you saw took no further answer.", "warning")
    is_back = bool(last) and session.get(f"back at:{key}") == (study.stage, done)
    if shown := last if is_back else task:
        text.note(f"{counted(done, 'answer')} saved.", "" if shown.texts else _KEPT)
        session[f"on show:{key}"] = shown.code
        if answers := _form(_texts(shown), shown.questions, shown.answers, f"{key}:{shown.code}"):
            with text.explaining():
                access.spend(limits.SAVES)
                dealing.answer(study, rater, shown.code, answers)
                session.pop(f"back at:{key}", None)
                st.rerun()
    else:
        text.note(f"{counted(done, 'answer')} saved." if done else "")
        text.notice(
            _WHEN_DONE[study.stage] if study.is_open else "There is nothing to answer now.", "success"
        )
        _wait(study, rater)
    if last and not is_back:
        _go_back(f"back at:{key}", (study.stage, done))


def _texts(task: Task) -> list[str]:
    labels = ["Rewrite"] if len(task.texts) == 1 else ["A", "B"]
    outputs = [_shown(output, label) for output, label in zip(task.texts, labels, strict=False)]
    return [_shown(task.source, f"The original. Target style: {task.target_style}"), *outputs]


def _shown(words: str, label: str = "") -> str:
    heading = f'<p class="sv-note" style="margin: 0"><b>{escape(label)}</b></p>' if label else ""
    return f'{heading}<p class="sv-output sv-item" dir="auto">{escape(words or "(blank)")}</p>'


def _go_back(key: str, to: object) -> None:
    st.button(
        "Go back to correct an answer",
        type="tertiary",
        icon=":material/arrow_back:",
        on_click=st.session_state.update,
        args=[{key: to}],
    )


def _invitation(study: Study, rater: str) -> None:
    freed = teams.freed(study)
    if first_spelling(rater, freed) in freed:
        text.notice(
            "The host has freed your place, so no further answer of yours was saved. Start again to take a place.",
            "warning",
        )
    if not study.is_open:
        return
    text.paragraph(designs.named(study.design).instructions)
    if st.button("Start rating", type="primary", icon=":material/play_arrow:"):
        teams.take_seat(study, rater)
        st.rerun()


def _next_text(study: Study, rater: str) -> None:
    """Draw the next text to rate. The form stays while the study is closed, and so keeps unsaved answers."""
    group = teams.group_of(study, rater)
    if group is None:
        return _invitation(study, rater)
    items = ratings.items(study)
    deck = [number for number, item in enumerate(items) if item.deck == group % study.decks]
    saved = {each.item: each.answers for each in teams.ratings(study, rater) if each.group == group}
    key = f"{study.name}:{folded(rater)}"
    first_unrated = next((at for at, number in enumerate(deck) if number not in saved), len(deck))
    at = st.session_state.get(f"back at:{key}", first_unrated)
    st.progress(len(saved) / len(deck), f"{len(saved)} of {len(deck)} rated and saved, in team {group + 1}")
    if at == len(deck):
        text.notice("That is all of yours. Thank you.", "success")
        _wait(study, rater)
    elif answers := _form(
        [_shown(items[deck[at]].text)], pgst.questions(study), saved.get(deck[at], {}), f"{key}:{deck[at]}"
    ):
        with text.explaining():
            access.spend(limits.SAVES)
            teams.rate(study, rater, deck[at], answers)
            st.session_state.pop(f"back at:{key}", None)
            st.rerun()
    if at:
        _go_back(f"back at:{key}", at - 1)


def _form(
    shown: Sequence[str], questions: Sequence[Question], before: Mapping[str, Value], key: str
) -> dict[str, Value | None]:
    """Draw the texts, which are HTML, and the questions. Return the answers once Save is pressed."""
    with st.form(f"rating:{key}"), st.container(gap="xsmall"):
        st.html("".join(shown) + _SCROLL_TO_TEXT.format(files.digest(key)), unsafe_allow_javascript=True)
        answers = {each.key: _field(each, before.get(each.key), f"{each.key}:{key}") for each in questions}
        is_saved = st.form_submit_button(
            "Save and go on", type="primary", icon=":material/check:", key=f"save:{key}"
        )
    return answers if is_saved else {}


def _field(question: Question, before: Value | None, key: str) -> Value | None:
    label = text.literal(question.text)
    if not question.choices:
        return st.text_area(label, str(before or ""), key=key)
    labels: dict[Value, str] = {value: text.literal(name) for value, name in question.choices}
    if len(labels) > _MOST_BUTTONS:
        index = list(labels).index(before) if before in labels else None
        return st.selectbox(label, list(labels), index, key=key, width=260)
    with st.container(horizontal=True, vertical_alignment="center", width=520, gap="xsmall"):
        text.paragraph(question.text)
        return st.segmented_control(
            label,
            list(labels),
            default=before,
            format_func=labels.__getitem__,
            key=key,
            label_visibility="collapsed",
        )
