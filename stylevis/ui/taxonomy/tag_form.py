"""The taxonomy as a form."""

from functools import partial

import streamlit as st

from stylevis.analysis import hints
from stylevis.datasets import library
from stylevis.errors import StyleVisError, counted
from stylevis.jobs import Job
from stylevis.runtime import results
from stylevis.taxonomy import PROPERTIES, UNKNOWN, Answer, Property, tags
from stylevis.taxonomy.starting import Tags
from stylevis.taxonomy.tags.names import folded
from stylevis.ui.common import access, controls, state, text, work
from stylevis.ui.taxonomy import tag_drafts
from stylevis.ui.taxonomy.tag_drafts import Draft
from stylevis.workshop import limits


def form(dataset: str, who: str) -> None:
    if not who:
        return text.notice("Give your name to start. Everybody's answers are kept apart, and then compared.")
    saved = tags.stored_by(dataset, who)
    with st.container():
        draft = tag_drafts.of(dataset, who)
    answers = saved | draft.edits(saved)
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
    # Again, as after a restart the questions have just added what the browser held.
    edits = draft.edits(saved)
    draft.write_to_url()
    with st.bottom:
        _buttons(draft, {q.name: edits[q.name] for q in asked if q.name in edits})


def _question(dataset: str, question: Property, answer: Answer) -> None:
    value_key, note_key = (f"tag:{dataset}:{question.name}:{part}" for part in ("value", "note"))
    shown = {value_key: answer.value or (UNKNOWN if question.values else ""), note_key: answer.note}
    # A new widget gets a default and not a state, so that after a restart the edit that the browser holds wins.
    defaults = {} if value_key in st.session_state else shown
    st.session_state.update({} if defaults else shown)

    def edit(part: str) -> None:
        typed = st.session_state[value_key if part == "value" else note_key].strip()
        if part == "value" and typed == UNKNOWN:
            typed = ""
        # A click that also commits a newly typed name arrives with it, and belongs to that name.
        tag_drafts.of(dataset, access.given_name()).edit(question.name, part, typed)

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
            args=("value",),
            help=meanings,
        )
        text.note(question.example)
    else:
        st.text_input(
            label,
            defaults.get(value_key, ""),
            key=value_key,
            on_change=edit,
            args=("value",),
            placeholder=f"For example: {question.example}",
        )
    _hint(dataset, question.name)
    st.text_input(
        f"Note on {question.title.lower()}",
        defaults.get(note_key, ""),
        key=note_key,
        on_change=edit,
        args=("note",),
        placeholder="A note, if you like",
        label_visibility="collapsed",
    )
    for part, key in (("value", value_key), ("note", note_key)):
        if st.session_state[key] != shown[key]:
            edit(part)


def _hint(name: str, question: str) -> None:
    if (
        not question.endswith("entanglement")
        or not library.exists(name)
        or library.info(name).kind != "paired"
    ):
        return
    dataset = state.load(name)
    measure = partial(hints.meaning_similarity, dataset)
    if question == "content_entanglement":
        text.notice(f"Hint: {hints.content_change(dataset)}")
    elif meaning := results.if_cached(measure):
        text.notice(f"Hint: {meaning}")
    else:
        work.offer(Job.of(measure), "Measure embedding similarity as a hint", "straighten")


def _title(draft: Draft, who: str) -> str:
    if folded(draft.author) == folded(who):
        return draft.dataset
    return f"{draft.dataset} as {draft.author}"


def _buttons(own: Draft, edits: Tags) -> None:
    dataset, who = own.dataset, own.author
    with st.container(horizontal=True, vertical_alignment="center"):
        # Never disabled: a click must count even as it commits the text that was being typed.
        save = st.button("Save", type="primary", icon=":material/check:")
        discard = st.button("Discard", disabled=not edits)
        undo = controls.once("Undo my last save", tags.last_save(dataset, who), type="tertiary")
        waiting = [
            _title(each, who) for each in tag_drafts.every().values() if each.parts and each is not own
        ]
        text.note(
            f"{counted(len(edits), 'unsaved edit')}." if edits else "",
            f"Also unsaved: {', '.join(waiting)}." if waiting else "",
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
            own.parts.clear()
        if save or discard or undo:
            st.rerun()
    if outcome := st.session_state.pop("tag_outcome", None):
        text.notice(outcome, "success")
