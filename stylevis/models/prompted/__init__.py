"""A language model at an OpenAI-compatible address, which is asked for a style in words."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from stylevis import progress
from stylevis.datasets.dataset import Info
from stylevis.models import losses
from stylevis.models.base import TransferModel
from stylevis.models.prompted.card import KIND, PromptedCard
from stylevis.models.requests import Request, Rewrite
from stylevis.options import Settings
from stylevis.runtime.tickets import Ticket, TicketState, failure

_askers = ThreadPoolExecutor(4, "asking a server")


@dataclass(frozen=True)
class PromptedModel(TransferModel):
    card: PromptedCard

    kind = KIND
    title = "By prompt"
    card_class = PromptedCard
    needs_worker = False
    rank = 4

    def _rewrite(self, request: Request) -> Rewrite:
        from stylevis.models.prompted import client

        text = request.text
        if not text.strip():
            return Rewrite(text, [text])
        reply = client.ask(self.card, text, request.may_be_cached)
        if reply.failure:
            return Rewrite(text, [""], failure=reply.failure)
        lost = losses.find(
            losses.Tokens(text), losses.Tokens(reply.text), losses.EditStatistics(corrects=False)
        )
        return Rewrite(text, [reply.text], [f"The model {' and '.join(map(str, lost))}."] if lost else [])

    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        rewrites = []
        for rewrite in _askers.map(self._rewrite, requests):
            rewrites.append(rewrite)
            progress.report(f"Asking {self.card.host}", len(rewrites), len(requests))
        return rewrites

    def submit(self, request: Request, settings: Settings, owner: str = "") -> Ticket[Rewrite]:
        ticket = Ticket[Rewrite](lambda: TicketState(status=f"Waiting for {self.card.host}."))

        def finish(asked: Future[Rewrite]) -> None:
            try:
                ticket.update(TicketState(done=True, result=asked.result()))
            except Exception as error:
                ticket.update(failure(error))

        _askers.submit(self._rewrite, request).add_done_callback(finish)
        return ticket

    def unsuitable(self, info: Info) -> str:
        """It takes any language."""
        return "" if info.kind == "paired" else self.one_way(info)

    def destination(self) -> str:
        return self.card.host
