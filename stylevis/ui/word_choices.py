"""A rewrite word by word: each word's candidates, which the user can overrule."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from stylevis import files
from stylevis.charts import words as charts
from stylevis.models.card import Card
from stylevis.models.explanation import Candidate, Slot
from stylevis.ui import playground_url, rows, show, text

_PARTS = {"ADJ": "an adjective", "ADV": "an adverb", "VERB": "a verb", "NOUN": "a noun"}


def picks_of(name: str, source: str) -> dict[int, str]:
    """The user's own choices, which last until the text changes."""
    held = st.session_state.setdefault("picks", {})
    if held.get(name, [None])[0] != source:
        held[name] = (source, {})
    picks: dict[int, str] = held[name][1]
    return picks


def picks_for(source: str) -> dict[str, dict[int, str]]:
    """By model."""
    held = st.session_state.get("picks", {})
    return {name: picks for name, (own_source, picks) in held.items() if own_source == source and picks}


def restore_picks(source: str) -> None:
    """Take up the picks in the URL, which were made for this text."""
    linked, warning = playground_url.linked_picks()
    st.session_state["picks"] = {name: (source, picks) for name, picks in linked.items()}
    if warning:
        text.notice(warning, "warning")


def explain(card: Card, source: str, every: Sequence[Slot]) -> None:
    text.heading(f"Word by word, in {card.name}")
    slots, key = {slot.start: slot for slot in every}, f"{card.name}:{files.digest(source)}"
    changed = next((slot for slot in every if slot.chosen), every[0])
    direction = "rtl" if card.language in ("fa", "ar", "he", "ur") else "ltr"
    with st.container(key=f"{direction}-{files.digest(card.name)}"):
        # A slot's word is letters, digits, apostrophes and hyphens, which Markdown leaves alone.
        start = st.pills(
            "Word", list(slots), default=changed.start, required=True, key=f"word:{key}",
            format_func=lambda start: slots[start].word, label_visibility="collapsed",
        )  # fmt: skip
    slot = slots[start]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _overrule(slot, picks_of(card.name, source), f"pick:{key}:{start}")
        _candidates(slot, card.styles)
    with right:
        if slot.neighbours:
            show.chart(charts.neighbours(slot.neighbours, card.styles), f"neighbours:{card.name}")
            text.note("Its nearest words by vectors, flattened by PCA, and coloured by the word classifier.")


def _overrule(slot: Slot, picks: dict[int, str], key: str) -> None:
    words = dict.fromkeys(
        [slot.word, *(each.word for each in slot.candidates), picks.get(slot.start, slot.word)]
    )
    names = {"": "The model's choice"} | {word: word for word in words}
    names[slot.word] = f"Lock “{slot.word}”"
    st.session_state[key] = picks.get(slot.start, "")

    def pick() -> None:
        picks.pop(slot.start, None)
        picks.update({slot.start: st.session_state[key]} if st.session_state[key] else {})

    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Use",
            list(names),
            format_func=names.__getitem__,
            key=key,
            on_change=pick,
            width=220,
            label_visibility="collapsed",
        )
        said = f"“{slot.word}” is {_PARTS[slot.upos]} here."
        if slot.protected:
            said += f" It stays, as {slot.protected}."
        elif not slot.candidates:
            said += " The model knows no word like it."
        text.note(said)


def _candidates(slot: Slot, styles: tuple[str, str]) -> None:
    ranked = sorted(
        slot.candidates,
        key=lambda each: (each.word != slot.chosen, each.fit is None, -(each.similarity or 0)),
    )
    body = [_cells(slot, each, styles) for each in ranked]
    if body:
        with st.container(height=380 if len(body) > 9 else "content", border=False):
            rows.html_table(
                [("candidate", "word"), ("similarity", "figure"), ("label", "word"), ("outcome", "")], body
            )


def _cells(slot: Slot, candidate: Candidate, styles: tuple[str, str]) -> list[str]:
    word, outcome, label = (
        escape(candidate.word),
        escape(candidate.dropped or "you chose otherwise"),
        "neither",
    )
    if candidate.word == slot.chosen:
        word = f"<ins>{word}</ins>"
        outcome = "your pick" if slot.picked else "chosen"
    if candidate.side is not None:
        label = f'<span class="sv-side-{candidate.side}">●</span> {escape(styles[candidate.side])}'
    return [word, "–" if candidate.similarity is None else f"{candidate.similarity:.2f}", label, outcome]
