"""The process that holds the dashboard's models: orders come on standard input, and answers go to standard output.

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
from typing import BinaryIO

from stylevis.models import local
from stylevis.runtime.tickets import Answer, Ticket, failure

REPORT_SECONDS, TRIM_SECONDS = 0.06, 3


def _read(orders: BinaryIO, arrivals: "queue.SimpleQueue[tuple[int, Ticket | Answer]]") -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            number, order, owner = pickle.load(orders)
            try:
                arrivals.put((number, local.submit(order, owner)))
            except Exception as error:
                arrivals.put((number, failure(error)))
    os._exit(0)  # the dashboard has gone


def _return_freed_memory() -> None:
    """glibc keeps what loading a model or a large batch has freed, until it is asked."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the dashboard's to handle
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(
        sys.stderr.fileno(), sys.stdout.fileno()
    )  # so that what a library prints is not taken for an answer
    arrivals: queue.SimpleQueue[tuple[int, Ticket | Answer]] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(sys.stdin.buffer, arrivals), daemon=True).start()
    open_tickets: dict[int, Ticket | Answer] = {}
    told: dict[int, Answer] = {}
    trimmed = time.monotonic()
    while True:
        with suppress(queue.Empty):
            open_tickets.update([arrivals.get(timeout=REPORT_SECONDS if open_tickets else None)])
        for number, ticket in list(open_tickets.items()):
            answer = ticket if isinstance(ticket, Answer) else ticket.answer()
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
