"""The filter: conditions on the chosen dataset's rows, which follow the user from page to page and stand in the URL."""

import streamlit as st

from stylevis.datasets.conditions import Columns
from stylevis.errors import StyleVisError, for_page
from stylevis.ui.common import text, url

MOST_CONDITIONS = 30


def follow_link(dataset: str) -> None:
    """Take the filter from a link that has a new one, and drop it when the dataset changes."""
    session, linked = st.session_state, st.query_params.get_all("where")[:MOST_CONDITIONS]
    is_new_dataset = session.get("filtered_dataset", dataset) != dataset
    if linked and linked != session.get("where_in_url"):
        session["where"] = linked
    elif is_new_dataset:
        session["where"] = []
    session["filtered_dataset"] = dataset
    set_to(current())


def current() -> list[str]:
    return list(st.session_state.get("where", ()))


def set_to(conditions: list[str]) -> None:
    st.session_state["where"] = st.session_state["where_in_url"] = conditions = list(
        dict.fromkeys(conditions)
    )
    url.write("where", conditions)


def add(columns: Columns, typed: str) -> None:
    """Add a condition that the user typed, or say what is wrong with it."""
    try:
        columns.filter([*current(), typed])
        set_to([*current(), str(columns.parse(typed))])
    except StyleVisError as error:
        text.flash(for_page(error), "error")


def bar(is_applied: bool) -> None:
    """Show the conditions, each as a button that removes it."""
    if not (conditions := current()):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="filter"):
        st.caption(
            "Only rows with" if is_applied else "This page shows all rows, and not just", width="content"
        )
        for condition in conditions:
            st.button(
                text.literal(condition),
                key=f"remove:{condition}",
                icon=":material/close:",
                icon_position="right",
                on_click=set_to,
                args=[[each for each in conditions if each != condition]],
            )
        if len(conditions) > 1:
            st.button("Clear", type="tertiary", on_click=set_to, args=[[]])
