"""A participant's view: one item after another. Progress is in the database, so a reload loses nothing."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape

import streamlit as st

from stylevis import files, ratings
from stylevis.errors import StyleVisError, counted
from stylevis.ratings import Question, Study, Value, dealing, designs, teams
from stylevis.ratings.dealing import Task
from stylevis.ratings.designs import pgst
from stylevis.taxonomy.tags import first_spelling, folded
from stylevis.ui.common import access, controls, text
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
    if now != study or (now.design != "pgst" and dealing.progress(now, rater).next):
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
    on_show: Task | None = session.get(f"on show:{key}")
    problem, is_saved = None, False
    if on_show and controls.is_saving(f"save:{key}:{on_show.code}"):
        problem = _save(
            partial(dealing.answer, study, rater, on_show.code), on_show.questions, key, on_show.code
        )
        is_saved = not problem
    done, left, last, task = dealing.progress(study, rater)
    with st.container():
        if on_show and not is_saved and on_show.code not in [each.code for each in (last, task) if each]:
            text.notice("The host has moved on, so the last item you saw took no further answer.", "warning")
            problem = None
    is_back = bool(last) and session.get(f"back at:{key}") == (study.stage, done)
    shown = session[f"on show:{key}"] = last if is_back else task
    if shown:
        to_go = f", about {left} to go" if left else ""
        text.note(f"{counted(done, 'answer')} saved{to_go}.", "" if shown.texts else _KEPT)
        _form(_texts(shown), shown.questions, shown.answers, f"{key}:{shown.code}", problem)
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
    key, questions = f"{study.name}:{folded(rater)}", pgst.questions(study)
    on_show, problem = st.session_state.get(f"on show:{key}"), None
    if on_show is not None and controls.is_saving(f"save:{key}:{on_show}"):
        problem = _save(partial(teams.rate, study, rater, on_show), questions, key, on_show)
    saved = {each.item: each.answers for each in teams.ratings(study, rater) if each.group == group}
    first_unrated = next((at for at, number in enumerate(deck) if number not in saved), len(deck))
    at = st.session_state.get(f"back at:{key}", first_unrated)
    st.progress(len(saved) / len(deck), f"{len(saved)} of {len(deck)} rated and saved, in team {group + 1}")
    if at == len(deck):
        text.notice("That is all of yours. Thank you.", "success")
        _wait(study, rater)
    else:
        st.session_state[f"on show:{key}"] = number = deck[at]
        _form([_shown(items[number].text)], questions, saved.get(number, {}), f"{key}:{number}", problem)
    if at:
        _go_back(f"back at:{key}", at - 1)


def _save(
    store: Callable[[Mapping[str, Value | None]], None], questions: Sequence[Question], key: str, item: object
) -> StyleVisError | None:
    """Store the answers in an item's form, and return what went wrong."""
    try:
        access.spend(limits.SAVES)
        store({each.key: st.session_state.get(f"{each.key}:{key}:{item}") for each in questions})
    except StyleVisError as error:
        return error
    st.session_state.pop(f"back at:{key}", None)
    return None


def _form(
    shown: Sequence[str],
    questions: Sequence[Question],
    before: Mapping[str, Value],
    key: str,
    problem: StyleVisError | None,
) -> None:
    """Draw the texts, which are HTML, the questions, and why the last save failed."""
    with st.form(f"rating:{key}"), st.container(gap="xsmall"):
        st.html("".join(shown) + _SCROLL_TO_TEXT.format(files.digest(key)), unsafe_allow_javascript=True)
        for question in questions:
            _field(question, before.get(question.key), f"{question.key}:{key}")
        controls.save_button(st.form_submit_button, "Save and go on", f"save:{key}")
    if problem:
        text.explain(problem)


def _field(question: Question, before: Value | None, key: str) -> None:
    label = text.literal(question.text)
    labels: dict[Value, str] = {value: text.literal(name) for value, name in question.choices}
    if not labels:
        st.text_area(label, str(before or ""), key=key)
    elif len(labels) > _MOST_BUTTONS:
        index = list(labels).index(before) if before in labels else None
        st.selectbox(label, list(labels), index, key=key, width=260)
    else:
        with st.container(horizontal=True, vertical_alignment="center", width=520, gap="xsmall"):
            text.paragraph(question.text)
            st.segmented_control(
                label,
                list(labels),
                default=before,
                format_func=labels.__getitem__,
                key=key,
                label_visibility="collapsed",
            )
