"""A way of running PGST, and a sentence on its way through it."""

from dataclasses import dataclass

from stylevis.models.pgst.vocabulary import CONTENT
from stylevis.models.requests import Slot

STRENGTH = 0.6


@dataclass(frozen=True)
class Approach:
    mode: str = "careful"
    strength: float = STRENGTH  # for careful mode
    tags: tuple[str, ...] = CONTENT
    word_classifier: str = "character"  # or "word", for paper mode


@dataclass(eq=False)
class TaggedSentence:
    text: str
    target: int
    slots: list[Slot]
