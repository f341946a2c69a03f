"""Isolating right-to-left words in an English sentence, where they would reverse an arrow or split "90%"."""

import regex

_LETTER = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_RUN = regex.compile(rf"{_LETTER}(?:[\p{{M}}\u200c\u060c .!?-]*{_LETTER})*\p{{M}}*")


def isolated(text: str, opening: str = "\u2067", closing: str = "\u2069") -> str:
    return text if text.isascii() else _RUN.sub(rf"{opening}\g<0>{closing}", text)


def left_to_right(text: str) -> str:
    """Force plain text to run left to right where its first letter would decide, as in a table's cell."""
    return text if not _RUN.search(text) else f"\N{LEFT-TO-RIGHT MARK}{isolated(text)}"
