"""What is asked of any model, and how far its answer has come."""

import logging
from dataclasses import dataclass, field
from typing import Protocol

from stylevis.errors import StyleVisError
from stylevis.language.identify import identify
from stylevis.models import Model
from stylevis.models.pgst.steps import Options, Transfer


@dataclass(frozen=True)
class Order:
    model: Model
    text: str
    method: str = "greedy"  # this and the next are for GPT-2
    alternatives: int = 1
    options: Options = field(default_factory=Options)  # this and the rest are for PGST
    target: int | None = None
    picks: tuple[tuple[int, str], ...] = ()
    neighbours: bool = False  # whether to place each word's neighbours on a plane


@dataclass(frozen=True)
class Answer:
    done: bool = False
    outputs: tuple[str, ...] = ("",)  # before it is done, the text so far
    warnings: tuple[str, ...] = ()
    place: int = 0  # in the queue
    status: str = ""
    error: str = ""
    transfer: Transfer | None = None

    def checked(self) -> "Answer":
        if self.error:
            raise StyleVisError(self.error)
        return self


class Ticket(Protocol):
    def answer(self, wait: float | None = 0) -> Answer:
        """As it stands after waiting up to that many seconds; with None, once it is done."""


def failure(error: Exception) -> Answer:
    if not isinstance(error, StyleVisError):
        logging.getLogger(__name__).error("A transfer failed.", exc_info=error)
    said = (
        str(error)
        if isinstance(error, StyleVisError)
        else f"The model failed ({type(error).__name__}). Try again."
    )
    return Answer(done=True, error=said)


def foreign(order: Order) -> list[str]:
    """A warning if the text is not in the model's language."""
    language, card = identify([order.text], enough_letters=20), order.model.card
    # A line of Persian verse is too short to tell from its neighbours in the same script.
    if language == card.language or {language, card.language} <= {"fa", "ar", "ur", "ps"}:
        return []
    return [
        f"This text looks like {language!r}, and {card.name} knows only {card.language!r}. Expect nonsense."
    ]
