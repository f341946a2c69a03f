"""The one error that users are meant to see, and the wording that messages share."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

# What a page calls the control for an option, where that is not just the option's name.
_CONTROLS = {
    "as": "Save as",
    "base": "Base model",
    "from": "Read from a folder",
    "group": "Author",
    "labelled": "Each file holds one label",
    "labels": "Labels to compare",
    "model": "Models",
    "multitask": "Pre-train together with",
    "outputs": "Files of outputs",
    "overwrite": "Replace",
    "realign": "Realign files of unequal length",
    "reference": "Further references",
    "resplit": "Draw new splits",
    "vectors": "A fastText file",
}
_FLAG_OR_COMMAND = re.compile(r"`[^`]*`|(?<![\w'\"-])--([a-z][a-z-]*)")


class StyleVisError(Exception):
    """A problem that the user can put right. Its message names the cause and then the remedy.

    It names an option by its flag, which a page prints as the option's control, and puts a command in backticks.
    """


class UnclearColumns(StyleVisError):
    """The user must say which of `columns` is which."""

    def __init__(self, message: str, columns: Iterable[str]) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


class UnequalLengths(StyleVisError):
    """Line-aligned files differ in length, and realigning them may help."""


class PartlyDone(StyleVisError):
    """Some of the work failed, and `result` has the rest."""

    def __init__(self, message: str, result: Any) -> None:
        super().__init__(message)
        self.result = result


def control(option: str) -> str:
    """Return the label of an option's control on a page."""
    return _CONTROLS.get(option, option.replace("-", " ").capitalize())


def for_page(message: object) -> str:
    """Word a message for a page: with controls for flags, and without a command that is only an alternative."""
    worded = re.sub(r", or run `[^`]*`[^.]*(?=\.)| \(`--[^`]*`\)", "", str(message))
    return _FLAG_OR_COMMAND.sub(lambda found: f"“{control(found[1])}”" if found[1] else found[0], worded)


@contextmanager
def without_options(remedy: str) -> Iterator[None]:
    """Where no options are on offer, give this remedy in place of an error's sentences that name one."""
    try:
        yield
    except StyleVisError as error:
        sentences = re.split(r"(?<=\.) ", str(error))
        cause = list(takewhile(lambda sentence: not _FLAG_OR_COMMAND.search(sentence), sentences))
        if cause in ([], sentences):
            raise
        raise StyleVisError(" ".join([*cause, remedy])) from error


def explained(error: StyleVisError | OSError) -> str:
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and the free space."
    return str(error)


def listed(names: Iterable[object], most: int = 20) -> str:
    """Return names for a message, cut short where there are very many."""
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
