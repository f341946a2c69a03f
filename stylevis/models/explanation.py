"""How a model may explain a rewrite: a reason for each change, or each word that it looked at with its candidates."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Reason:
    """For one change."""

    source: str
    target: str
    why: str


@dataclass(eq=False)
class Candidate:
    word: str  # in the original's form, where it has one
    similarity: float | None
    side: int | None
    dropped: str = ""
    # How much likelier than the original it is here, in nats, if the masked model knows it.
    fit: float | None = None
    closeness: float = 0  # in meaning, out of context, from 0 to 1
    is_listed: bool = False  # among the close synonyms

    def to_dict(self, styles: tuple[str, str]) -> dict[str, Any]:
        label = None if self.side is None else styles[self.side]
        return {
            "word": self.word,
            "similarity": self.similarity,
            "label": label,
            "fit": self.fit,
            "dropped": self.dropped or None,
        }


@dataclass(frozen=True)
class NearWord:
    """A word near another, placed on the plane of their first two principal components."""

    word: str
    similarity: float
    side: int | None
    x: float
    y: float


@dataclass(eq=False)
class Slot:
    """An adjective, adverb, verb or noun of the text."""

    start: int
    end: int
    word: str  # normalised
    upos: str
    xpos: str = ""
    protected: str = ""  # why it may not change
    candidates: list[Candidate] = field(default_factory=list)
    chosen: str | None = None
    picked: bool = False  # by the user
    log_probability: float = 0  # of the word in its place, by the masked model
    neighbours: list[NearWord] = field(default_factory=list)

    @property
    def usable(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if not candidate.dropped]

    def to_dict(self, text: str, styles: tuple[str, str]) -> dict[str, Any]:
        return {
            "word": text[self.start : self.end],
            "start": self.start,
            "upos": self.upos,
            "protected": self.protected or None,
            "chosen": self.chosen,
            "candidates": [candidate.to_dict(styles) for candidate in self.candidates],
        }
