"""The one error that users are meant to see."""

from collections.abc import Iterable


class StyleVisError(Exception):
    """A problem that the user can put right. Its message names the cause and the remedy."""


class UnclearColumns(StyleVisError):
    """The user must say which of `columns` is which."""

    def __init__(self, message: str, columns: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


def listed(names: Iterable[object], most: int = 20) -> str:
    """Names for a message, cut short where there are very many."""
    shown = [str(name) for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
