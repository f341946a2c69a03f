"""One thread owns each loaded base model, and serves every user's requests from it in shared passes."""

import logging
import queue
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from stylevis.errors import StyleVisError
from stylevis.language.identify import identify
from stylevis.models import Model
from stylevis.transfer.gpt2.requests import Request, Rewrite

if TYPE_CHECKING:
    from stylevis.transfer.gpt2.engine import Engine

MOST_LOADED = 2
_DEVICES = {"cpu": "the CPU", "cuda": "the GPU (CUDA)", "mps": "the GPU (Apple MPS)"}
log = logging.getLogger(__name__)


class Server:
    def __init__(self, base: str, device: str | None = None) -> None:
        self.base, self.device, self.fell_back = base, device, False
        self._queue: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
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
            else f"Running on {_DEVICES[self._engine.device]}."
        )

    def submit(self, request: Request) -> None:
        self._queue.put(request)

    def close(self, wait: bool = False) -> None:
        """Stop once the waiting requests are answered."""
        self._queue.put(None)
        if wait:
            self._thread.join()

    def _serve(self) -> None:
        taken: list[Request] = []
        admitted, closing = 0, False
        while taken or not closing:
            while not closing and (
                not taken or (not self._queue.empty() and self._has_room(len(taken) - admitted))
            ):
                request = self._queue.get()
                closing = request is None
                taken += [request] if request else []
            try:
                engine = self._loaded() if taken else None
                for request in taken[admitted:] if engine else ():
                    self._admit(request)
                if engine:
                    engine.step()
                taken = [request for request in taken if not request.done.is_set()]
                admitted = len(taken)
            except Exception as error:  # whatever it is, the people who wait must hear of it
                taken, admitted = self._recover(error, [r for r in taken if not r.done.is_set()]), 0

    def _has_room(self, waiting: int) -> bool:
        return waiting < (self._engine.room if self._engine else 1)

    def _loaded(self) -> "Engine":
        from stylevis.transfer.gpt2.engine import Engine
        from stylevis.transfer.gpt2.hardware import best_device

        if self._engine is None:
            self.device = self.device or best_device()
            self._engine = Engine(self.base, self.device)
        return self._engine

    def _admit(self, request: Request) -> None:
        try:
            self._loaded().admit(request)
        except StyleVisError as error:  # one damaged model must not fail the others' requests
            request.fail(error)

    def _recover(self, error: Exception, unanswered: list[Request]) -> list[Request]:
        """The requests to try again: all of them on the CPU if the GPU was full, and otherwise none."""
        from stylevis.transfer.gpt2.hardware import is_out_of_memory

        if self.device != "cpu" and is_out_of_memory(error):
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


def _server(model: Model) -> Server:
    """A fully fine-tuned model is its own base, and is loaded again when it is replaced."""
    key = (model.base, Path(model.base).stat().st_mtime_ns if model.card.settings.full else 0)
    _servers[key] = _servers.pop(key) if key in _servers else Server(model.base)
    if len(_servers) > MOST_LOADED:
        _servers.pop(next(iter(_servers))).close()
    return _servers[key]


def submit(model: Model, text: str, method: str = "greedy", alternatives: int = 1) -> tuple[Rewrite, Server]:
    """Start a transfer. The `Rewrite` fills as the model writes."""
    rewrite = Rewrite(model.folder, text, method, alternatives)
    with _lock:
        server = _server(model)
        for request in rewrite.requests:
            server.submit(request)
    return rewrite, server


def shut_down() -> None:
    with _lock:
        while _servers:
            _servers.popitem()[1].close(wait=True)


def warnings(model: Model, rewrite: Rewrite) -> list[str]:
    """All that the user should be told of a finished transfer."""
    language, expected = identify([rewrite.text], enough_letters=20), model.card.language
    if language == expected:
        return rewrite.warnings()
    foreign = (
        f"This text looks like {language!r}, and {model.card.name} knows only {expected!r}. Expect nonsense."
    )
    return [foreign, *rewrite.warnings()]
