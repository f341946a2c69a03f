"""Words on a page. They go as escaped HTML and never through Markdown, so users' text stays as typed."""

import logging
import string
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from logging.handlers import BufferingHandler
from typing import Any, Literal

import streamlit as st

from stylevis.errors import StyleVisError, for_page
from stylevis.language import direction
from stylevis.terms import TERMS
from stylevis.workshop import room

Kind = Literal["info", "warning", "error", "success"]


def _html(words: str) -> str:
    return direction.isolated(escape(words), "<bdi>", "</bdi>")


def finding(sentence: str) -> None:
    """Show what the page has found, in one plain sentence."""
    st.html(f'<p class="sv-finding">{_html(sentence)}</p>')


def finding_at(place: Any, sentence: str) -> None:
    """Put the page's finding in a container that was made before its controls."""
    with place:
        finding(sentence)


def heading(words: str) -> None:
    st.html(f'<h3 class="sv-heading">{_html(words)}</h3>')


def note(*sentences: str) -> None:
    if words := " ".join(filter(None, sentences)):
        notes([words])


def notes(paragraphs: Iterable[str]) -> None:
    st.html("".join(f'<p class="sv-note">{_html(words)}</p>' for words in paragraphs))


def paragraph(words: str) -> None:
    st.html(f'<p style="margin: 0">{_html(words)}</p>')


def bullets(items: Iterable[str]) -> None:
    st.html(f'<ul class="sv-list">{"".join(f"<li>{_html(item)}</li>" for item in items)}</ul>')


def notice(words: str, kind: Kind = "info") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="sv-notice {kind}" role="{role}">{_html(words)}</div>')


def signature(signed: object) -> None:
    with st.expander("To cite these figures", icon=":material/format_quote:", type="compact"):
        note(TERMS["signature"])
        note(f"Signature: {signed}")


def isolated(words: str) -> str:
    """Return a user's text as HTML, whose direction cannot reorder what stands around it."""
    return f"<bdi>{escape(words)}</bdi>"


def literal(words: str) -> str:
    """Return a user's text for a widget's label, which Streamlit reads as Markdown."""
    return "".join(f"\\{each}" if each in string.punctuation else each for each in words)


def flash(words: str, kind: Kind = "success") -> None:
    """Keep a message for the next run, which shows the result."""
    st.session_state.setdefault("flash", []).append((words, kind))


def show_flash() -> None:
    with st.container():
        for words, kind in st.session_state.pop("flash", []):
            notice(words, kind)


@contextmanager
def flashing_warnings() -> Iterator[None]:
    """Show the warnings that the block logs at the page's next run."""
    thread, logger = threading.get_ident(), logging.getLogger("stylevis")
    handler = BufferingHandler(capacity=1000)
    handler.addFilter(lambda record: record.thread == thread)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
    for record in handler.buffer:
        flash(record.getMessage(), "warning")


def explain(error: Exception) -> bool:
    """Show an error that the user can put right as a message, and say whether it was one."""
    if isinstance(error, OSError):
        notice(room.without_local_paths(f"{error}. Check that folder's permissions and free space."), "error")
    elif isinstance(error, StyleVisError):
        notice(room.without_local_paths(for_page(error)), "error")
    return isinstance(error, OSError | StyleVisError)


@contextmanager
def explaining() -> Iterator[None]:
    """Explain such a problem, and carry on below the block."""
    try:
        yield
    except (StyleVisError, OSError) as error:
        explain(error)
