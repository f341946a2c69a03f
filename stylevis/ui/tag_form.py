"""The taxonomy as a form. Unsaved edits wait in the session, by name and dataset, until saved or discarded."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from stylevis.analysis import hints
from stylevis.datasets import library
from stylevis.errors import StyleVisError, counted
from stylevis.runtime.jobs import Job
from stylevis.taxonomy import PROPERTIES, UNKNOWN, Answer, Property, tags
from stylevis.taxonomy.starting import Tags
from stylevis.taxonomy.tags.names import folded
from stylevis.ui import access, state, text, work
from stylevis.workshop import limits


@dataclass
class Draft:
    """For each property, only the part that was edited, so that a save undoes nothing done in another tab."""

    author: str
    dataset: str
    parts: dict[str, dict[str, Any]] = field(default_factory=dict)

    def edits(self, saved: Tags) -> Tags:
        """The answers that differ from those saved. Any other edit is forgotten."""
        edited = {name: replace(saved.get(name, Answer()), **parts) for name, parts in self.parts.items()}
        edited = {name: answer for name, answer in edited.items() if answer != saved.get(name, Answer())}
        self.parts = {name: self.parts[name] for name in edited}
        return edited


def _drafts() -> dict[tuple[str, str], Draft]:
    drafts: dict[tuple[str, str], Draft] = st.session_state.setdefault("drafts", {})
    return drafts


def _draft(dataset: str, who: str) -> Draft:
    """Edits that were made before a name was given go to the first name that is."""
    own = _drafts().setdefault((folded(who), dataset), Draft(who, dataset))
    if who and (nameless := _drafts().pop(("", dataset), None)):
        for name, parts in nameless.parts.items():
            own.parts.setdefault(name, {}).update(parts)
    return own


def form(dataset: str, who: str) -> None:
    saved = tags.stored_by(dataset, who)
    draft = _draft(dataset, who)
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
    edits = draft.edits(
        saved
    )  # again, as after a restart the questions have just added what the browser held
    _buttons(dataset, who, {q.name: edits[q.name] for q in asked if q.name in edits})


def _question(dataset: str, question: Property, answer: Answer) -> None:
    value_key, note_key = (f"tag:{dataset}:{question.name}:{part}" for part in ("value", "note"))
    shown = {value_key: answer.value or (UNKNOWN if question.values else ""), note_key: answer.note}
    # A new widget gets a default and not a state, so that after a restart the edit that the browser holds wins.
    defaults = {} if value_key in st.session_state else shown
    st.session_state.update({} if defaults else shown)

    def edit(part: str) -> None:
        typed = st.session_state[value_key if part == "value" else note_key].strip()
        if part == "value" and typed in ("", UNKNOWN):
            typed = None
        # A click that also commits a newly typed name arrives with it, and belongs to that name.
        _draft(dataset, access.given_name()).parts.setdefault(question.name, {})[part] = typed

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
    if question == "content_entanglement":
        text.notice(f"Hint: {hints.content_change(dataset)}")
    elif meaning := hints.MeaningHint(dataset).cached():
        text.notice(f"Hint: {meaning}")
    else:
        work.offer(
            Job.of(hints.MeaningHint(dataset)),
            "Measure embedding similarity as a hint",
            "straighten",
        )


def _title(draft: Draft, who: str) -> str:
    if not draft.author or folded(draft.author) == folded(who):
        return draft.dataset
    return f"{draft.dataset} as {draft.author}"


def _buttons(dataset: str, who: str, edits: Tags) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        # Never disabled: a click must count even as it commits the text that was being typed.
        save = st.button("Save", type="primary", icon=":material/check:")
        discard = st.button("Discard", disabled=not edits)
        undo = st.button("Undo my last save", icon=":material/undo:", disabled=not who)
        own = _draft(dataset, who)
        waiting = [_title(each, who) for each in _drafts().values() if each.parts and each is not own]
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
