"""Work for the worker process, which starts when it is first needed, and again if it dies."""

import itertools
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from stylevis.runtime.tickets import Ticket, TicketState

T = TypeVar("T")
_STOPPED = "The model's process stopped, perhaps for lack of memory. Try again."


class _Worker:
    def __init__(self, environment: dict[str, str]) -> None:
        command = [sys.executable, "-P", "-m", "stylevis.runtime.worker"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.tickets: dict[int, Ticket[Any]] = {}
        self.alive = True
        threading.Thread(target=self._listen, name="answers", daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, answer = pickle.load(self.process.stdout)
                self.tickets[number].update(answer)
                if answer.done:
                    del self.tickets[number]
        self.process.kill()
        self.process.wait()
        with _lock:
            self.alive = False
            for ticket in self.tickets.values():
                ticket.update(TicketState(done=True, error=_STOPPED))


_lock = threading.Lock()
_numbers = itertools.count()
_worker: _Worker | None = None
settings: dict[str, str] = {}  # more variables for the worker's environment


def submit(start: Callable[[], Ticket[T]]) -> Ticket[T]:
    """`start` is pickled, and called in the worker. The ticket here follows the one that it returns there."""
    global _worker
    with _lock:
        if not (_worker and _worker.alive):
            _worker = _Worker(os.environ | settings)
        number = next(_numbers)
        ticket: Ticket[T] = Ticket(lambda: TicketState(status="The model is loading."))
        _worker.tickets[number] = ticket
        assert _worker.process.stdin
        with suppress(OSError):  # it has just died, and the ticket will say so
            pickle.dump((number, start), _worker.process.stdin)
            _worker.process.stdin.flush()
    return ticket
