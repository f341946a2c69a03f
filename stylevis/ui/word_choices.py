"""PGST in the playground: its controls, and each word's candidates, which the user can overrule."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import streamlit as st

from stylevis import files
from stylevis.charts import pgst as charts
from stylevis.models import PgstModel
from stylevis.models.explanation import Slot
from stylevis.models.pgst.card import PgstCard
from stylevis.models.pgst.steps import MODES, STRENGTH, Options
from stylevis.runtime.tickets import Answer, Order
from stylevis.ui import playground_url, rows, show, text

_PARTS = {"ADJ": "an adjective", "ADV": "an adverb", "VERB": "a verb", "NOUN": "a noun"}


def settings(chosen: Sequence[PgstModel]) -> list[Order]:
    if not chosen:
        return []
    meanings = (
        "Careful swaps in synonyms that fit. Paper is the method as published, which can change the meaning."
    )
    mode = st.segmented_control(
        "Mode", MODES, default=MODES[0], required=True, format_func=str.capitalize, help=meanings
    )
    strength = STRENGTH
    if mode == "careful":
        strength = st.slider(
            "Strength", 0.0, 1.0, STRENGTH, 0.1, width=170, help="Higher swaps more, and looser, words."
        )
    styles = list(dict.fromkeys(style for model in chosen for style in model.card.styles))
    to = st.selectbox(
        "Toward", [None, *styles], format_func=lambda style: style or "the other style", width=170
    )
    targets = [model.card.styles.index(to) if to in model.card.styles else None for model in chosen]
    return [
        Order(model, "", options=Options(mode, round(strength, 1)), target=target, neighbours=True)
        for model, target in zip(chosen, targets, strict=True)
    ]


def _picks(name: str, source: str) -> dict[int, str]:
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


def with_picks(order: Order) -> Order:
    return replace(order, picks=tuple(sorted(_picks(order.model.card.name, order.text).items())))


def explain(card: PgstCard, answer: Answer) -> None:
    text.notice(f"{card.caution()} {card.accuracy()}")
    if not (transfer := answer.transfer) or not transfer.slots:
        return
    text.heading(f"Word by word, in {card.name}")
    slots, key = {slot.start: slot for slot in transfer.slots}, f"{card.name}:{files.digest(transfer.text)}"
    changed = next((slot for slot in transfer.slots if slot.chosen), transfer.slots[0])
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
        _overrule(slot, _picks(card.name, transfer.text), f"pick:{key}:{start}")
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
        stays = (
            f" It stays, as {slot.protected}."
            if slot.protected
            else " The model knows no word like it." * (not slot.candidates)
        )
        text.note(f"“{slot.word}” is {_PARTS[slot.upos]} here.{stays}")


def _candidates(slot: Slot, styles: tuple[str, str]) -> None:
    ranked = sorted(
        slot.candidates,
        key=lambda each: (each.word != slot.chosen, each.fit is None, -(each.similarity or 0)),
    )
    body = [
        [
            f"<ins>{escape(each.word)}</ins>" if each.word == slot.chosen else escape(each.word),
            "–" if each.similarity is None else f"{each.similarity:.2f}",
            "neither"
            if each.side is None
            else f'<span class="sv-side-{each.side}">●</span> {escape(styles[each.side])}',
            ("your pick" if slot.picked else "chosen")
            if each.word == slot.chosen
            else escape(each.dropped or "you chose otherwise"),
        ]
        for each in ranked
    ]
    if body:
        with st.container(height=380 if len(body) > 9 else "content", border=False):
            rows.html_table(
                [("candidate", "word"), ("similarity", "figure"), ("label", "word"), ("outcome", "")], body
            )
