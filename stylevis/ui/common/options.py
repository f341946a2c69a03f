"""The controls for a kind of model's options."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from stylevis.models.options import Option, Settings
from stylevis.ui.common import access


def controls(options: Iterable[Option], in_url: bool = False) -> Settings:
    """A value for each option. One that has no control, or does not apply, has its default."""
    settings: Settings = {}
    for option in {option.name: option for option in options}.values():
        start = option.default if option.page_default is None else option.page_default
        is_drawn = (
            option.on_page
            and option.applies(settings)
            and (access.may_name_paths() or not option.may_be_path)
        )
        value = _control(option, start, _binding(option, start) if in_url else {}) if is_drawn else start
        settings[option.name] = option.default if value in (None, "", []) else value
    return settings


def _binding(option: Option, start: Any) -> dict[str, Any]:
    """The value outlasts the control being hidden, and gives way when another model starts from another."""
    starts = st.session_state.setdefault("option_starts", {})
    if starts.setdefault(option.name, start) != start:
        st.session_state[option.name] = starts[option.name] = start
    return {"key": option.name, "bind": "query-params", "persist_state": "page"}


def _control(option: Option, start: Any, binding: dict[str, Any]) -> Any:
    title, more = option.title, {"help": option.help, **binding}
    if option.holds is bool:
        return st.toggle(title, bool(start), **more)
    if option.holds is list:
        return st.multiselect(title, option.choices, placeholder="None", width=300, **more)
    if option.choices:
        called = dict(zip(option.choices, option.called or map(str.capitalize, option.choices), strict=True))
        return st.segmented_control(
            title,
            option.choices,
            default=start,
            required=True,
            format_func=called.__getitem__,
            **more,
        )
    if option.holds is float and option.least is not None and option.most is not None:
        step = (option.most - option.least) / 10
        return round(
            st.slider(title, float(option.least), float(option.most), start, step, width=170, **more),
            6,
        )
    if option.holds in (int, float):
        least, most = (
            None if limit is None else option.holds(limit) for limit in (option.least, option.most)
        )
        return st.number_input(title, least, most, start, option.holds(1), width=150, **more)
    return st.text_input(title, start or "", width=240, **more).strip()
