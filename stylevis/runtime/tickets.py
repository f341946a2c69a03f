"""Tickets for work in another thread or process, and the queue in which that work waits."""

import logging
import threading
from collections import deque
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
    preview: str = ""  # a rougher answer, to show while it waits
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


CANCELLED = "The request was dropped, since nobody was waiting for it. Try again."


class Ticket(Generic[T]):
    def __init__(
        self,
        meanwhile: Callable[[], TicketState[T]] = TicketState,
        withdraw: Callable[[], object] = lambda: None,
    ) -> None:
        """`meanwhile` gives the state until the first update. `withdraw` stops the work if it is cancelled."""
        self._meanwhile = meanwhile
        self._withdraw = withdraw
        self._answer: TicketState[T] | None = None
        self._done = threading.Event()
        self._updating = threading.Lock()
        self._was_asked = False

    def update(self, answer: TicketState[T]) -> None:
        """Record a new state, unless it is done already."""
        with self._updating:
            if not self._done.is_set():
                self._answer = answer
            if answer.done:
                self._done.set()

    def answer(self, wait: float | None = 0) -> TicketState[T]:
        """Return its state after waiting up to that many seconds; with None, once it is done."""
        self._was_asked = True
        self._done.wait(wait)
        return self._answer or self._meanwhile()

    def cancel(self) -> None:
        """Give up its place. A ticket that is done keeps its answer."""
        if not self._done.is_set():
            self.update(TicketState(done=True, error=CANCELLED))
            self._withdraw()

    def cancel_when_abandoned(self, seconds: float) -> None:
        """Cancel it once nobody has asked for its state in that long, as when a browser's tab is closed."""

        def watch() -> None:
            while not self._done.wait(seconds):
                if not self._was_asked:
                    self.cancel()
                self._was_asked = False

        threading.Thread(target=watch, name="watching a ticket", daemon=True).start()


class FairQueue(Generic[T]):
    """A queue that takes from each owner in turn, so that one long text delays nobody else."""

    def __init__(self) -> None:
        self._lines: dict[str, deque[T]] = {}  # in the order of their next turns
        self._changed = threading.Condition()
        self._closed = False

    def put(self, item: T, owner: str = "") -> None:
        with self._changed:
            self._lines.setdefault(owner, deque()).append(item)
            self._changed.notify()

    def get(self, wait: bool = True) -> T | None:
        """Return the next item; None if there is none, and the queue is closed or the caller will not wait."""
        with self._changed:
            self._changed.wait_for(lambda: self._lines or self._closed or not wait)
            if not self._lines:
                return None
            owner = next(iter(self._lines))
            line = self._lines.pop(owner)
            item = line.popleft()
            if line:
                self._lines[owner] = line
            return item

    def remove(self, item: T, owner: str = "") -> None:
        """Take the item out, if it is still waiting."""
        with self._changed:
            if item in (line := self._lines.get(owner, deque())):
                line.remove(item)
                if not line:
                    del self._lines[owner]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def clear(self) -> None:
        with self._changed:
            self._lines.clear()

    def place(self, item: T) -> int:
        """Return 1 for the next to be taken, and 0 for an item that is not waiting."""
        with self._changed:
            lines = list(self._lines.values())
            for turn, waiting in enumerate(lines):
                if item in waiting:
                    depth = waiting.index(item)
                    return sum(min(len(line), depth + (at <= turn)) for at, line in enumerate(lines))
            return 0
