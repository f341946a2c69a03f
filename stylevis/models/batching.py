"""How a model is served, unless it has a way of its own.

One thread owns all such models. Waiting requests to one model with the same settings go through together.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Protocol

from stylevis.models.requests import Request, Rewrite
from stylevis.options import Settings
from stylevis.runtime.fair_queue import FairQueue
from stylevis.runtime.tickets import Ticket, TicketState, failure

MOST_TOGETHER = 64


class Rewriter(Protocol):
    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]: ...

    def language_warnings(self, text: str) -> list[str]: ...


@dataclass(eq=False)
class _Waiting:
    model: Rewriter
    request: Request
    settings: Settings
    ticket: Ticket[Rewrite] = field(init=False)

    def __post_init__(self) -> None:
        self.ticket = Ticket(lambda: TicketState(place=_queue.place(self), status="The model is at work."))


_queue: FairQueue[_Waiting] = FairQueue()
_starting = threading.Lock()


def submit(model: Rewriter, request: Request, settings: Settings, owner: str) -> Ticket[Rewrite]:
    if _starting.acquire(blocking=False):  # once, and never released
        threading.Thread(target=_serve, name="serving in batches", daemon=True).start()
    waiting = _Waiting(model, request, settings)
    _queue.put(waiting, owner)
    return waiting.ticket


def _serve() -> None:
    while first := _queue.get():
        taken = [first]
        while len(taken) < MOST_TOGETHER and (more := _queue.get(wait=False)):
            taken.append(more)
        for _, batch in groupby(taken, lambda waiting: (waiting.model, waiting.settings)):
            _answer(list(batch))


def _answer(batch: list[_Waiting]) -> None:
    """Whatever goes wrong, the person whose text caused it hears of it, and nobody else."""
    model = batch[0].model
    try:
        rewrites = model.rewrite([waiting.request for waiting in batch], batch[0].settings)
        for waiting, rewrite in zip(batch, rewrites, strict=True):
            warnings = [*model.language_warnings(rewrite.text), *rewrite.warnings]
            waiting.ticket.update(TicketState(done=True, result=replace(rewrite, warnings=warnings)))
    except Exception as error:
        if len(batch) == 1:
            batch[0].ticket.update(failure(error))
        else:
            for waiting in batch:
                _answer([waiting])
