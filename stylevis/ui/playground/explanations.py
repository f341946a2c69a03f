"""Why a model wrote what it did: its rules, each word's candidates, or a comparison with its training pairs."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from stylevis import files
from stylevis.analysis.features import label
from stylevis.analysis.similarity import MEASURES, compare
from stylevis.charts import models as charts
from stylevis.charts import similarity
from stylevis.language.diff import edit_label
from stylevis.language.direction import left_to_right
from stylevis.models.base import TransferModel
from stylevis.models.gpt2.card import Gpt2Card, PairStatistics, surface_features
from stylevis.models.pgst.card import PgstCard
from stylevis.models.requests import Candidate, Rewrite, Slot
from stylevis.models.store import Card
from stylevis.ui.common import access, controls, rows, show, text, url
from stylevis.ui.playground import link

_PARTS = {"ADJ": "an adjective", "ADV": "an adverb", "VERB": "a verb", "NOUN": "a noun"}


def explain(model: TransferModel, mode: str, rewrite: Rewrite | None) -> None:
    card = model.card
    if rewrite and rewrite.reasons:
        text.heading(f"The rules that fired, in {card.name}")
        body = [
            [escape(left_to_right(edit_label(each.source, each.target))), escape(each.why)]
            for each in rewrite.reasons
        ]
        rows.html_table([("edit", "word"), ("where, and how regularly", "")], body)
    if rewrite and rewrite.slots:
        picks = link.picks_of(card.name, mode, rewrite.text)
        _word_by_word(card, f"{card.name}:{mode}:{rewrite.text}", rewrite.slots, picks)
    if isinstance(card, PgstCard):
        notes = [*card.cautions(), card.accuracy()]
        if card.language != "en":
            notes.append(
                "The published method is its default, since careful mode has synonyms only for English."
            )
        text.notice(" ".join(notes))
    if rewrite and isinstance(card, Gpt2Card):
        _beside_pairs(card, model.digest, rewrite)


def _word_by_word(card: Card, key: str, every: Sequence[Slot], picks: dict[int, str]) -> None:
    """Show each word's candidates, which the user can override. `key` names this model, mode and text."""
    text.heading(f"Word by word, in {card.name}")
    slot = _pick_word(card, every, picks)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _override(slot, picks, f"pick:{files.digest(key)}:{slot.start}")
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


def _override(slot: Slot, picks: dict[int, str], key: str) -> None:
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
        note = f"“{slot.word}” is {_PARTS[slot.upos]} here."
        if slot.protected:
            note += f" It stays, as {slot.protected}."
        elif not slot.candidates:
            note += " The model knows no word like it."
        text.note(note)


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
    word, label = escape(candidate.word), "neither"
    outcome = escape(candidate.dropped or "you chose otherwise")
    if candidate.word == slot.chosen:
        word = f"<ins>{word}</ins>"
        outcome = "your pick" if slot.picked else "chosen"
    if candidate.side is not None:
        label = f'<span class="sv-side-{candidate.side}">●</span> {escape(styles[candidate.side])}'
    return [word, "–" if candidate.similarity is None else f"{candidate.similarity:.2f}", label, outcome]


FEATURES_SHOWN = 6


def _beside_pairs(card: Gpt2Card, digest: str, rewrite: Rewrite) -> None:
    """Compare an output with the dataset's pairs. It starts closed in a workshop, where charts would slow the room."""
    title = text.literal(f"{card.name} beside the pairs of {card.dataset}")
    section = st.expander(title, expanded=access.is_host(), key=f"beside:{card.name}", on_change="rerun")
    if section.open:
        with section:
            sentence, among_pairs, moved = _compared(digest, rewrite.text, rewrite.output, card)
            text.note(sentence)
            left, right = st.columns(2)
            with left:
                show.chart(among_pairs, f"among-pairs:{card.name}")
            with right:
                if moved is not None:
                    show.chart(moved, f"features-moved:{card.name}")
                text.note(
                    "No feature moved." if moved is None else "In a short text, one word moves a feature far."
                )
    if Path(card.settings.base).is_absolute():  # a folder's place is the owner's business
        card = replace(card, settings=replace(card.settings, base=Path(card.settings.base).name))
    text.note(*card.readme().splitlines()[2:-1])


@st.cache_resource(max_entries=64, show_spinner=False)
def _compared(
    digest: str, source: str, output: str, _card: Gpt2Card
) -> tuple[str, go.Figure, go.Figure | None]:
    """Return the finding and its charts. They are cached, since a whole room starts on the same sentence."""
    jaccard = compare(source, output)[0]
    counts, measure = _card.humans.histograms["jaccard"], MEASURES["jaccard"]
    more = sum(counts[: int(measure.bin_of(jaccard))]) / sum(counts)
    sentence = (
        f"This output and your text have {jaccard:.0%} of their words and marks in common (Jaccard). About "
        f"{more:.0%} of the dataset's pairs change more."
    )
    among_pairs = similarity.histogram(measure, {_card.dataset: counts}, (jaccard, "this output"))
    features = _feature_changes(_card.humans, source, output, _card.language).head(FEATURES_SHOWN)
    return sentence, among_pairs, None if features.empty else charts.moved(features)


def _feature_changes(pairs: PairStatistics, source: str, output: str, language: str) -> pd.DataFrame:
    """Return each feature's change in standard deviations, here and in the dataset, the largest first."""
    change = surface_features([source, output], language).diff().iloc[1]
    rows = [
        (label(*name.split(": ", 1)), change[name] / std, (after - before) / std)
        for name, (before, after, std) in pairs.features.items()
        if abs(change.get(name, 0)) > 1e-6
    ]
    table = pd.DataFrame(rows, columns=["feature", "model", "dataset"])
    return table.sort_values("model", key=abs, ascending=False)
