"""Links between pages, and choices in the URL that a control's own binding cannot keep there."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import streamlit as st

from stylevis import files, paths


def page(name: str) -> Path:
    return paths.dashboard() / "pages" / f"{name}.py"


def link(name: str, label: str, **query: str) -> None:
    """To a page, with the chosen dataset."""
    st.page_link(
        page(name),
        label=label,
        icon=":material/arrow_forward:",
        icon_position="right",
        query_params={"dataset": st.session_state["dataset"], **query},
    )


def write(parameter: str, values: Sequence[str]) -> None:
    if list(values) == st.query_params.get_all(parameter):
        return
    if values:
        st.query_params[parameter] = values
    else:
        del st.query_params[parameter]


def follow(key: str, choices: Sequence[str], default: str) -> Callable[[], None]:
    """Set a control from the URL, which holds its value and not its label. Returns its `on_change`."""
    linked = st.query_params.get(key)
    st.session_state[key] = linked if linked in choices else default
    return lambda: write(key, [st.session_state[key]])


def write_numbers(parameter: str, of: object, numbers: Iterable[int]) -> None:
    """A bit for each, so that thousands fit. `of` is what they number, since they mean nothing elsewhere."""
    bits = sum(1 << number for number in set(numbers))
    write(parameter, [f"{files.digest(str(of), 6)}-{bits:x}"] if bits else [])


def numbers(parameter: str, of: object) -> list[int]:
    found = re.fullmatch(f"{files.digest(str(of), 6)}-([0-9a-f]+)", st.query_params.get(parameter, ""))
    bits = int(found[1], 16) if found else 0
    return [number for number in range(bits.bit_length()) if bits >> number & 1]
