"""Work that another thread or process is doing, and how far it has come."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from stylevis.errors import StyleVisError

T = TypeVar("T")


@dataclass(frozen=True)
class TicketState(Generic[T]):
    done: bool = False
    result: T | None = None  # before it is done, what there is so far
    place: int = 0  # in the queue
    status: str = ""
    stand_in: str = ""  # a rougher answer, to show while it waits
    error: str = ""

    def checked(self) -> T:
        if self.result is None:
            raise StyleVisError(self.error)
        return self.result


def failure(error: Exception) -> TicketState[Any]:
    if isinstance(error, StyleVisError):
        return TicketState(done=True, error=str(error))
    logging.getLogger(__name__).error("A transfer failed.", exc_info=error)
    return TicketState(done=True, error=f"The model failed ({type(error).__name__}). Try again.")


class Ticket(Generic[T]):
    def __init__(self, meanwhile: Callable[[], TicketState[T]] = TicketState) -> None:
        """`meanwhile` says how it stands until the first update."""
        self._meanwhile = meanwhile
        self._answer: TicketState[T] | None = None
        self._done = threading.Event()

    def update(self, answer: TicketState[T]) -> None:
        self._answer = answer
        if answer.done:
            self._done.set()

    def answer(self, wait: float | None = 0) -> TicketState[T]:
        """Return its state after waiting up to that many seconds; with None, once it is done."""
        self._done.wait(wait)
        return self._answer or self._meanwhile()
