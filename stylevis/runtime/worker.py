"""Each loaded model has a lane: a thread and a queue of its own. The lanes share a budget of memory."""

import atexit
import gc
import math
import os
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from stylevis.errors import StyleVisError
from stylevis.runtime.tickets import FairQueue

T = TypeVar("T")
VARIABLE = "STYLEVIS_MODEL_MEMORY"
GIGABYTES = 4


class Lane(ABC, Generic[T]):
    def __init__(self, name: str, size: int = 0) -> None:
        """`size` is the bytes of weights that it holds once it has loaded."""
        self.size = size
        self.queue: FairQueue[T] = FairQueue()
        self.thread = threading.Thread(target=self._run, name=f"serving {name}", daemon=True)
        self._replaces: Sequence[threading.Thread] = ()

    @abstractmethod
    def serve(self) -> None:
        """Answer the queue until it is closed and empty, and then let go of the model."""

    def start(self, replaces: Sequence[threading.Thread] = ()) -> None:
        """Start to serve, once those threads have ended and their memory is free."""
        self._replaces = replaces
        self.thread.start()

    def _run(self) -> None:
        for thread in self._replaces:
            thread.join()
        self.serve()
        gc.collect()  # a model's modules refer to each other
        if torch := sys.modules.get("torch"):
            torch.cuda.empty_cache()


def budget() -> float:
    """Return how many bytes of weights may be loaded at once."""
    given = os.environ.get(VARIABLE, "").strip()
    try:
        gigabytes = float(given or GIGABYTES)
    except ValueError:
        gigabytes = math.nan
    if not gigabytes > 0:
        raise StyleVisError(f"{VARIABLE} cannot be {given!r}. Set it to a number of gigabytes, such as 4.")
    return gigabytes * 1e9


L = TypeVar("L", bound=Lane[Any])
_lanes: dict[Hashable, Any] = {}  # the least recently used first
_closing: list[Lane[Any]] = []  # dropped, but perhaps still answering what waited
_lock = threading.Lock()


@contextmanager
def lane(key: Hashable, make: Callable[[], L]) -> Iterator[L]:
    """Yield that key's lane, after making it if need be. It stays open throughout the block."""
    with _lock:
        if key in _lanes:
            _lanes[key] = _lanes.pop(key)
        else:
            new = make()
            new.start(_make_room(new.size))
            _lanes[key] = new
        yield _lanes[key]


def _make_room(size: int) -> list[threading.Thread]:
    """Close the least recently used lanes until that many bytes fit, and return the threads to wait for."""
    if not size:
        return []
    limit = budget()
    for key in [key for key, each in _lanes.items() if each.size]:
        if size + sum(each.size for each in _lanes.values()) > limit:
            _closing.append(_lanes.pop(key))
            _closing[-1].queue.close()
    _closing[:] = [each for each in _closing if each.thread.is_alive()]
    return [each.thread for each in _closing]


@atexit.register
def shut_down() -> None:
    """Stop the lanes, since Python aborts if it exits while a thread is inside torch."""
    with _lock:
        every = [*_closing, *_lanes.values()]
        _lanes.clear()
        for each in every:
            each.queue.clear()
            each.queue.close()
        for each in every:
            each.thread.join()
