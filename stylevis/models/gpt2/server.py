"""One thread owns each loaded base model, and serves every user's requests from it in shared passes."""

import logging
import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from stylevis.errors import StyleVisError
from stylevis.models import Gpt2Model
from stylevis.models.gpt2.requests import Request, Rewrite
from stylevis.runtime.fair_queue import FairQueue
from stylevis.runtime.tickets import Answer, Order, failure, foreign

if TYPE_CHECKING:
    from stylevis.models.gpt2.engine import Engine

ROUNDED = "STYLEVIS_ROUNDED"  # set for a workshop's worker, where speed counts for more than a near tie
MOST_LOADED = 2
MOST_ACTIVE = 16  # a larger batch is little faster, and makes a newcomer wait for a place
_DEVICES = {"cpu": "the CPU", "cuda": "the GPU (CUDA)", "mps": "the GPU (Apple MPS)"}
log = logging.getLogger(__name__)


class Server:
    def __init__(self, base: str, device: str | None = None) -> None:
        self.base, self.device, self.fell_back = base, device, False
        self.queue: FairQueue[Request] = FairQueue()
        self._engine: Engine | None = None
        self._thread = threading.Thread(target=self._serve, name=f"serving {base}", daemon=True)
        self._thread.start()

    @property
    def description(self) -> str:
        if self._engine is None:
            return "The model is loading."
        return (
            "The GPU ran out of memory, so this runs on the CPU."
            if self.fell_back
            else f"Running on {_DEVICES[self._engine.device]}{', in half precision' * self._engine.rounded}."
        )

    def close(self, wait: bool = False) -> None:
        """Stop once the waiting requests are answered."""
        self.queue.close()
        if wait:
            self._thread.join()

    def _serve(self) -> None:
        taken: list[Request] = []
        while taken := taken or list(filter(None, [self.queue.get()])):
            try:
                engine = self._loaded()
                active = {decoding.request for decoding in engine.active}
                for request in (request for request in taken if request not in active):
                    self._admit(request)
                while len(engine.active) < MOST_ACTIVE and (more := self.queue.get(wait=False)):
                    taken.append(more)
                    self._admit(more)
                    if more.done.is_set():  # it took the plain path, and the others have waited for it
                        break
                engine.step()
                taken = [request for request in taken if not request.done.is_set()]
            except Exception as error:  # whatever it is, the people who wait must hear of it
                taken = self._recover(error, [request for request in taken if not request.done.is_set()])

    def _loaded(self) -> "Engine":
        from stylevis.models.gpt2.engine import Engine
        from stylevis.runtime.hardware import best_device

        if self._engine is None:
            self.device = self.device or best_device()
            self._engine = Engine(self.base, self.device, rounded=bool(os.environ.get(ROUNDED)))
        return self._engine

    def _admit(self, request: Request) -> None:
        try:
            self._loaded().admit(request)
        except StyleVisError as error:  # one damaged model must not fail the others' requests
            request.fail(error)

    def _recover(self, error: Exception, unanswered: list[Request]) -> list[Request]:
        """The requests to try again: all of them on the CPU if the GPU was full, and otherwise none."""
        from stylevis.runtime.hardware import is_out_of_memory

        if self.device not in (None, "cpu") and is_out_of_memory(error):
            log.warning("The GPU ran out of memory. Carrying on with the CPU.")
            self._engine, self.device, self.fell_back = None, "cpu", True
            return unanswered
        if self._engine:
            self._engine.active.clear()
        for request in unanswered:
            request.fail(error)
        return []


_servers: dict[tuple[str, int], Server] = {}
_lock = threading.Lock()


def _server(model: Gpt2Model) -> Server:
    """A fully fine-tuned model is its own base, and is loaded again when it is replaced."""
    key = (model.base, Path(model.base).stat().st_mtime_ns if model.card.settings.full else 0)
    _servers[key] = _servers.pop(key) if key in _servers else Server(model.base)
    if len(_servers) > MOST_LOADED:
        _servers.pop(next(iter(_servers))).close()
    return _servers[key]


@dataclass(frozen=True)
class Ticket:
    order: Order
    rewrite: Rewrite
    server: Server

    def answer(self, wait: float | None = 0) -> Answer:
        rewrite, status = self.rewrite, self.server.description
        try:
            if rewrite.wait(wait):
                warnings = (*foreign(self.order), *rewrite.warnings())
                return Answer(True, tuple(rewrite.outputs()), warnings, status=self.server.description)
        except Exception as error:
            return failure(error)
        unanswered = next((request for request in rewrite.requests if not request.done.is_set()), None)
        return Answer(
            outputs=(rewrite.output(),),
            place=self.server.queue.place(unanswered) if unanswered else 0,
            status=status,
        )


def submit(order: Order, owner: str = "") -> Ticket:
    assert isinstance(order.model, Gpt2Model)
    rewrite = Rewrite(order.model.folder, order.text, order.method, order.alternatives)
    with _lock:
        server = _server(order.model)
        for request in rewrite.requests:
            server.queue.put(request, owner)
    return Ticket(order, rewrite, server)


def shut_down() -> None:
    with _lock:
        while _servers:
            _servers.popitem()[1].close(wait=True)
