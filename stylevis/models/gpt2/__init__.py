"""GPT-2, or another causal model, fine-tuned on pairs as in the datasets paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from stylevis.models.base import TransferModel
from stylevis.models.gpt2 import server
from stylevis.models.gpt2.card import Gpt2Card
from stylevis.models.gpt2.passages import Passage
from stylevis.models.gpt2.training import Gpt2Training
from stylevis.models.requests import Request, Rewrite
from stylevis.options import Options, Settings, option
from stylevis.runtime.hardware import best_device
from stylevis.runtime.tickets import Ticket
from stylevis.terms import TERMS


class Gpt2Options(Options):
    method: Literal["greedy", "beam", "sample"] = option(
        "greedy", "How it writes", TERMS["decoding"], labels=("Likeliest", "Best three", "Three at random")
    )
    alternatives: int = option(
        1, "Alternatives", "How many beams or samples to give.", 1, 8, on_page=False, start=3
    )
    guard: bool = option(
        True,
        "Guard the content",
        "Put back a dropped name, number, emoji, address, negation or clause, or else say what was lost.",
    )


@dataclass(frozen=True)
class Gpt2Model(TransferModel):
    card: Gpt2Card

    kind = "gpt2"
    title = "GPT-2"
    training = Gpt2Training
    card_class = Gpt2Card
    rank = 1
    options = Gpt2Options

    @property
    def base(self) -> str:
        """Return what to load: the pretrained model under an adapter, or the folder of a fully fine-tuned one."""
        return str(self.folder) if self.card.settings.full else self.card.settings.base

    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        from stylevis.models.gpt2.engine import Engine

        passages = [self._passage(request, settings) for request in requests]
        sentences = [sentence for passage in passages for sentence in passage.sentences]
        Engine(self.base, best_device()).run(sentences)
        return [Rewrite(passage.text, passage.outputs(), passage.warnings()) for passage in passages]

    def submit(self, request: Request, settings: Settings, owner: str = "") -> Ticket[Rewrite]:
        """Start a rewrite whose text streams in. All models on one base share each pass."""
        # A fully fine-tuned model is its own base, and is loaded again when it is replaced.
        version = self.digest if self.card.settings.full else ""
        passage = self._passage(request, settings)
        return server.submit(self.base, version, passage, self.language_warnings(request.text), owner)

    def _passage(self, request: Request, settings: Settings) -> Passage:
        return Passage(
            self.folder, request.text, settings["method"], settings["alternatives"], settings["guard"]
        )

    def signature(self, settings: Settings) -> str:
        return f"guard:{'yes' if settings['guard'] else 'no'}"

    def downloads(self, settings: Settings) -> tuple[str, ...]:
        return (self.base,)

    def uses_gpu(self, settings: Settings) -> bool:
        return True
