"""Sending many texts through a model, so that one that fails costs none of the others."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from stylevis.models.requests import Rewrite
from stylevis.runtime.tickets import CANCELLED, Ticket

MAX_ERRORS = 8  # in a row, after which the fault is taken to be the model's


class Lines:
    """Texts on their way through a model, a few at once. An error becomes that text's failure."""

    def __init__(
        self,
        texts: Sequence[str],
        submit: Callable[[str], Ticket[Rewrite]],
        at_once: int,
        keeps_slots: bool = True,
    ) -> None:
        """Without `keeps_slots`, each word's candidates are dropped, which saves much memory."""
        self.keeps_slots = keeps_slots
        self.texts, self.submit, self.at_once = texts, submit, at_once
        self.rewrites: list[Rewrite | None] = [None] * len(texts)
        self._unsent = deque(range(len(texts)))
        self._tickets: dict[int, Ticket[Rewrite]] = {}
        self._errors = 0

    @property
    def remaining(self) -> int:
        return len(self._unsent) + len(self._tickets)

    def advance(self, wait: float = 0) -> None:
        """Send what there is room for, wait up to that many seconds, and collect the answers that have come."""
        while self._unsent and len(self._tickets) < self.at_once:
            at = self._unsent[0]
            self._tickets[at] = self.submit(self.texts[at])
            self._unsent.popleft()
        for number, (at, ticket) in enumerate(list(self._tickets.items())):
            if not (answer := ticket.answer(0 if number else wait)).done:
                continue
            del self._tickets[at]
            if answer.error == CANCELLED:
                self._unsent.appendleft(at)
                continue
            rewrite = answer.result or Rewrite(self.texts[at], [""], failure=answer.error)
            self.rewrites[at] = rewrite if self.keeps_slots else replace(rewrite, slots=None)
            if self.texts[at].strip():
                self._errors = self._errors + 1 if answer.error else 0
            if self._errors == MAX_ERRORS:
                return self.give_up(f"It was given up after {MAX_ERRORS} errors in a row. {answer.error}")

    def give_up(self, failure: str) -> None:
        """Cancel the texts that have no answer yet, and mark them as failed."""
        for ticket in self._tickets.values():
            ticket.cancel()
        for at in (*self._tickets, *self._unsent):
            self.rewrites[at] = Rewrite(
                self.texts[at], [""], failure=failure if self.texts[at].strip() else ""
            )
        self._tickets.clear()
        self._unsent.clear()

    def retry(self) -> None:
        """Send the failed texts again."""
        self._errors = 0
        for at, rewrite in enumerate(self.rewrites):
            if rewrite and rewrite.failure:
                self.rewrites[at] = None
                self._unsent.append(at)

    def answered(self) -> list[Rewrite]:
        """Return the rewrites that there are, in the order of their texts."""
        return [rewrite for rewrite in self.rewrites if rewrite]
