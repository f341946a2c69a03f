"""The one error that users are meant to see, and the wording that messages share."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class StyleVisError(Exception):
    """A problem that the user can put right. Its message names the cause and the remedy.

    A remedy that names a command or an option stands apart from the cause, and `on_page` words it for a browser.
    """

    def __init__(self, cause: str, remedy: str = "", on_page: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy
        self.for_page = f"{cause} {on_page}".strip()


class UnclearColumns(StyleVisError):
    """The user must say which of `columns` is which."""

    def __init__(self, cause: str, remedy: str, on_page: str, columns: Iterable[str]) -> None:
        super().__init__(cause, remedy, on_page)
        self.columns = tuple(columns)


class UnequalLengths(StyleVisError):
    """Line-aligned files differ in length, and realigning them may help."""


@contextmanager
def without_options(remedy: str) -> Iterator[None]:
    """Where the options that an error's remedy would name are not on offer, give this remedy in its place."""
    try:
        yield
    except StyleVisError as error:
        if not error.remedy:
            raise
        raise StyleVisError(f"{error.cause} {remedy}") from error


def explained(error: StyleVisError | OSError, on_page: bool = False) -> str:
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and the free space."
    return error.for_page if on_page else str(error)


def listed(names: Iterable[object], most: int = 20) -> str:
    """Names for a message, cut short where there are very many."""
    shown = [printable(name) for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: object) -> str:
    """Control characters are spelt out, so that a user's text cannot steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))


def printable_json(document: object) -> str:
    """`json` itself escapes only the control characters below the space."""
    text = json.dumps(document, ensure_ascii=False, indent=2, allow_nan=False)
    return re.sub(r"[\x7f-\x9f]", lambda match: f"\\u{ord(match[0]):04x}", text)
