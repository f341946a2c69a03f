"""A switch for a setting that is stored, and that somebody in another tab may change."""

from collections.abc import Callable

import streamlit as st

from stylevis.errors import StyleVisError
from stylevis.ui import text


def stored_switch(label: str, name: str, stored: bool, save: Callable[[bool], None]) -> None:
    """Show what is stored, and call `save` only when the user moves the switch."""
    # Each stored value has its own widget, so a value that a slow browser still sends cannot pass for a click.
    key, problem_key = f"{name}:{stored}", f"{name}:problem"
    st.session_state[key] = stored

    def moved() -> None:
        try:
            save(not stored)
        except (StyleVisError, OSError) as error:
            st.session_state[problem_key] = error

    st.toggle(label, key=key, on_change=moved)
    if problem := st.session_state.pop(problem_key, None):
        text.explain(problem)
