"""Controls that survive what people and servers do: a double click, and a restart."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from stylevis.ui import text

T = TypeVar("T")
DOUBLE_CLICK_SECONDS = 1.5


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
