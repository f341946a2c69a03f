"""People's names, under which tags and ratings are kept."""

import unicodedata
from collections.abc import Iterable


def folded(name: str) -> str:
    """Return what names are compared by, so that letter case and the way an accent was typed make no second person."""
    return unicodedata.normalize("NFKC", name).casefold()


def first_spelling(name: str, known: Iterable[str]) -> str:
    """Return the first of `known` that is this person, or else the name as it is."""
    return next((each for each in known if folded(each) == folded(name)), name)
