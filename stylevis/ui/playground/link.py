"""The playground's text, locks and picks in the URL, where they outlast a reload and a restart of the server."""

import re
from collections.abc import Mapping

import streamlit as st

from stylevis.errors import listed
from stylevis.ui.common import url

# A model and perhaps its mode, where the word starts, and the word to use. A lock is a pick of the word itself.
_PICK = re.compile(r"(.+):(\d{1,6}):([^:]{1,100})")

Picks = dict[int, str]


def linked_text() -> str | None:
    return st.query_params.get("text")


def linked_picks() -> tuple[dict[str, Picks], str]:
    """Return the picks by model, and a warning if some could not be read."""
    picks: dict[str, Picks] = {}
    unreadable = []
    in_mode = dict(each.rpartition(":")[::2] for each in st.query_params.get_all("picked_in"))
    for written in st.query_params.get_all("pick"):
        if match := _PICK.fullmatch(written):
            picks.setdefault(f"{match[1]} {in_mode.get(match[1], '')}".strip(), {})[int(match[2])] = match[3]
        else:
            unreadable.append(written)
    if unreadable:
        return picks, f"The link has picks that cannot be read: {listed(unreadable)}. Pick those words again."
    return picks, ""


def write(text: str | None, picks: Mapping[str, Picks], modes: Mapping[str, str]) -> None:
    """Write the picks. Those for the mode that each model is in, by `modes`, stand under the model's name alone."""
    bare = {f"{model} {mode}".strip(): model for model, mode in modes.items()}
    written = [
        f"{bare.get(name, name)}:{start}:{word}"
        for name, own in picks.items()
        for start, word in sorted(own.items())
    ]
    url.write("text", [] if text is None else [text])
    url.write("pick", written)
    # The mode's own parameter may have changed by the time that a restarted server reads them.
    url.write("picked_in", [f"{bare[name]}:{modes[bare[name]]}" for name in picks if name in bare])
