"""A queue that takes from each person in turn, so that one long text holds nobody else up."""

import threading
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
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
            for turn, own in enumerate(lines):
                if item in own:
                    depth = own.index(item)
                    return sum(min(len(line), depth + (at <= turn)) for at, line in enumerate(lines))
            return 0
