"""One thread owns the PGST models. Waiting orders that differ only in their text go through together."""

import threading
from dataclasses import dataclass, field
from itertools import groupby

from stylevis.models import PgstModel
from stylevis.models.pgst.steps import Ask
from stylevis.models.pgst.training import engine
from stylevis.runtime.fair_queue import FairQueue
from stylevis.runtime.tickets import Answer, Order, failure, foreign

MOST_TOGETHER = 64
_queue: FairQueue["Ticket"] = FairQueue()
_starting = threading.Lock()


@dataclass(eq=False)
class Ticket:
    order: Order
    result: Answer | None = None
    finished: threading.Event = field(default_factory=threading.Event)

    def answer(self, wait: float | None = 0) -> Answer:
        self.finished.wait(wait)
        return self.result or Answer(place=_queue.place(self), status="The model is at work.")


def submit(order: Order, owner: str = "") -> Ticket:
    if _starting.acquire(blocking=False):  # once, and never released
        threading.Thread(target=_serve, name="serving PGST", daemon=True).start()
    _queue.put(ticket := Ticket(order), owner)
    return ticket


def _serve() -> None:
    while first := _queue.get():
        taken = [first]
        while len(taken) < MOST_TOGETHER and (more := _queue.get(wait=False)):
            taken.append(more)
        for _, group in groupby(taken, lambda ticket: (ticket.order.model, ticket.order.options)):
            tickets = list(group)
            for ticket, answer in zip(tickets, _attempt([ticket.order for ticket in tickets]), strict=True):
                ticket.result = answer
                ticket.finished.set()


def _attempt(orders: list[Order]) -> list[Answer]:
    """Whatever goes wrong, the person whose text caused it hears of it, and nobody else."""
    try:
        return _answers(orders)
    except Exception as error:
        return [failure(error)] if len(orders) == 1 else [_attempt([order])[0] for order in orders]


def _answers(orders: list[Order]) -> list[Answer]:
    model = orders[0].model
    assert isinstance(model, PgstModel)
    loaded = engine(model)
    transfers = loaded.transfer(
        [Ask(each.text, each.target, dict(each.picks)) for each in orders], orders[0].options
    )
    status = "" if loaded.tagger else "No tagger is installed, so each word has its commonest part of speech."
    for order, transfer in zip(orders, transfers, strict=True):
        for slot in transfer.slots if order.neighbours else ():
            slot.neighbours = loaded.model.neighbourhood(slot.word)
    return [
        Answer(True, (transfer.output,), (*foreign(order), *transfer.notes), status=status, transfer=transfer)
        for order, transfer in zip(orders, transfers, strict=True)
    ]
