"""One thread owns each loaded language model, and serves every user's sentences from it in shared passes."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from stylevis.errors import StyleVisError
from stylevis.models.passages import Passage, Sentence
from stylevis.models.requests import Rewrite
from stylevis.runtime import hardware, worker
from stylevis.runtime.tickets import CANCELLED, Ticket, TicketState, failure

SERVING_BATCH_SIZE = 16  # a larger batch is little faster, and makes a newcomer wait for a place
_DEVICES = {"cpu": "the CPU", "cuda": "the GPU (CUDA)", "mps": "the GPU (Apple MPS)"}
log = logging.getLogger(__name__)


class Decoder(Protocol):
    """A loaded model that decodes sentences. Each item of `active` has a `sentence`."""

    device: str
    rounded: bool
    serving_batch_size: int
    active: list[Any]

    def admit(self, sentence: Sentence) -> None: ...

    def step(self) -> None: ...

    def run(self, sentences: Sequence[Sentence], stage: str = ...) -> None: ...


class Server(worker.Lane[Sentence]):
    def __init__(
        self, name: str, load: Callable[[str], Decoder], size: int = 0, device: str | None = None
    ) -> None:
        """`load` takes the device, and is called in the server's thread."""
        super().__init__(name, size)
        self.load = load
        self.device = device
        self.fell_back = False
        self.description = "The model is loading."
        self._engine: Decoder | None = None

    def submit(self, passage: Passage, warnings: list[str], owner: str) -> Ticket[Rewrite]:
        for sentence in passage.sentences:
            self.queue.put(sentence, owner)
        return _Streaming(passage, self, warnings, owner)

    def serve(self) -> None:
        taken: list[Sentence] = []
        while True:
            if not taken:
                first = self.queue.get()
                if first is None:
                    self._engine = None
                    return
                taken = [first]
            try:
                engine = self._loaded()
                active = {decoding.sentence for decoding in engine.active}
                for sentence in (sentence for sentence in taken if sentence not in active):
                    self._admit(sentence)
                while len(engine.active) < engine.serving_batch_size and (more := self.queue.get(wait=False)):
                    taken.append(more)
                    self._admit(more)
                    if more.done.is_set():  # it took the plain path, and the others have waited for it
                        break
                # A sentence that is done while it is active has been cancelled.
                engine.active = [each for each in engine.active if not each.sentence.done.is_set()]
                engine.step()
                hardware.return_freed_memory(is_busy=True)
                taken = [sentence for sentence in taken if not sentence.done.is_set()]
            except Exception as error:  # whatever it is, the people who wait must hear of it
                taken = self._recover(error, [sentence for sentence in taken if not sentence.done.is_set()])

    def _loaded(self) -> Decoder:
        if self._engine is None:
            self.device = self.device or hardware.best_device()
            self._engine = self.load(self.device)
            hardware.return_freed_memory()
            precision = ", with rounded weights" if self._engine.rounded else ""
            self.description = f"Running on {_DEVICES[self._engine.device]}{precision}."
            if self.fell_back:
                self.description = "The GPU ran out of memory, so this runs on the CPU."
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

    def __init__(self, passage: Passage, server: Server, warnings: list[str], owner: str) -> None:
        super().__init__()
        self.passage = passage
        self.owner = owner
        self.server = server
        self.warnings = warnings
        self.preview = passage.preview()

    def answer(self, wait: float | None = 0) -> TicketState[Rewrite]:
        passage = self.passage
        try:
            if passage.wait(wait):
                rewrite = passage.rewrite(self.warnings)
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

    def cancel(self) -> None:
        for sentence in self.passage.sentences:
            if not sentence.done.is_set():
                sentence.fail(StyleVisError(CANCELLED))
                self.server.queue.remove(sentence, self.owner)
