"""Trying models: outputs that stream in side by side, and whole files."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from html import escape
from pathlib import PurePath

import pandas as pd
import streamlit as st

from stylevis.datasets.readers.decoding import text_lines
from stylevis.errors import StyleVisError, counted, listed
from stylevis.language.diff import word_diff
from stylevis.models import Model, PgstModel
from stylevis.models.gpt2.requests import METHODS
from stylevis.runtime import pretrained, remote
from stylevis.runtime.jobs import Job
from stylevis.runtime.tickets import Answer, Order
from stylevis.ui import access, playground_url, rows, show, text, word_choices, work
from stylevis.workshop import limits

ALTERNATIVES = 3
MAX_CHARACTERS, MAX_LINES, REMEMBERED = 5_000, 2_000, 24
_examples: dict[object, remote.Ticket] = {}  # shared, since a whole room opens the page on the same sentence


def missing_models(known: Collection[str]) -> str:
    """A warning for those that were chosen and are gone. Ask before drawing the picker, which forgets them."""
    chosen = [*st.query_params.get_all("model"), *st.session_state.get("model", [])]
    gone = [name for name in dict.fromkeys(chosen) if name and name not in known]
    if not gone:
        return ""
    return f"No model here is called {listed(gone)}: it may have been removed, or hidden by the host."


def settings(chosen: Sequence[Model]) -> list[Order]:
    """The controls that the chosen models have, and an order for each that lacks only its text."""
    method = METHODS[0]
    if not all(isinstance(model, PgstModel) for model in chosen):
        meanings = "Greedy gives the likeliest word each time. Beam and Sample give up to three alternatives."
        method = st.segmented_control(
            "Decoding", METHODS, default=method, required=True, format_func=str.capitalize, help=meanings
        )
    pgst = iter(word_choices.settings([model for model in chosen if isinstance(model, PgstModel)]))
    return [
        next(pgst) if isinstance(model, PgstModel) else Order(model, "", method, ALTERNATIVES)
        for model in chosen
    ]


def is_ready(orders: Sequence[Order]) -> bool:
    """Download the pretrained models that these run on, the first time that one is used."""
    needed = (name for order in orders for name in order.model.needs(order.options.mode))
    if absent := next((name for name in needed if not pretrained.on_disk(name)), None):
        text.notice(f"{absent} is downloaded once, on first use.")
        work.need(Job(("fetch", f"--base={absent}")))
    return not absent


def source(examples: Sequence[str]) -> tuple[str, bool]:
    """The text, and whether Transfer was pressed. An example gives way to the next model's; a typed text stays."""
    session, first = st.session_state, next(iter(examples), "")
    if session.get("source", "") in session.get("examples", []) and examples != session["examples"]:
        session["source"] = first
    # As a default and not as state, so that after a restart the text that the browser still holds wins.
    default = ""
    if "examples" not in session:
        linked = playground_url.linked_text()
        default = first if linked is None else linked
        word_choices.restore_picks(default)
    session["examples"] = examples or [""]
    typed = st.text_area("Your text", default, key="source", height=90, persist_state="session")
    with st.container(horizontal=True):
        again = st.button("Transfer", type="primary", icon=":material/arrow_forward:")
        for number, example in enumerate(examples, 1):
            st.button(
                f"Example {number}", type="tertiary", on_click=session.update, kwargs={"source": example}
            )
    longest = MAX_CHARACTERS if access.is_host() else limits.LONGEST_TEXT
    picks = word_choices.picks_for(typed)
    needs_no_link = typed == first and not picks
    playground_url.write(None if needs_no_link or len(typed) > MAX_CHARACTERS else typed, picks)
    if len(typed) > longest:
        raise StyleVisError(
            f"Your text has {len(typed):,} characters, and the most at once is {longest:,}. "
            "Shorten it, or transfer it in parts."
        )
    return typed, again


def _ticket(order: Order, again: bool) -> remote.Ticket:
    """An order that is under way or answered is kept, so that other controls do not redo it."""
    is_shared = order.text in order.model.examples and order.method == METHODS[0] and not order.picks
    held = _examples if is_shared else st.session_state.setdefault("tickets", {})
    key = (order.model.digest, order.text, order.method, order.options, order.target, order.picks)
    answer = held[key].answer() if key in held else None
    if answer is None or (answer.done and (answer.error or (again and order.method == "sample"))):
        access.spend(limits.TRANSFERS)
        held[key] = remote.submit(order, ((who := access.person()) and who.name) or "")
    ticket = held[key]
    if not is_shared and len(held) > REMEMBERED:
        del held[next(iter(held))]
    return ticket


def _output(html: str) -> str:
    return f'<p class="sv-output sv-text" dir="auto">{html}</p>'


def _meanwhile(answer: Answer) -> str:
    if so_far := answer.outputs[0].strip():
        return _output(f"{escape(so_far)} ▍")
    waiting = f"You are number {answer.place} in the queue." if answer.place else answer.status
    return f'<p class="sv-note" role="status">{escape(waiting)}</p>'


def side_by_side(orders: Sequence[Order], again: bool) -> list[Answer]:
    tickets, places = [_ticket(order, again) for order in orders], []
    for order, column in zip(orders, st.columns(len(orders), border=True), strict=True):
        with column:
            card = order.model.card
            text.note(f"{card.name}: {(' ↔ ' if card.kind == 'pgst' else ' → ').join(card.styles)}")
            places.append(st.empty())
    shown = [""] * len(orders)
    while not all(ticket.answer(0.1).done for ticket in tickets):
        st.session_state.get("tickets")  # a point at which Streamlit can stop this run for a newer one
        for at, ticket in enumerate(tickets):
            if (now := _meanwhile(ticket.answer())) != shown[at]:
                places[at].html(now)
                shown[at] = now
    answers = [ticket.answer() for ticket in tickets]
    for place, order, answer in zip(places, orders, answers, strict=True):
        with place.container(), text.explaining():
            _result(order, answer.checked())
    return answers


def _result(order: Order, answer: Answer) -> None:
    before = rows.marked(word_diff(order.text, answer.outputs[0])[0], "del")
    st.html(f'<p class="sv-note sv-text" dir="auto">{before}</p>')
    for output in answer.outputs:
        st.html(_output(rows.marked(word_diff(order.text, output)[1], "ins")))
    for warning in answer.warnings:
        text.notice(warning, "warning")
    if transfer := answer.transfer:
        style = order.model.card.styles[transfer.target]
        text.paragraph(
            f"The classifier's score for {style}: {transfer.before:.0%} before, {transfer.after:.0%} after."
        )
    elif not answer.warnings and answer.outputs == (order.text,):
        text.note("The model found nothing to change.")
    text.note(answer.status)


def whole_file(order: Order) -> None:
    name = order.model.card.name
    text.note(f"Each line goes through {name}.")
    upload = st.file_uploader("A text file, with a text on each line", max_upload_size=5)
    if not upload:
        return
    texts, order = (
        text_lines(upload.getvalue(), upload.name),
        replace(order, method=METHODS[0], neighbours=False),
    )
    if not any(map(str.strip, texts)) or len(texts) > MAX_LINES:
        raise StyleVisError(
            f"{upload.name} has {counted(sum(bool(each.strip()) for each in texts), 'line')} of text. "
            f"This page takes 1 to {MAX_LINES:,} lines; for more, run `stylevis transfer {name} < FILE`."
        )
    key = (upload.file_id, order.model.digest, order.options, order.target)
    if st.session_state.get("file_answers", [None])[0] != key:
        st.session_state["file_answers"] = key, []
    answers, bar = st.session_state["file_answers"][1], st.empty()
    while len(answers) < len(texts):  # a few lines at a time, so that other people's sentences get their turn
        bar.progress(len(answers) / len(texts), f"Line {len(answers) + 1:,} of {len(texts):,}")
        batch = [remote.submit(replace(order, text=each)) for each in texts[len(answers) : len(answers) + 16]]
        answers += [replace(ticket.answer(None).checked(), transfer=None) for ticket in batch]
    bar.empty()
    outputs = [answer.outputs[0] for answer in answers]
    st.download_button(
        "The outputs, line for line",
        "\n".join([*outputs, ""]),
        f"{PurePath(upload.name).stem}.{name}.txt",
        on_click="ignore",
        icon=":material/download:",
    )
    warnings = [" ".join(answer.warnings) for answer in answers]
    show.table(pd.DataFrame({"input": texts, "output": outputs, "warnings": warnings}), "transfers")
