"""Orders answered by the worker process, which starts at the first of them and again if it dies."""

import itertools
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

from stylevis.runtime.tickets import Answer, Order

_STOPPED = Answer(done=True, error="The model's process stopped, perhaps for lack of memory. Try again.")


class Ticket:
    def __init__(self) -> None:
        self._answer, self._changed = Answer(status="The model is loading."), threading.Condition()

    def update(self, answer: Answer) -> None:
        with self._changed:
            self._answer = answer
            self._changed.notify_all()

    def answer(self, wait: float | None = 0) -> Answer:
        with self._changed:
            self._changed.wait_for(lambda: self._answer.done, wait)
            return self._answer


class _Worker:
    def __init__(self, environment: dict[str, str]) -> None:
        command = [sys.executable, "-P", "-m", "stylevis.runtime.worker"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.tickets: dict[int, Ticket] = {}
        self.alive = True
        threading.Thread(target=self._listen, name="answers", daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, answer = pickle.load(self.process.stdout)
                (self.tickets.pop(number) if answer.done else self.tickets[number]).update(answer)
        self.process.kill()
        self.process.wait()
        with _lock:
            self.alive = False
            for ticket in self.tickets.values():
                ticket.update(_STOPPED)


_lock, _numbers = threading.Lock(), itertools.count()
_worker: _Worker | None = None
settings: dict[str, str] = {}  # more variables for the worker's environment


def submit(order: Order, owner: str = "") -> Ticket:
    global _worker
    with _lock:
        if not (_worker and _worker.alive):
            _worker = _Worker(os.environ | settings)
        number = next(_numbers)
        ticket = _worker.tickets[number] = Ticket()
        assert _worker.process.stdin
        with suppress(OSError):  # it has just died, and the ticket will say so
            pickle.dump((number, order, owner), _worker.process.stdin)
            _worker.process.stdin.flush()
    return ticket
