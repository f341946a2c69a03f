"""A rewrite word by word: each word's candidates, which the user can overrule."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from stylevis import files
from stylevis.charts import words as charts
from stylevis.models.requests import Candidate, Slot
from stylevis.models.store import Card
from stylevis.ui.common import controls, rows, show, text, url
from stylevis.ui.playground import link

_PARTS = {"ADJ": "an adjective", "ADV": "an adverb", "VERB": "a verb", "NOUN": "a noun"}


def picks_of(model: str, mode: str, source: str) -> dict[int, str]:
    """Return the picks for a model in one of its modes. They are kept until the text changes.

    A link's picks that name no mode go to the mode that it opens in.
    """
    if st.session_state.get("picks", [None])[0] != source:
        st.session_state["picks"] = (source, {})
    by_name: dict[str, dict[int, str]] = st.session_state["picks"][1]
    return by_name.setdefault(f"{model} {mode}".strip(), by_name.pop(model, {}))


def every_pick(source: str) -> dict[str, dict[int, str]]:
    text_picked_for, by_name = st.session_state.get("picks", (None, {}))
    return {name: picks for name, picks in by_name.items() if picks and text_picked_for == source}


def restore_picks(source: str) -> None:
    """Take up the picks in the URL, which were made for this text."""
    linked, warning = link.linked_picks()
    st.session_state["picks"] = (source, linked)
    if warning:
        text.notice(warning, "warning")


def explain(card: Card, key: str, every: Sequence[Slot], picks: dict[int, str]) -> None:
    """`key` tells this model, mode and text from any other."""
    text.heading(f"Word by word, in {card.name}")
    slot = _pick_word(card, every, picks)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _overrule(slot, picks, f"pick:{files.digest(key)}:{slot.start}")
        _candidates(slot, card.styles)
    with right:
        if slot.neighbours:
            show.chart(charts.neighbours(slot.neighbours, card.styles), f"neighbours:{card.name}")
            text.note("The words that are used most like it, each coloured by the label that it leans to.")


def _pick_word(card: Card, every: Sequence[Slot], picks: dict[int, str]) -> Slot:
    slots = {f"{slot.start}-{slot.word}": slot for slot in every}
    labels: dict[str, str] = {}
    for name, slot in slots.items():
        # A slot's word is letters, digits, apostrophes and hyphens, which Markdown leaves alone.
        label = slot.word
        if slot.start in picks:
            label = f":material/{'lock' if picks[slot.start] == slot.word else 'edit'}: {label}"
        while label in labels.values():  # Streamlit tells pills apart by their labels
            label += "\N{WORD JOINER}"
        labels[name] = label
    first_changed = next((name for name, slot in slots.items() if slot.chosen), next(iter(slots)))
    key = f"word:{card.name}"
    direction = "rtl" if card.language in ("fa", "ar", "he", "ur") else "ltr"
    with st.container(key=f"{direction}-{files.digest(card.name)}"):
        chosen = url.bound(
            key,
            list(slots),
            first_changed,
            lambda default, **binding: st.pills(
                "Word",
                list(slots),
                default=default,
                required=True,
                format_func=labels.__getitem__,
                label_visibility="collapsed",
                **binding,
            ),
        )
    return slots[chosen]


def _overrule(slot: Slot, picks: dict[int, str], key: str) -> None:
    words = dict.fromkeys(
        [slot.word, *(each.word for each in slot.candidates), picks.get(slot.start, slot.word)]
    )
    names = {"": "The model's choice"} | {word: word for word in words}
    names[slot.word] = f"Lock “{slot.word}”"

    def pick(word: str) -> None:
        picks.pop(slot.start, None)
        picks.update({slot.start: word} if word else {})

    with st.container(horizontal=True, vertical_alignment="center"):
        controls.bound(
            key,
            picks.get(slot.start, ""),
            lambda default, **binding: st.selectbox(
                "Use",
                list(names),
                list(names).index(default or ""),
                format_func=names.__getitem__,
                width=220,
                label_visibility="collapsed",
                **binding,
            ),
            pick,
        )
        if picks and st.button("Reset all", key=f"reset:{key}", icon=":material/undo:"):
            picks.clear()
            st.rerun()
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
