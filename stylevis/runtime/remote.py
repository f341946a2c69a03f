"""The worker process that runs the dashboard's models. It starts on first use, and again if it dies.

Requests are pickled to its standard input, and answers come back on its standard output. In the dashboard's process,
each of a model's many small operations would wait for the interpreter lock behind the pages being drawn.
"""

import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from stylevis.runtime.hardware import return_freed_memory
from stylevis.runtime.tickets import Ticket, TicketState, failure

T = TypeVar("T")
_STOPPED = "The model's process stopped, perhaps for lack of memory. Try again."


class _Worker:
    def __init__(self, environment: dict[str, str]) -> None:
        command = [sys.executable, "-P", "-m", "stylevis.runtime.remote"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.tickets: dict[int, Ticket[Any]] = {}
        self.alive = True
        threading.Thread(target=self._listen, name="answers", daemon=True).start()

    def send(self, number: int, start: Callable[[], Ticket[Any]] | None) -> None:
        """Start the request of that number, or with None cancel it."""
        assert self.process.stdin
        with suppress(OSError):  # it has just died, and the ticket will say so
            pickle.dump((number, start), self.process.stdin)
            self.process.stdin.flush()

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
    """Pickle `start` and call it in the worker. Return a ticket that mirrors the one that it returns there."""
    global _worker
    with _lock:
        if not (_worker and _worker.alive):
            _worker = _Worker(os.environ | settings)
        number = next(_numbers)
        ticket: Ticket[T] = Ticket(
            lambda: TicketState(status="The model is loading."), partial(_cancel, _worker, number)
        )
        _worker.tickets[number] = ticket
        _worker.send(number, start)
    return ticket


def _cancel(worker: _Worker, number: int) -> None:
    with _lock:
        worker.send(number, None)


REPORT_SECONDS = 0.06
_arrivals: queue.SimpleQueue[tuple[int, Ticket[Any] | None]] = queue.SimpleQueue()


def _take_work() -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            number, start = pickle.load(sys.stdin.buffer)
            try:
                ticket = start() if start else None
            except Exception as error:
                ticket = Ticket()
                ticket.update(failure(error))
            _arrivals.put((number, ticket))
    os._exit(0)  # the dashboard has gone


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the dashboard's to handle
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # or what a library prints would be taken for an answer
    threading.Thread(target=_take_work, daemon=True).start()
    open_tickets: dict[int, Ticket[Any]] = {}
    reported: dict[int, TicketState[Any]] = {}
    while True:
        with suppress(queue.Empty):
            number, arrived = _arrivals.get(timeout=REPORT_SECONDS if open_tickets else None)
            if arrived:
                open_tickets[number] = arrived
            elif number in open_tickets:
                open_tickets[number].cancel()
        for number, ticket in list(open_tickets.items()):
            answer = ticket.answer()
            if answer != reported.get(number):
                reported[number] = answer
                pickle.dump((number, answer), answers)
            if answer.done:
                del open_tickets[number], reported[number]
        answers.flush()
        return_freed_memory(is_busy=bool(open_tickets))


if __name__ == "__main__":
    main()
