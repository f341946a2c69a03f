"""The taxonomy as a form. Unsaved edits wait in the session, by dataset, until they are saved or discarded."""

import streamlit as st

from stylevis import tags
from stylevis.analysis import hints
from stylevis.datasets import library
from stylevis.errors import StyleVisError, counted
from stylevis.jobs import Job
from stylevis.taxonomy import MAX_TEXT, PROPERTIES, UNKNOWN, Answer, Property
from stylevis.taxonomy.starting import Tags
from stylevis.ui import access, state, text, work
from stylevis.workshop import limits


def draft(dataset: str) -> Tags:
    drafts: dict[str, Tags] = st.session_state.setdefault("drafts", {})
    return drafts.setdefault(dataset, {})


def form(dataset: str, who: str) -> None:
    saved, edits = tags.stored(dataset).get(who, {}), draft(dataset)
    for name in [name for name, answer in edits.items() if answer == saved.get(name, Answer())]:
        del edits[name]
    answers = saved | edits
    values = {name: answer.value for name, answer in answers.items()}
    asked = [question for question in PROPERTIES.values() if question.applies(values)]
    for root, place in zip(
        dict.fromkeys(q.branch[0] for q in PROPERTIES.values()), st.columns(2, gap="medium"), strict=True
    ):
        with place:
            text.heading(f"The {root.lower()}")
            for question in (question for question in asked if question.branch[0] == root):
                with st.container(border=True, gap="xsmall", key=f"question-{question.name}"):
                    _question(dataset, question, answers.get(question.name, Answer()))
    _buttons(dataset, who, {q.name: edits[q.name] for q in asked if q.name in edits})


def _question(dataset: str, question: Property, answer: Answer) -> None:
    value_key, note_key = (f"tag:{dataset}:{question.name}:{part}" for part in ("value", "note"))
    shown = {value_key: answer.value or (UNKNOWN if question.values else ""), note_key: answer.note}
    # A new widget gets a default and not a state, so that after a restart the edit that the browser holds wins.
    defaults = {} if value_key in st.session_state else shown
    st.session_state.update({} if defaults else shown)

    def edit() -> None:
        value = st.session_state[value_key].strip()
        draft(dataset)[question.name] = Answer(
            None if value in ("", UNKNOWN) else value, st.session_state[note_key].strip()
        )

    label = f"**{question.title}.** {question.question}"
    if question.values:
        meanings = "\n".join(f"- **{value}**: {meaning}" for value, meaning in question.values.items())
        st.pills(
            label,
            [*question.values, UNKNOWN],
            default=defaults.get(value_key),
            required=True,
            key=value_key,
            on_change=edit,
            help=meanings,
        )
        text.note(question.example)
    else:
        st.text_input(
            label,
            defaults.get(value_key, ""),
            key=value_key,
            on_change=edit,
            max_chars=MAX_TEXT,
            placeholder=f"For example: {question.example}",
        )
    _hint(dataset, question.name)
    st.text_input(
        f"Note on {question.title.lower()}",
        defaults.get(note_key, ""),
        key=note_key,
        on_change=edit,
        max_chars=MAX_TEXT,
        placeholder="A note, if you like",
        label_visibility="collapsed",
    )
    if any(st.session_state[key] != value for key, value in shown.items()):
        edit()


def _hint(name: str, question: str) -> None:
    if (
        not question.endswith("entanglement")
        or not library.exists(name)
        or library.info(name).kind != "paired"
    ):
        return
    dataset = state.load(name)
    if question == "content_entanglement":
        text.notice(f"Hint: {hints.length_change(dataset)}")
    elif meaning := hints.cached_meaning(dataset):
        text.notice(f"Hint: {meaning}")
    else:
        work.offer(
            Job(("hints", name), dataset.info.fingerprint),
            "Measure embedding similarity as a hint",
            "straighten",
        )


def _buttons(dataset: str, who: str, edits: Tags) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        # Never disabled: a click must count even as it commits the text that was being typed.
        save = st.button("Save", type="primary", icon=":material/check:")
        discard = st.button("Discard", disabled=not edits)
        undo = st.button("Undo my last save", icon=":material/undo:", disabled=not who)
        waiting = [name for name, own in st.session_state["drafts"].items() if own and name != dataset]
        text.note(
            f"{counted(len(edits), 'unsaved edit')}." * bool(edits),
            f"Also unsaved: {', '.join(waiting)}." * bool(waiting),
        )
    with text.explaining():
        if save or undo:
            access.spend(limits.SAVES)
        if save:
            st.session_state["tag_outcome"] = f"Saved {counted(tags.save(dataset, who, edits), 'change')}."
        if undo:
            if not tags.undo(dataset, who):
                raise StyleVisError("You have no save of this dataset to undo.")
            st.session_state["tag_outcome"] = "Your last save is undone."
        if save or discard:
            draft(dataset).clear()
        if save or discard or undo:
            st.rerun()
    if outcome := st.session_state.pop("tag_outcome", None):
        text.notice(outcome, "success")
