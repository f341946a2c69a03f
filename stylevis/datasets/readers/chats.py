"""Chats: lists of turns, each with a speaker's role and what was said."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stylevis.datasets.readers.table import as_text

OTHER_TURNS = "other turns"  # the field that counts the turns beside the first exchange
_FIELDS = {
    "system": "system",
    "developer": "system",
    "user": "prompt",
    "human": "prompt",
    "prompter": "prompt",
    "assistant": "response",
    "gpt": "response",
    "chatgpt": "response",
    "model": "response",
    "bot": "response",
    "ai": "response",
}
_SPEAKER = ("role", "from", "speaker", "author")
_CONTENT = ("content", "value", "text", "message", "parts")


def fields(value: Any) -> dict[str, str] | None:
    """Return a chat's `system`, `prompt` and `response`, wherever they stand in it, or None if it is no chat."""
    if not (_is_list(value) and len(value) and all(isinstance(turn, Mapping) for turn in value)):
        return None
    turns = [(_FIELDS.get(str(_first(turn, _SPEAKER)).casefold()), _first(turn, _CONTENT)) for turn in value]
    if not any(field and content is not None for field, content in turns):
        return None
    found: dict[str, str] = {}
    for field, content in turns:
        is_greeting = (
            field == "response" and "prompt" not in found and any(each == "prompt" for each, _ in turns)
        )
        if field and not is_greeting:
            found.setdefault(field, _text(content))
    if others := len(turns) - len(found):
        found[OTHER_TURNS] = str(others)
    return found


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _first(turn: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    return next((turn[key] for key in keys if turn.get(key) is not None), None)


def _text(content: Any) -> str:
    """Return a turn's text, which may come as a list of parts."""
    if _is_list(content):
        return "\n".join(filter(None, map(_text, content)))
    return as_text(content.get("text") if isinstance(content, Mapping) else content)
