"""The process that holds the dashboard's models: work comes on standard input, and answers go to standard output.

In the dashboard's own process, each of a model's thousands of small operations would wait for the interpreter
lock behind whatever pages were being drawn.
"""

import ctypes
import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from stylevis.runtime.tickets import Ticket, TicketState, failure

REPORT_SECONDS = 0.06
TRIM_SECONDS = 3
_arrivals: queue.SimpleQueue[tuple[int, Ticket[Any]]] = queue.SimpleQueue()


def _take_work() -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            number, start = pickle.load(sys.stdin.buffer)
            try:
                ticket = start()
            except Exception as error:
                ticket = Ticket()
                ticket.update(failure(error))
            _arrivals.put((number, ticket))
    os._exit(0)  # the dashboard has gone


def _return_freed_memory() -> None:
    """glibc keeps what loading a model or a large batch has freed, until it is asked."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the dashboard's to handle
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # or what a library prints would be taken for an answer
    threading.Thread(target=_take_work, daemon=True).start()
    open_tickets: dict[int, Ticket[Any]] = {}
    told: dict[int, TicketState[Any]] = {}
    trimmed = time.monotonic()
    while True:
        with suppress(queue.Empty):
            open_tickets.update([_arrivals.get(timeout=REPORT_SECONDS if open_tickets else None)])
        for number, ticket in list(open_tickets.items()):
            answer = ticket.answer()
            if answer != told.get(number):
                told[number] = answer
                pickle.dump((number, answer), answers)
            if answer.done:
                del open_tickets[number], told[number]
        answers.flush()
        if not open_tickets or time.monotonic() - trimmed > TRIM_SECONDS:
            _return_freed_memory()
            trimmed = time.monotonic()


if __name__ == "__main__":
    main()
