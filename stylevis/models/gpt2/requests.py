"""What is asked of a model: a sentence, or a text that goes sentence by sentence and is put together again."""

import textwrap
import threading
from dataclasses import dataclass, field
from pathlib import Path

from stylevis.errors import StyleVisError, listed
from stylevis.language.sentences import pieces

METHODS = ("greedy", "beam", "sample")


@dataclass(eq=False)
class Request:
    folder: Path  # the model's
    source: str
    method: str = "greedy"
    alternatives: int = 1
    so_far: str = ""
    outputs: list[str] = field(default_factory=list)
    problem: str = ""
    error: Exception | None = None
    done: threading.Event = field(default_factory=threading.Event)

    def finish(self, outputs: list[str]) -> None:
        if not any(outputs):
            return self.give_up("gave no output")
        self.outputs = [output for output in outputs if output]
        self.done.set()

    def give_up(self, problem: str) -> None:
        """The sentence stays as it was, and the user is told why."""
        self.problem = problem
        self.finish([self.source])

    def fail(self, error: Exception) -> None:
        self.error = error
        self.done.set()


class Rewrite:
    """One text on its way through a model. The white space between its sentences is kept."""

    def __init__(self, folder: Path, text: str, method: str = "greedy", alternatives: int = 1) -> None:
        if method not in METHODS:
            raise StyleVisError(
                f"There is no way of decoding called {method!r}. Choose from: {listed(METHODS)}."
            )
        self.text = text
        self._parts = [
            (
                piece,
                Request(folder, piece.strip(), method, alternatives)
                if any(map(str.isalnum, piece))
                else None,
            )
            for piece in pieces(text)
        ]
        self.requests = [request for _, request in self._parts if request]

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it is done, after waiting up to that long for the next sentence."""
        for request in self.requests:
            if not request.done.wait(seconds):
                return False
            if request.error:
                raise request.error
        return True

    def output(self, alternative: int = 0) -> str:
        """The text as far as it has come."""
        written = ""
        for piece, request in self._parts:
            if request and not request.outputs:
                return written + piece[: len(piece) - len(piece.lstrip())] + request.so_far
            new = request.outputs[min(alternative, len(request.outputs) - 1)] if request else ""
            written += piece.replace(request.source, new, 1) if request else piece
        return written

    def outputs(self) -> list[str]:
        most = max((len(request.outputs) for request in self.requests), default=1)
        return list(dict.fromkeys(map(self.output, range(most))))

    def warnings(self) -> list[str]:
        found = []
        for request in self.requests:
            quoted, words = (
                f"“{textwrap.shorten(request.source[:200], 50, placeholder='…')}”",
                len(request.source.split()),
            )
            if request.problem:
                found.append(f"{quoted} {request.problem}, so it is left as it was.")
            elif words >= 12 and len(request.outputs[0].split()) < 0.4 * words:
                found.append(f"The model dropped most of {quoted}. Check that nothing you need is lost.")
        return found
