"""The playground's text, locks and picks in the URL, where they outlast a reload and a restart of the server."""

import re
from collections.abc import Mapping

import streamlit as st

from stylevis.errors import listed
from stylevis.ui.common import text, url

# A model and perhaps its mode, where the word starts, and the word to use. A lock is a pick of the word itself.
_PICK = re.compile(r"(.+):(\d{1,6}):([^:]{1,100})")

Picks = dict[int, str]


def picks_of(model: str, mode: str, source: str) -> Picks:
    """Return the picks for a model in one of its modes. They are kept until the text changes.

    A link's picks that name no mode go to the mode that it opens in.
    """
    if st.session_state.get("picks", [None])[0] != source:
        st.session_state["picks"] = (source, {})
    by_name: dict[str, Picks] = st.session_state["picks"][1]
    return by_name.setdefault(f"{model} {mode}".strip(), by_name.pop(model, {}))


def every_pick(source: str) -> dict[str, Picks]:
    picked_for, by_name = st.session_state.get("picks", (None, {}))
    return {name: picks for name, picks in by_name.items() if picks and picked_for == source}


def restore_picks(source: str) -> None:
    """Load the picks in the URL, which were made for this text."""
    picks: dict[str, Picks] = {}
    unreadable = []
    in_mode = dict(each.rpartition(":")[::2] for each in st.query_params.get_all("picked_in"))
    for written in st.query_params.get_all("pick"):
        if match := _PICK.fullmatch(written):
            picks.setdefault(f"{match[1]} {in_mode.get(match[1], '')}".strip(), {})[int(match[2])] = match[3]
        else:
            unreadable.append(written)
    st.session_state["picks"] = (source, picks)
    if unreadable:
        text.notice(
            f"The link has picks that cannot be read: {listed(unreadable)}. Pick those words again.",
            "warning",
        )


def write(source: str | None, picks: Mapping[str, Picks], modes: Mapping[str, str]) -> None:
    """Put the text and picks in the URL. Picks for a model's current mode stand under its name alone."""
    bare = {f"{model} {mode}".strip(): model for model, mode in modes.items()}
    written = [
        f"{bare.get(name, name)}:{start}:{word}"
        for name, words in picks.items()
        for start, word in sorted(words.items())
    ]
    url.write("text", [] if source is None else [source])
    url.write("pick", written)
    # The mode's own parameter may have changed by the time that a restarted server reads them.
    url.write("picked_in", [f"{bare[name]}:{modes[bare[name]]}" for name in picks if name in bare])
