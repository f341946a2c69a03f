"""The Taxonomy page: the form with its unsaved edits, everyone's agreement and history, and export and import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from stylevis.analysis import hints
from stylevis.charts import taxonomy as charts
from stylevis.datasets import library
from stylevis.errors import StyleVisError, counted
from stylevis.jobs import Job
from stylevis.runtime import results
from stylevis.taxonomy import DATASET, PROPERTIES, STYLE, UNKNOWN, Answer, Property, exchange, tags
from stylevis.taxonomy.consensus import Verdict, consensus, notes, verdicts
from stylevis.taxonomy.exchange import ImportReport
from stylevis.taxonomy.starting import Tags
from stylevis.taxonomy.tags import folded
from stylevis.ui.common import access, controls, show, state, text, url, work
from stylevis.workshop import limits

_DRAFT_PARAMETER = "unsaved"  # each is PROPERTY:PART:TEXT


@dataclass
class Draft:
    """An author's unsaved edits of a dataset's tags, which are kept in the session and in the URL.

    It holds only the edited part of each answer, value or note, so that a save undoes nothing from another tab.
    """

    author: str
    dataset: str
    parts: dict[str, dict[str, Any]] = field(default_factory=dict)

    def edit(self, name: str, part: str, typed: str) -> None:
        self.parts.setdefault(name, {})[part] = (typed or None) if part == "value" else typed

    def edits(self, saved: Tags) -> Tags:
        """Return the answers that differ from those saved. Any other edit is forgotten."""
        edited = {name: replace(saved.get(name, Answer()), **parts) for name, parts in self.parts.items()}
        edited = {name: answer for name, answer in edited.items() if answer != saved.get(name, Answer())}
        self.parts = {name: self.parts[name] for name in edited}
        return edited

    def write_to_url(self) -> None:
        written = [
            f"{name}:{part}:{typed or ''}"
            for name, parts in self.parts.items()
            for part, typed in parts.items()
        ]
        url.write(_DRAFT_PARAMETER, written)

    def read_from_url(self) -> None:
        for written in st.query_params.get_all(_DRAFT_PARAMETER):
            name, _, rest = written.partition(":")
            part, _, typed = rest.partition(":")
            if _is_valid_edit(name, part, typed):
                self.edit(name, part, typed)
            else:
                text.notice(f"The link has an unsaved answer that cannot be read: {written}", "warning")


def _is_valid_edit(name: str, part: str, typed: str) -> bool:
    if name not in PROPERTIES or part not in ("value", "note"):
        return False
    allowed = PROPERTIES[name].values
    return part == "note" or not allowed or typed in ("", *allowed)


def _drafts() -> dict[tuple[str, str], Draft]:
    drafts: dict[tuple[str, str], Draft] = st.session_state.setdefault("drafts", {})
    return drafts


def _draft(dataset: str, who: str) -> Draft:
    """Return an author's draft. A session's first starts from the URL, and so survives a reload."""
    is_first = not _drafts()
    draft = _drafts().setdefault((folded(who), dataset), Draft(who, dataset))
    if is_first:
        draft.read_from_url()
    return draft


def _asked(answers: Tags) -> list[Property]:
    values = {name: answer.value for name, answer in answers.items()}
    return [question for question in PROPERTIES.values() if question.applies(values)]


def _edits_to(questions: Sequence[Property], edits: Tags) -> Tags:
    return {each.name: edits[each.name] for each in questions if each.name in edits}


def save_if_pressed(dataset: str) -> None:
    """Save the draft, before the page is drawn. The form shows the outcome."""
    if not (controls.is_saving("save_tags") and (who := access.given_name())):
        return
    draft, saved = _draft(dataset, who), tags.stored_by(dataset, who)
    edits = draft.edits(saved)
    try:
        access.spend(limits.SAVES)
        count = tags.save(dataset, draft.author, _edits_to(_asked(saved | edits), edits))
    except StyleVisError as error:
        st.session_state["tag_problem"] = error
    else:
        st.session_state["tag_outcome"] = f"Saved {counted(count, 'change')}."
        draft.parts.clear()


def form(dataset: str, who: str) -> None:
    if not who:
        return text.notice("Give your name to start. Everybody's answers are kept apart, and then compared.")
    saved = tags.stored_by(dataset, who)
    with st.container():
        draft = _draft(dataset, who)
    answers = saved | draft.edits(saved)
    asked = _asked(answers)
    for root, column in zip((STYLE, DATASET), st.columns(2, gap="medium"), strict=True):
        with column:
            text.heading(f"The {root.lower()}")
            for question in (question for question in asked if question.branch[0] == root):
                with st.container(border=True, gap="xsmall", key=f"question-{question.name}"):
                    _question(dataset, question, answers.get(question.name, Answer()))
    # Again, as after a restart the questions have just added what the browser resent.
    edits = draft.edits(saved)
    draft.write_to_url()
    with st.bottom:
        _buttons(draft, _edits_to(asked, edits))


def _question(dataset: str, question: Property, answer: Answer) -> None:
    value_key, note_key = (f"tag:{dataset}:{question.name}:{part}" for part in ("value", "note"))
    shown = {value_key: answer.value or (UNKNOWN if question.values else ""), note_key: answer.note}
    # A new widget gets a default and not a state, so that after a restart the edit that the browser resends wins.
    defaults = shown
    if value_key in st.session_state:
        defaults = {}
        st.session_state.update(shown)

    def edit(part: str) -> None:
        typed = st.session_state[value_key if part == "value" else note_key].strip()
        if part == "value" and typed == UNKNOWN:
            typed = ""
        # A click that also commits a newly typed name arrives with it, and belongs to that name.
        _draft(dataset, access.given_name()).edit(question.name, part, typed)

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
    if not (
        question.endswith("entanglement") and library.exists(name) and library.info(name).kind == "paired"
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


def _buttons(draft: Draft, edits: Tags) -> None:
    dataset, who = draft.dataset, draft.author
    with st.container(horizontal=True, vertical_alignment="center"):
        # Never disabled: a click must count even as it commits the text that was being typed.
        controls.save_button(st.button, "Save", "save_tags")
        discard = st.button("Discard", disabled=not edits)
        undo = controls.once("Undo my last save", tags.last_save(dataset, who), type="tertiary")
        waiting = [_title(each, who) for each in _drafts().values() if each.parts and each is not draft]
        text.note(
            f"{counted(len(edits), 'unsaved edit')}." if edits else "",
            f"Also unsaved: {', '.join(waiting)}." if waiting else "",
        )
    if problem := st.session_state.pop("tag_problem", None):
        text.explain(problem)
    with text.explaining():
        if undo:
            access.spend(limits.SAVES)
            if not tags.undo(dataset, who):
                raise StyleVisError("You have no save of this dataset to undo.")
            st.session_state["tag_outcome"] = "Your last save is undone."
        if discard:
            draft.parts.clear()
        if discard or undo:
            st.rerun()
    if outcome := st.session_state.pop("tag_outcome", None):
        text.notice(outcome, "success")


def tree(every: Mapping[str, Tags]) -> None:
    """Draw the answers as a tree; and as a list on a phone, where the tree would not fit."""
    found = verdicts(every)
    with st.container(key="not-on-phones"):
        key = f"tree:{[(name, verdict.value, sorted(set(verdict.votes.values()))) for name, verdict in found.items()]}"
        show.chart(show.shared(key, lambda: charts.tree(found)), "taxonomy")
        text.note(charts.KEY if every else "")
    if found:
        with st.container(key="only-on-phones"), st.expander("The answers so far"):
            text.bullets(f"{PROPERTIES[name].title}: {verdict.wording}" for name, verdict in found.items())


def _agreement_on(name: str, verdict: Verdict | None, every: Mapping[str, Tags]) -> dict[str, object]:
    votes = verdict.votes if verdict else {}
    return {
        "property": PROPERTIES[name].title,
        "consensus": verdict.wording if verdict else "unknown",
        "agreement": verdict.agreement if verdict else None,
        "answers": "; ".join(f"{value} ({who})" for who, value in votes.items()),
        "notes": notes(every, name),
    }


def agreement(dataset: str, every: Mapping[str, Tags]) -> None:
    found = verdicts(every)
    table = pd.DataFrame(_agreement_on(name, found.get(name), every) for name in PROPERTIES)
    table = table[(table["answers"] != "") | (table["notes"] != "")]
    if table.empty:
        return text.notice("Nobody has tagged this dataset yet.")
    text.note(
        "The consensus is the commonest answer. Agreement is the share of pairs of people who gave the same one.",
        "Answers in free text are not voted on, and stand side by side.",
    )
    show.table(
        table.astype({"agreement": float}),
        f"{dataset}-agreement",
        {"agreement": show.number("agreement", "percent")},
        cards=True,
    )


def history(dataset: str) -> None:
    if not (edits := tags.history(dataset)):
        return text.notice("No changes yet.")
    show.table(
        pd.DataFrame(map(vars, reversed(edits))).astype({"undoes": "Int64"}),
        f"{dataset}-history",
        {"author": "by"},
    )


def consensus_table(names: Sequence[str]) -> pd.DataFrame:
    rows = [
        {key: verdict.wording for key, verdict in verdicts(tags.tags(name)).items() if verdict.is_answered}
        for name in names
    ]
    return pd.DataFrame(rows, pd.Index(names, name="dataset"), list(PROPERTIES)).astype("str")


def grid() -> None:
    choices = [(name, value) for name, question in PROPERTIES.items() for value in question.values]
    wanted = st.multiselect(
        "Show only datasets with",
        choices,
        format_func=lambda c: f"{PROPERTIES[c[0]].title}: {c[1]}",
        key="with",
        bind="query-params",
    )
    names = state.taggable()
    for key in {key for key, _ in wanted}:
        names = [name for name in names if (key, consensus(tags.tags(name)).get(key)) in wanted]
    table = consensus_table(names)
    show.table(table, "tags", {"dataset": st.column_config.TextColumn(pinned=True)}, cards=True)


def sharing() -> None:
    text.note(
        "Everybody's tags for every dataset, in a sorted file that suits git.",
        "Importing adds to what is here, and of two answers that differ keeps the newer.",
    )
    with st.container(horizontal=True):
        for suffix in ("yaml", "json"):
            st.download_button(
                f"Export {suffix.upper()}",
                exchange.export(tags.taggable(), as_json=suffix == "json"),
                f"tags.{suffix}",
                on_click="ignore",
                icon=":material/download:",
            )
    upload = st.file_uploader("A tags file to import", ["yaml", "yml", "json"], max_upload_size=10)
    if not upload:
        return
    overwrite = st.checkbox(
        "Take the file's answers, even over newer ones", key=f"overwrite:{upload.file_id}"
    )
    if st.button("Import", type="primary"):
        outcome = exchange.merge(upload.getvalue(), upload.name, overwrite=overwrite)
        st.session_state["import_outcome"] = outcome
        st.rerun()
    if "import_outcome" in st.session_state:
        _imported(st.session_state.pop("import_outcome"))


def _imported(outcome: ImportReport) -> None:
    left_out = outcome.kept or outcome.conflicts or outcome.ruled_out or outcome.unknown_datasets
    text.notice(outcome.summary(), "warning" if left_out else "success")
    if details := outcome.details():
        text.bullets(details)
