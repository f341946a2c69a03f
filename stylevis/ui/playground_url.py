"""The playground's text, locks and picks in the URL, where they outlast a reload and a restart of the server."""

import re
from collections.abc import Mapping

import streamlit as st

from stylevis.errors import listed
from stylevis.ui import url

# A model and perhaps its mode, where the word starts, and the word to use. A lock is a pick of the word itself.
_PICK = re.compile(r"(.+):(\d{1,6}):([^:]{1,100})")

Picks = dict[int, str]


def linked_text() -> str | None:
    return st.query_params.get("text")


def linked_picks() -> tuple[dict[str, Picks], str]:
    """By model; and a warning, if some could not be read."""
    picks: dict[str, Picks] = {}
    unreadable = []
    for written in st.query_params.get_all("pick"):
        if match := _PICK.fullmatch(written):
            picks.setdefault(match[1], {})[int(match[2])] = match[3]
        else:
            unreadable.append(written)
    if unreadable:
        return picks, f"The link has picks that cannot be read: {listed(unreadable)}. Pick those words again."
    return picks, ""


def write(text: str | None, picks: Mapping[str, Picks]) -> None:
    written = [
        f"{model}:{start}:{word}" for model, own in picks.items() for start, word in sorted(own.items())
    ]
    url.write("text", [] if text is None else [text])
    url.write("pick", written)
