"""Links between pages, and the choices in the URL that a control's `bind` cannot keep there."""

import base64
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from stylevis import files, paths
from stylevis.datasets import limits
from stylevis.ui.common import controls

_MOST_DIGITS = limits.ROWS // 4 + 1


def page(name: str) -> Path:
    return paths.dashboard() / "pages" / f"{name}.py"


def link(name: str, label: str, **query: str) -> None:
    """Link to a page, with the chosen dataset."""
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


def bound(key: str, choices: Sequence[str], default: str, draw: Callable[..., object]) -> str:
    """Draw a control whose value, and not its label, stands in the URL. Return that value."""
    linked = st.query_params.get(key, "")
    value = linked if linked in choices else default
    controls.bound(key, value, draw, lambda chosen: write(key, [chosen]))
    return value


def selectbox(label: str, key: str, choices: Sequence[str], default: str, **style: Any) -> str:
    """Draw a list that always shows what the URL says, even after its choices change."""

    def draw(value: str | None, **binding: Any) -> None:
        st.selectbox(label, choices, choices.index(value) if value else 0, **style, **binding)

    return bound(key, choices, default, draw)


def write_numbers(parameter: str, of: object, numbers: Iterable[int]) -> None:
    """Put a set of numbers in the URL as a compressed bitmap. They are read back only for the same `of`."""
    bits = sum(1 << number for number in set(numbers))
    packed = base64.urlsafe_b64encode(zlib.compress(f"{bits:x}".encode())).decode()
    write(parameter, [f"{files.digest(str(of), 6)}-{packed}"] if bits else [])


def numbers(parameter: str, of: object) -> list[int]:
    digest, _, packed = st.query_params.get(parameter, "").partition("-")
    if digest != files.digest(str(of), 6):
        return []
    try:
        bits = int(zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed), _MOST_DIGITS), 16)
    except (ValueError, zlib.error):
        return []
    return [number for number, bit in enumerate(reversed(f"{bits:b}")) if bit == "1"]
