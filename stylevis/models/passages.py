"""A text goes through the model sentence by sentence, and is put together again."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stylevis.language.sentences import pieces
from stylevis.models import guard
from stylevis.models.guard import Guard
from stylevis.models.requests import Rewrite


@dataclass(eq=False)
class Sentence:
    folder: Path  # the model's
    source: str
    method: str = "greedy"
    alternatives: int = 1
    guard: Guard | None = None
    language: str = "en"
    by_rules: str = ""  # a guess at the output, to draft from
    so_far: str = ""  # only without a guard, which must see an output before anybody does
    outputs: list[str] = field(default_factory=list)
    problem: str = ""
    guarded: str = ""  # what the guard did
    caution: str = ""  # about the source
    failure: str = ""  # why it has no output
    error: Exception | None = None
    done: threading.Event = field(default_factory=threading.Event)

    def finish(self, outputs: list[str]) -> None:
        if not any(outputs):
            return self.give_up("gave no output")
        outputs = [output for output in outputs if output]
        if self.guard:
            outputs, self.guarded = self.guard.check(self.source, outputs, self.language)
        self.outputs = outputs
        self.done.set()

    def give_up(self, problem: str) -> None:
        """Leave the sentence unchanged, and record why."""
        self.problem = problem
        self.finish([self.source])

    def refuse(self, failure: str) -> None:
        """Record why there is no output, which fails the whole passage."""
        self.failure = failure
        self.done.set()

    @property
    def quoted(self) -> str:
        return guard.quoted(self.source)

    def fail(self, error: Exception) -> None:
        self.error = error
        self.done.set()


class Passage:
    """One text on its way through a model. The white space between its sentences is kept."""

    def __init__(
        self,
        folder: Path,
        text: str,
        method: str = "greedy",
        alternatives: int = 1,
        guarded: bool = True,
        language: str = "en",
    ) -> None:
        self.text = text
        self._parts: list[tuple[str, Sentence | None]] = []
        stored = self._guard = guard.load(folder)
        for piece in pieces(text):
            source, sentence = piece.strip(), None
            if any(map(str.isalnum, piece)):
                sentence = Sentence(
                    folder,
                    source,
                    method,
                    alternatives,
                    stored if guarded else None,
                    language,
                    stored.by_rules(source),
                )
            self._parts.append((piece, sentence))
        self.sentences = [sentence for _, sentence in self._parts if sentence]

    def wait(self, seconds: float | None = None) -> bool:
        """Say whether it is done, after waiting up to that long for the next sentence."""
        for sentence in self.sentences:
            if not sentence.done.wait(seconds):
                return False
            if sentence.error:
                raise sentence.error
        return True

    def output(self, alternative: int = 0) -> str:
        """Return the text as far as it has come."""
        written = ""
        for piece, sentence in self._parts:
            if sentence is None:
                written += piece
            elif sentence.outputs:
                output = sentence.outputs[min(alternative, len(sentence.outputs) - 1)]
                written += piece.replace(sentence.source, output, 1)
            else:
                indent = piece.removesuffix(piece.lstrip())
                return written + indent + sentence.so_far
        return written

    def preview(self) -> str:
        """Return the rules' output, if it changes the text and only in ways that the pairs attest."""
        ruled = "".join(
            piece.replace(each.source, each.by_rules, 1) if each else piece for piece, each in self._parts
        )
        return ruled if ruled != self.text and self._guard.is_attested(self.text, ruled) else ""

    def outputs(self) -> list[str]:
        most = max((len(sentence.outputs) for sentence in self.sentences), default=1)
        return list(dict.fromkeys(map(self.output, range(most))))

    def rewrite(self, warnings: Sequence[str] = ()) -> Rewrite:
        """Return the finished text, with those warnings before its own."""
        if failed := next((sentence for sentence in self.sentences if sentence.failure), None):
            return Rewrite(self.text, [""], failure=f"{failed.quoted} {failed.failure}.")
        return Rewrite(self.text, self.outputs(), [*warnings, *self.warnings()])

    def warnings(self) -> list[str]:
        found = []
        for sentence in self.sentences:
            quoted = sentence.quoted
            if sentence.caution:
                found.append(f"{quoted} {sentence.caution}.")
            words = len(sentence.source.split())
            if sentence.problem:
                found.append(f"{quoted} {sentence.problem}, so it is left as it was.")
            elif sentence.guarded:
                found.append(sentence.guarded)
            elif words >= 12 and len(sentence.outputs[0].split()) < 0.4 * words:
                found.append(f"The model dropped most of {quoted}. Check that nothing you need is lost.")
        return found
