"""How long work tells whoever is watching how far it has come."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: float = 0, total: float = 0) -> None:
        """Report `done` out of `total`. A total of 0 means that it is not known."""


def silent(stage: str, done: float = 0, total: float = 0) -> None:
    """The progress report for when nobody watches."""
