"""Who is looking at the page, and what they may see and do. Outside a workshop, that is its owner and everything."""

import streamlit as st

from stylevis import models
from stylevis.errors import StyleVisError
from stylevis.models.base import TransferModel
from stylevis.taxonomy import tags
from stylevis.ui.common import text
from stylevis.workshop import people, room
from stylevis.workshop.limits import Allowance
from stylevis.workshop.people import Person


def person() -> Person | None:
    """Return the visitor, or None outside a workshop."""
    if (workshop := room.current()) is None:
        return None
    if found := people.recognise(workshop, st.context.cookies.get(people.COOKIE)):
        return found
    raise StyleVisError("You are not signed in to this workshop. Reload the page, and give the join code.")


def refuse_if_freed() -> None:
    if (workshop := room.current()) and (who := person()) and people.was_freed(workshop, who):
        raise StyleVisError(f"The host has freed the name {who.name}. Reload the page to join again.")


def is_host() -> bool:
    return (who := person()) is None or who.is_host


def may_name_paths() -> bool:
    """Say whether a field may name a path. In a workshop not even the host may, who may be on another machine."""
    return not room.address()


def shows(dataset: str, offensive: bool) -> bool:
    return (workshop := room.current()) is None or workshop.shows(dataset, offensive)


def allows(offensive: bool) -> bool:
    return (workshop := room.current()) is None or workshop.allows(offensive)


def known_models() -> dict[str, TransferModel]:
    every = models.every(lambda problem: text.notice(problem, "error") if is_host() else None)
    return {name: model for name, model in every.items() if allows(model.card.offensive)}


def spend(allowance: Allowance) -> None:
    if (who := person()) and not who.is_host:
        allowance.check(who.name)


def _typed_name() -> str:
    session = st.session_state
    return " ".join(session.get("by", session.get("author", st.query_params.get("by", ""))).split())


def given_name() -> str:
    """Return what `author` will return, for use before it has drawn its field."""
    if who := person():
        return who.name
    try:
        return tags.check_author(_typed_name())
    except StyleVisError:
        return ""  # `author` says why


def author() -> str:
    """Return who is tagging or rating.

    Outside a workshop the name is typed, and stands in the URL to survive a reload.
    """
    if who := person():
        return who.name
    # Kept under a second key, since a widget's state is dropped on a change of page.
    typed = st.session_state["by"] = st.session_state["author"] = _typed_name()
    st.text_input("Your name", key="by", width=260, placeholder="Answers are kept by name")
    with st.container(), text.explaining():
        if typed:
            tags.check_author(typed)
    name = given_name()
    if name != st.query_params.get("by", ""):
        st.query_params["by"] = name
    return name
