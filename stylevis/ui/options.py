"""The controls for a kind of model's options."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from stylevis.models.options import Option, Settings
from stylevis.ui import access


def controls(options: Iterable[Option]) -> Settings:
    """A value for each option. One that has no control, or does not apply, has its default."""
    settings: Settings = {}
    for option in {option.name: option for option in options}.values():
        start = option.default if option.page_default is None else option.page_default
        is_drawn = (
            option.on_page
            and option.applies(settings)
            and (access.may_name_paths() or not option.may_be_path)
        )
        value = _control(option, start) if is_drawn else start
        settings[option.name] = option.default if value in (None, "", []) else value
    return settings


def _control(option: Option, start: Any) -> Any:
    title, explanation = option.title, option.help
    if option.holds is bool:
        return st.toggle(title, bool(start), help=explanation)
    if option.holds is list:
        return st.multiselect(title, option.choices, placeholder="None", width=300, help=explanation)
    if option.choices:
        called = dict(zip(option.choices, option.called or map(str.capitalize, option.choices), strict=True))
        return st.segmented_control(
            title,
            option.choices,
            default=start,
            required=True,
            format_func=called.__getitem__,
            help=explanation,
        )
    if option.holds is float and option.least is not None and option.most is not None:
        step = (option.most - option.least) / 10
        return round(
            st.slider(
                title, float(option.least), float(option.most), start, step, width=170, help=explanation
            ),
            6,
        )
    if option.holds in (int, float):
        least, most = (
            None if limit is None else option.holds(limit) for limit in (option.least, option.most)
        )
        return st.number_input(title, least, most, start, option.holds(1), width=150, help=explanation)
    return st.text_input(title, start or "", width=240, help=explanation).strip()
