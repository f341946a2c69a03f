"""What the models that write token by token share: their options, and a text's way through their server."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, Literal

from stylevis.models.base import TransferModel, guard_option
from stylevis.models.passages import Passage
from stylevis.models.requests import Request, Rewrite
from stylevis.models.server import Decoder, Server
from stylevis.options import Options, Settings, option
from stylevis.runtime import hardware, pretrained, worker
from stylevis.runtime.tickets import Ticket
from stylevis.terms import TERMS

SAMPLING: dict[str, Any] = {"do_sample": True, "temperature": 0.8, "top_p": 0.95, "top_k": 0}


class DecodingOptions(Options):
    method: Literal["greedy", "beam", "sample"] = option(
        "greedy", "How it writes", TERMS["decoding"], labels=("Likeliest", "Best three", "Three at random")
    )
    alternatives: int = option(
        1, "Alternatives", "How many beams or samples to give.", 1, 8, on_page=False, start=3
    )
    guard: bool = guard_option()


def strategy(method: str, alternatives: int) -> dict[str, Any]:
    """Return the arguments of transformers' `generate` for a decoding method."""
    if method == "greedy":
        return {}
    search = SAMPLING if method == "sample" else {"num_beams": max(4, alternatives)}
    return search | {"num_return_sequences": alternatives}


class GeneratingModel(TransferModel):
    options = DecodingOptions
    bytes_per_weight = 4  # once it is loaded

    @property
    @abstractmethod
    def base(self) -> str:
        """Return the name or folder of the weights to load."""

    @abstractmethod
    def load(self, device: str, serving: bool = False) -> Decoder:
        """Load the weights. `serving` says that people are waiting for its answers."""

    def server_key(self) -> Hashable:
        """Return a key that is equal for models that one loaded decoder can serve."""
        return self.folder, self.digest, pretrained.signature(self.base)

    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        passages = [self._passage(request, settings) for request in requests]
        self.load(hardware.best_device()).run([each for passage in passages for each in passage.sentences])
        return [passage.rewrite() for passage in passages]

    def submit(self, request: Request, settings: Settings, owner: str = "") -> Ticket[Rewrite]:
        """Start a rewrite whose text streams in."""

        def make() -> Server:
            size = pretrained.count_weights(self.base) * self.bytes_per_weight
            return Server(self.base, lambda device: self.load(device, serving=True), size)

        passage, warnings = self._passage(request, settings), self.language_warnings(request.text)
        with worker.lane((self.server_key(), hardware.asked()), make) as server:
            return server.submit(passage, warnings, owner)

    def _passage(self, request: Request, settings: Settings) -> Passage:
        return Passage(
            self.folder,
            request.text,
            settings["method"],
            settings["alternatives"],
            settings["guard"],
            self.card.language,
        )

    def downloads(self, settings: Settings) -> tuple[str, ...]:
        return (self.base, *super().downloads(settings))

    def uses_gpu(self, settings: Settings) -> bool:
        return True
