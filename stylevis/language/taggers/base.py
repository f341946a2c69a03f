"""What every tagger gives, whichever library is behind it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple


class Parse(NamedTuple):
    """One text's tokens, as columns. Without a parser, `heads` and `relations` are empty."""

    words: list[str]
    upos: list[str]
    xpos: list[str]
    heads: list[int]  # the index of each token's head; a root is its own head
    relations: list[str]  # Universal Dependencies names


@dataclass(frozen=True)
class Tagger(ABC):
    """A light handle that can be sent to a worker. The model itself loads at the first `parse`."""

    language: str
    folder: Path  # where downloaded taggers live

    name: ClassVar[str]
    parses: ClassVar[bool] = True
    languages: ClassVar[tuple[str, ...] | None] = None  # None: any that has a model

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the folder as text, since a cluster's Linux worker cannot unpickle a `WindowsPath`."""
        return _unpickled, (type(self), self.language, str(self.folder))

    @abstractmethod
    def version(self) -> str | None:
        """Return what identifies the installed model in a signature, or None if there is no model."""

    @abstractmethod
    def install(self) -> None:
        """Get the model, or raise a `StyleVisError` that says how to."""

    @abstractmethod
    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """Return one parse for each text, in order."""

    @property
    def signature(self) -> str:
        return f"{self.name}-{self.version()}"


def _unpickled(kind: type[Tagger], language: str, folder: str) -> Tagger:
    return kind(language, Path(folder))
