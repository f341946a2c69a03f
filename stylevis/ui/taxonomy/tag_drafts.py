"""Edits to tags that are not saved yet. They wait in the session, and those on show stand in the URL too."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from stylevis.taxonomy import PROPERTIES, Answer
from stylevis.taxonomy.starting import Tags
from stylevis.taxonomy.tags.names import folded
from stylevis.ui.common import text, url

_PARAMETER = "unsaved"  # each is PROPERTY:PART:TEXT


@dataclass
class Draft:
    """For each property, only the part that was edited, so that a save undoes nothing done in another tab."""

    author: str
    dataset: str
    parts: dict[str, dict[str, Any]] = field(default_factory=dict)

    def edit(self, name: str, part: str, typed: str) -> None:
        self.parts.setdefault(name, {})[part] = (typed or None) if part == "value" else typed

    def edits(self, saved: Tags) -> Tags:
        """Return the answers that differ from those saved. Any other edit is forgotten."""
        edited = {name: replace(saved.get(name, Answer()), **parts) for name, parts in self.parts.items()}
        edited = {name: answer for name, answer in edited.items() if answer != saved.get(name, Answer())}
        self.parts = {name: self.parts[name] for name in edited}
        return edited

    def write_to_url(self) -> None:
        written = [
            f"{name}:{part}:{typed or ''}"
            for name, parts in self.parts.items()
            for part, typed in parts.items()
        ]
        url.write(_PARAMETER, written)

    def read_from_url(self) -> None:
        for written in st.query_params.get_all(_PARAMETER):
            name, part, typed, *_ = *written.split(":", 2), "", ""
            allowed = PROPERTIES[name].values if name in PROPERTIES and part == "value" else {}
            if name in PROPERTIES and part in ("value", "note") and (not allowed or typed in ("", *allowed)):
                self.edit(name, part, typed)
            else:
                text.notice(f"The link has an unsaved answer that cannot be read: {written}", "warning")


def every() -> dict[tuple[str, str], Draft]:
    drafts: dict[tuple[str, str], Draft] = st.session_state.setdefault("drafts", {})
    return drafts


def of(dataset: str, who: str) -> Draft:
    """A session's first draft starts from the URL, which a reload leaves as it was."""
    is_first = not every()
    draft = every().setdefault((folded(who), dataset), Draft(who, dataset))
    if is_first:
        draft.read_from_url()
    return draft
