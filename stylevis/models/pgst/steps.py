"""What a transfer is asked for, and its record: each word, its candidates, and why each was dropped."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from stylevis.errors import StyleVisError, listed
from stylevis.models.explanation import Slot
from stylevis.models.pgst.vocabulary import CONTENT

MODES = ("careful", "paper")
STRENGTH = 0.6


@dataclass(frozen=True)
class Options:
    mode: str = MODES[0]
    strength: float = STRENGTH  # for careful mode
    tags: tuple[str, ...] = CONTENT
    word_classifier: str = "character"  # or "word", for paper mode

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise StyleVisError(f"There is no mode {self.mode!r}. Choose from: {listed(MODES)}.")
        if not 0 <= self.strength <= 1:
            raise StyleVisError(f"A strength of {self.strength} is out of range. Give one from 0 to 1.")

    def __str__(self) -> str:
        return f"careful {self.strength:g}" if self.mode == "careful" else "paper"


@dataclass(frozen=True)
class Ask:
    text: str
    target: int | None = None  # by default, the label that the classifier does not give the text
    picks: Mapping[int, str] = field(default_factory=dict)  # the user's word for the one that starts there


@dataclass(eq=False)
class Sentence:
    text: str
    target: int
    slots: list[Slot]


@dataclass(frozen=True, eq=False)
class Transfer:
    text: str
    output: str
    target: int
    before: float  # the classifier's probability of the target label
    after: float
    slots: list[Slot]
    notes: list[str]

    def document(self, styles: tuple[str, str]) -> dict[str, Any]:
        words = [
            {"word": self.text[slot.start : slot.end], "start": slot.start, "upos": slot.upos}
            | {"protected": slot.protected or None, "chosen": slot.chosen}
            | {"candidates": [each.document(styles) for each in slot.candidates]}
            for slot in self.slots
        ]
        return {"to": styles[self.target], "before": self.before, "after": self.after, "words": words}
