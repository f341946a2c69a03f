"""Choosing models and a text, and showing the outputs as they stream in side by side."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from pathlib import Path
from typing import Literal, get_origin

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from stylevis.api.fetch import fetch
from stylevis.errors import StyleVisError, listed
from stylevis.jobs import Job
from stylevis.language.diff import word_diff
from stylevis.models import instant, store
from stylevis.models.base import TransferModel
from stylevis.models.requests import Request, Rewrite
from stylevis.options import Settings
from stylevis.runtime import pretrained, remote
from stylevis.runtime.tickets import CANCELLED, Ticket, TicketState, failure
from stylevis.ui.common import access, options, rows, state, text, work
from stylevis.ui.playground import explanations, link
from stylevis.workshop import limits

MAX_CHARACTERS, REMEMBERED = 5_000, 24
POLL_SECONDS = 0.25
ABANDONED_SECONDS = 15  # with no page asking after a request
log = logging.getLogger(__name__)
# Shared, since a whole room opens the page on the same sentence.
_examples: dict[object, Ticket[Rewrite]] = {}


@dataclass(frozen=True)
class Chosen:
    """A model as the user has set it."""

    model: TransferModel
    settings: Settings
    target: int | None

    @property
    def mode(self) -> str:
        fields = self.model.options.model_fields
        return " ".join(
            self.settings[name] for name in fields if get_origin(fields[name].annotation) is Literal
        )

    def picks(self, source: str) -> dict[int, str]:
        """Return the user's choices of words for this text."""
        return link.picks_of(self.model.card.name, self.mode, source)

    def submit(self, request: Request, owner: str = "") -> Ticket[Rewrite]:
        start = partial(self.model.submit, replace(request, may_be_cached=False), self.settings, owner)
        try:
            ticket = remote.submit(start) if self.model.needs_worker else start()
        except StyleVisError as error:
            ticket = Ticket()
            ticket.update(failure(error))
        ticket.cancel_when_abandoned(ABANDONED_SECONDS)
        return ticket


def on_offer() -> dict[str, Callable[[], TransferModel]]:
    """Return how to get each model. A paired dataset's rules are learnt when they are first chosen."""

    def learn(kind: type[TransferModel], name: str) -> TransferModel:
        with st.spinner("Learning from the pairs…"):
            return instant.learn(kind, state.load(name))

    saved = access.known_models()
    offer: dict[str, Callable[[], TransferModel]] = {name: partial(saved.__getitem__, name) for name in saved}
    for name, kind, info in instant.offered(state.infos()):
        offer.setdefault(name, partial(learn, kind, info.name))
    return offer


def missing_models(known: Collection[str]) -> str:
    """Return a warning for those that were chosen and are gone. Ask before drawing the picker, which forgets them."""
    chosen = [*st.query_params.get_all("model"), *st.session_state.get("model", [])]
    gone = [name for name in dict.fromkeys(chosen) if name and name not in known]
    if not gone:
        return ""
    return f"No model here is called {listed(gone)}: it may have been removed, or hidden by the host."


def settings(models: Sequence[TransferModel]) -> list[Chosen]:
    """Draw the controls that these models have."""
    given = options.controls(*(model.options.described() for model in models), in_url=True)
    styles = list(
        dict.fromkeys(style for model in models if model.goes_both_ways for style in model.card.styles)
    )
    to = None
    if styles:
        to = st.selectbox(
            "Toward",
            [None, *styles],
            format_func=lambda style: style or "the other style",
            width=170,
            key="to",
            bind="query-params",
        )
    return [
        Chosen(
            model,
            model.options.settings(given),
            model.target(to) if model.goes_both_ways and to in model.card.styles else None,
        )
        for model in models
    ]


def say_where_text_goes(every: Sequence[Chosen]) -> None:
    for model in (chosen.model for chosen in every):
        if model.destination():
            text.notice(
                f"What you give {model.card.name} leaves StyleVis for {model.destination()}.", "warning"
            )


def ready(every: Sequence[Chosen]) -> list[Chosen]:
    """Return those that can run, and download the pretrained models that the others lack."""
    absent = [
        # A folder that has gone cannot be downloaded, and its model's column will say so.
        [
            name
            for name in chosen.model.downloads(chosen.settings)
            if not (Path(name).is_absolute() or pretrained.on_disk(name))
        ]
        for chosen in every
    ]
    if first := next((name for names in absent for name in names), None):
        text.notice(f"{first} is downloaded once, on first use.")
        work.need(Job.of(partial(fetch, base=first)))
    return [chosen for chosen, names in zip(every, absent, strict=True) if not names]


def source(every: Sequence[Chosen]) -> tuple[str, bool]:
    """Return the text, and whether Transfer was pressed.

    An example gives way to the next model's; a typed text stays.
    """
    examples = store.examples(every[0].model.folder) if every else []
    session, first = st.session_state, next(iter(examples), "")
    if session.get("source", "") in session.get("examples", []) and examples != session["examples"]:
        session["source"] = first
    # As a default and not as state, so that after a restart the text that the browser still holds wins.
    default = ""
    if "examples" not in session:
        default = st.query_params.get("text", first)
        link.restore_picks(default)
    session["examples"] = examples or [""]
    typed = st.text_area("Your text", default, key="source", height=90, persist_state="session")
    with st.container(horizontal=True):
        again = st.button("Transfer", type="primary", icon=":material/arrow_forward:")
        for number, example in enumerate(examples, 1):
            st.button(
                f"Example {number}", type="tertiary", on_click=session.update, kwargs={"source": example}
            )
    longest = MAX_CHARACTERS if access.is_host() else limits.LONGEST_TEXT
    modes = {chosen.model.card.name: chosen.mode for chosen in every if chosen.picks(typed)}
    picks = link.every_pick(typed)
    needs_no_link = typed == first and not picks
    link.write(None if needs_no_link or len(typed) > MAX_CHARACTERS else typed, picks, modes)
    if len(typed) > longest:
        raise StyleVisError(
            f"Your text has {len(typed):,} characters, and the most at once is {longest:,}. "
            "Shorten it, or transfer it in parts."
        )
    return typed, again


def _ticket(chosen: Chosen, source: str, again: bool) -> Ticket[Rewrite] | None:
    """Return the request's ticket, which is kept so that other controls do not redo the work.

    A text leaves StyleVis only when Transfer is pressed. Until then, there is no ticket.
    """
    model, picks = chosen.model, chosen.picks(source)
    is_random = chosen.settings.get("method") == "sample"
    is_shared = source in store.examples(model.folder) and not (is_random or picks)
    tickets = _examples if is_shared else st.session_state.setdefault("tickets", {})
    key = repr((model.digest, source, chosen.settings, chosen.target, sorted(picks.items())))
    answer = tickets[key].answer() if key in tickets else None
    if model.destination() and not again:
        return None if answer and answer.error == CANCELLED else tickets.get(key)
    has_failed = answer and (answer.error or (answer.result and answer.result.failure))
    if answer is None or (answer.done and (has_failed or (again and is_random))):
        access.spend(limits.TRANSFERS)
        who = access.person()
        tickets[key] = chosen.submit(
            Request(source, chosen.target, dict(picks), in_detail=True), who.name if who else ""
        )
    ticket = tickets[key]
    if not is_shared and len(tickets) > REMEMBERED:
        del tickets[next(iter(tickets))]
    return ticket


def _output(html: str) -> str:
    return f'<p class="sv-output sv-text" dir="auto">{html}</p>'


def _meanwhile(answer: TicketState[Rewrite]) -> str:
    if answer.result and (so_far := answer.result.output.strip()):
        return _output(f"{escape(so_far)} ▍")
    waiting = f"You are number {answer.place} in the queue." if answer.place else answer.status
    if not (answer.place and answer.preview):
        return f'<p class="sv-note" role="status">{escape(waiting)}</p>'
    note = f'<p class="sv-note" role="status">{waiting} Meanwhile, by simple rules:</p>'
    return note + _output(escape(answer.preview))


def side_by_side(every: Sequence[Chosen], source: str, again: bool, below: DeltaGenerator) -> None:
    """Draw a column for each model, and finish each as soon as its own answer comes."""
    columns = []
    for chosen, box in zip(every, st.columns(len(every), border=True), strict=True):
        card = chosen.model.card
        with box, text.explaining():
            text.note(f"{card.name}: {(' ↔ ' if chosen.model.goes_both_ways else ' → ').join(card.styles)}")
            if ticket := _ticket(chosen, source, again):
                columns.append(_Column(chosen, ticket, st.empty(), below.container()))
            else:
                text.paragraph(f"Press Transfer to send this text to {chosen.model.destination()}.")
    _cancel_all_but([column.ticket for column in columns])
    while columns:
        columns[0].ticket.answer(POLL_SECONDS)
        st.session_state.get("tickets")  # a point at which Streamlit can stop this run for a newer one
        finished = [column for column in columns if column.draw()]
        for column in finished:
            column.explain()
            columns.remove(column)


def _cancel_all_but(wanted: Sequence[Ticket[Rewrite]]) -> None:
    """Free the places of this visitor's earlier requests."""
    tickets = st.session_state.get("tickets", {})
    for key, ticket in list(tickets.items()):
        if ticket not in wanted and not ticket.answer().done:
            tickets.pop(key).cancel()


@dataclass(eq=False)
class _Column:
    chosen: Chosen
    ticket: Ticket[Rewrite]
    place: DeltaGenerator
    below: DeltaGenerator
    shown: str = ""

    def draw(self) -> bool:
        """Draw what there is so far, and say whether that is the whole answer."""
        answer = self.ticket.answer()
        if answer.done:
            with self.place.container(), text.explaining():
                _result(self.chosen.model, _checked(self.chosen.model, answer))
                text.note(answer.status)
        elif (now := _meanwhile(answer)) != self.shown:
            self.place.html(now)
            self.shown = now
        return answer.done

    def explain(self) -> None:
        rewrite = self.ticket.answer().result
        with self.below:
            explanations.explain(
                self.chosen.model, self.chosen.mode, None if rewrite and rewrite.failure else rewrite
            )


def _checked(model: TransferModel, answer: TicketState[Rewrite]) -> Rewrite:
    """Return the rewrite, or raise its failure in words for this visitor.

    An error or a server's reply may name a path, a key's variable or a remedy that only the owner can apply.
    """
    if answer.result and not answer.result.failure:
        return answer.result
    cause = answer.result.failure if answer.result else answer.error
    is_about_the_text = answer.result and not model.destination()
    if access.is_host() or is_about_the_text or cause == CANCELLED:
        raise StyleVisError(cause)
    log.warning("%s failed for a participant: %s", model.card.name, cause)
    raise StyleVisError(f"{model.card.name} could not rewrite this text. Try again, or tell the host.")


def _result(model: TransferModel, rewrite: Rewrite) -> None:
    before = rows.marked(word_diff(rewrite.text, rewrite.output)[0], "del")
    st.html(f'<p class="sv-note sv-text" dir="auto">{before}</p>')
    for output in rewrite.outputs:
        st.html(_output(rows.marked(word_diff(rewrite.text, output)[1], "ins")))
    for warning in rewrite.warnings:
        text.notice(warning, "warning")
    if rewrite.before is not None:
        style = model.card.styles[rewrite.target]
        text.paragraph(
            f"The classifier's score for {style}: {rewrite.before:.0%} before, {rewrite.after:.0%} after."
        )
    elif not rewrite.warnings and rewrite.outputs == [rewrite.text]:
        text.note("The model found nothing to change.")
