"""One thread owns each loaded base model, and serves every user's sentences from it in shared passes."""

import atexit
import logging
import os
import threading
from typing import TYPE_CHECKING

from stylevis.errors import StyleVisError
from stylevis.models.gpt2.passages import Passage, Sentence
from stylevis.models.requests import Rewrite
from stylevis.runtime import hardware
from stylevis.runtime.tickets import FairQueue, Ticket, TicketState, failure

if TYPE_CHECKING:
    from stylevis.models.gpt2.engine import Engine

MAX_LOADED = 2
MAX_ACTIVE = 16  # a larger batch is little faster, and makes a newcomer wait for a place
_DEVICES = {"cpu": "the CPU", "cuda": "the GPU (CUDA)", "mps": "the GPU (Apple MPS)"}
log = logging.getLogger(__name__)


class Server:
    def __init__(self, base: str, device: str | None = None) -> None:
        self.base = base
        self.device = device
        self.fell_back = False
        self.queue: FairQueue[Sentence] = FairQueue()
        self._engine: Engine | None = None
        self._thread = threading.Thread(target=self._serve, name=f"serving {base}", daemon=True)
        self._thread.start()

    @property
    def description(self) -> str:
        if self._engine is None:
            return "The model is loading."
        if self.fell_back:
            return "The GPU ran out of memory, so this runs on the CPU."
        precision = ", in half precision" if self._engine.rounded else ""
        return f"Running on {_DEVICES[self._engine.device]}{precision}."

    def close(self, wait: bool = False) -> None:
        """Stop once the waiting sentences are answered."""
        self.queue.close()
        if wait:
            self._thread.join()

    def _serve(self) -> None:
        taken: list[Sentence] = []
        while True:
            if not taken:
                first = self.queue.get()
                if first is None:
                    return
                taken = [first]
            try:
                engine = self._loaded()
                active = {decoding.sentence for decoding in engine.active}
                for sentence in (sentence for sentence in taken if sentence not in active):
                    self._admit(sentence)
                while len(engine.active) < MAX_ACTIVE and (more := self.queue.get(wait=False)):
                    taken.append(more)
                    self._admit(more)
                    if more.done.is_set():  # it took the plain path, and the others have waited for it
                        break
                engine.step()
                taken = [sentence for sentence in taken if not sentence.done.is_set()]
            except Exception as error:  # whatever it is, the people who wait must hear of it
                taken = self._recover(error, [sentence for sentence in taken if not sentence.done.is_set()])

    def _loaded(self) -> "Engine":
        from stylevis.models.gpt2.engine import Engine

        if self._engine is None:
            self.device = self.device or hardware.best_device()
            self._engine = Engine(self.base, self.device, rounded=bool(os.environ.get(hardware.ROUNDED)))
        return self._engine

    def _admit(self, sentence: Sentence) -> None:
        try:
            self._loaded().admit(sentence)
        except StyleVisError as error:  # one damaged model must not fail the others' sentences
            sentence.fail(error)

    def _recover(self, error: Exception, unanswered: list[Sentence]) -> list[Sentence]:
        """Return the sentences to try again: all of them on the CPU if the GPU was full, and otherwise none."""
        if self.device not in (None, "cpu") and hardware.is_out_of_memory(error):
            log.warning("The GPU ran out of memory. Carrying on with the CPU.")
            self._engine, self.device, self.fell_back = None, "cpu", True
            return unanswered
        if self._engine:
            self._engine.active.clear()
        for sentence in unanswered:
            sentence.fail(error)
        return []


class _Streaming(Ticket[Rewrite]):
    """A ticket that reads the passage's progress whenever it is asked."""

    def __init__(self, passage: Passage, server: Server, warnings: list[str]) -> None:
        self.passage = passage
        self.server = server
        self.warnings = warnings
        self.preview = "" if passage.by_rules() == passage.text else passage.by_rules()

    def answer(self, wait: float | None = 0) -> TicketState[Rewrite]:
        passage = self.passage
        try:
            if passage.wait(wait):
                rewrite = Rewrite(passage.text, passage.outputs(), [*self.warnings, *passage.warnings()])
                return TicketState(done=True, result=rewrite, status=self.server.description)
        except Exception as error:
            return failure(error)
        unanswered = next((sentence for sentence in passage.sentences if not sentence.done.is_set()), None)
        return TicketState(
            result=Rewrite(passage.text, [passage.output()]),
            place=self.server.queue.place(unanswered) if unanswered else 0,
            status=self.server.description,
            preview=self.preview,
        )


_servers: dict[tuple[str, ...], Server] = {}  # the one used longest ago first
_lock = threading.Lock()


def submit(base: str, version: str, passage: Passage, warnings: list[str], owner: str) -> Ticket[Rewrite]:
    key = (base, version, hardware.asked())
    with _lock:
        server = _servers.pop(key) if key in _servers else Server(base)
        _servers[key] = server
        if len(_servers) > MAX_LOADED:
            _servers.pop(next(iter(_servers))).close()
        for sentence in passage.sentences:
            server.queue.put(sentence, owner)
    return _Streaming(passage, server, warnings)


@atexit.register
def shut_down() -> None:
    """Stop the servers, since Python aborts if it exits while a thread is inside torch."""
    with _lock:
        while _servers:
            _, server = _servers.popitem()
            server.queue.clear()
            server.close(wait=True)
