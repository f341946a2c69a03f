"""A user's text in Markdown."""

import re
from collections.abc import Iterable

from stylevis.errors import printable


def escape(text: str) -> str:
    """Return text that Markdown, with tables, maths and emoji, shows as typed."""
    line = printable(" ".join(text.split()))
    return re.sub(r"[\\`*_{}\[\]<>&|~$#!]|:(?=\w+:)|^[-+]|(?<=^\d)\.(?= )", r"\\\g<0>", line)


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
