"""Controls that several pages use. They survive a double click and a server's restart."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from stylevis.errors import StyleVisError
from stylevis.ui.common import text

T = TypeVar("T")
DOUBLE_CLICK_SECONDS = 1.5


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


def once(label: str, target: object, **style: Any) -> bool:
    """Draw a button whose action would do harm if repeated, and say whether it was pressed.

    A click counts only for the `target` that was on show, and not just after another one that counted.
    """
    is_pressed = st.button(label, key=f"{label}:{target}", **style)
    is_repeat = (
        time.monotonic() - st.session_state.get(f"pressed:{label}", float("-inf")) < DOUBLE_CLICK_SECONDS
    )
    if is_pressed:
        st.session_state[f"pressed:{label}"] = time.monotonic()
    return is_pressed and not is_repeat


def is_saving(key: str) -> bool:
    """Say whether that `save_button` was pressed. Ask before drawing, so that one run saves and shows the result."""
    return bool(st.session_state.pop(f"unanswered:{key}", False) or st.session_state.get(key))


def save_button(button: Callable[..., bool], label: str, key: str) -> None:
    """Draw a button for `is_saving`. A restarted server knows of a press only once it has drawn it, and runs again."""
    is_unknown = key not in st.session_state
    if button(label, key=key, type="primary", icon=":material/check:") and is_unknown:
        st.session_state[f"unanswered:{key}"] = True
        st.rerun()


def removal(target: str, question: str, label: str) -> bool:
    """Ask before removing something. The question closes when its target changes."""
    with st.popover("Remove", icon=":material/delete:", key=f"removal:{target}"):
        text.paragraph(question)
        return once(label, target, type="primary")


def bound(key: str, value: T, draw: Callable[..., Any], store: Callable[[T], object]) -> None:
    """Draw a control that shows `value`, and hands the user's changes to `store`.

    `draw` takes the default, and the control's `key` and `on_change`. After a restart no callback is registered, so the
    first change is known only by the value that the browser resends.
    """
    is_new = key not in st.session_state
    if not is_new:
        st.session_state[key] = value
    draw(value if is_new else None, key=key, on_change=lambda: store(st.session_state[key]))
    if st.session_state[key] != value:
        store(st.session_state[key])
        st.rerun()


def view_switch(label: str, choices: list[str], key: str, **style: Any) -> str:
    """Draw a row of choices that is bound to the URL and starts at the first, and return the chosen one."""
    return str(
        st.segmented_control(
            label, choices, default=choices[0], required=True, key=key, bind="query-params", **style
        )
    )
