"""The controls for a model's or a metric's options."""

from typing import Any

import streamlit as st

from stylevis.options import Schema, Settings, applies
from stylevis.ui.common import access


def controls(*schemas: Schema, in_url: bool = False) -> Settings:
    """Draw the controls, and return a value for each option. One with no control has its starting value."""
    settings: Settings = {}
    for name, field in {name: field for schema in schemas for name, field in schema.items()}.items():
        value = start = field.get("start", field["default"])
        is_allowed = access.may_name_paths() or not field.get("may_be_path")
        if field.get("on_page", True) and is_allowed and applies(field, settings):
            value = _control(field, start, _binding(name, start) if in_url else {})
        settings[name] = field["default"] if value in (None, "", []) else value
    return settings


def _binding(name: str, start: Any) -> dict[str, Any]:
    """Bind a control to the URL. Its value survives being hidden, and resets if the starting value changes."""
    starts = st.session_state.setdefault("option_starts", {})
    if starts.setdefault(name, start) != start:
        st.session_state[name] = starts[name] = start
    return {"key": name, "bind": "query-params", "persist_state": "page"}


def _control(field: dict[str, Any], start: Any, binding: dict[str, Any]) -> Any:
    title, choices, more = field["title"], field.get("enum", ()), {"help": field["description"], **binding}
    least, most = field.get("minimum"), field.get("maximum")
    if field["type"] == "boolean":
        return st.toggle(title, bool(start), **more)
    if field["type"] == "array":
        return st.multiselect(title, choices, placeholder="None", width=300, **more)
    if choices:
        labels = dict(zip(choices, field.get("labels") or map(str.capitalize, choices), strict=True))
        return st.segmented_control(
            title, choices, default=start, required=True, format_func=labels.__getitem__, **more
        )
    if field["type"] == "integer":
        return st.number_input(title, least, most, start, 1, width=150, **more)
    if field["type"] == "number":
        least, most, start = (None if each is None else float(each) for each in (least, most, start))
        if least is None or most is None:
            return st.number_input(title, least, most, start, 1.0, width=150, **more)
        return round(st.slider(title, least, most, start, (most - least) / 10, width=170, **more), 6)
    if field.get("is_long"):
        return st.text_area(title, start, **more)
    return st.text_input(title, start or "", width=240, **more).strip()
