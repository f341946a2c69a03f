"""GPT-2, or another causal model, fine-tuned on pairs as in the datasets paper."""

import os
from collections.abc import Hashable
from dataclasses import dataclass

from stylevis.models.generating import GeneratingModel
from stylevis.models.gpt2.card import Gpt2Card
from stylevis.models.gpt2.training import Gpt2Training
from stylevis.models.server import Decoder
from stylevis.runtime import hardware


@dataclass(frozen=True)
class Gpt2Model(GeneratingModel):
    card: Gpt2Card

    kind = "gpt2"
    title = "GPT-2"
    training = Gpt2Training
    card_class = Gpt2Card
    rank = 1
    bytes_per_weight = 6  # with the packed copy in half precision

    @property
    def base(self) -> str:
        """Return what to load: the pretrained model under an adapter, or the folder of a fully fine-tuned one."""
        return str(self.folder) if self.card.settings.full else self.card.settings.base

    def load(self, device: str, serving: bool = False) -> Decoder:
        from stylevis.models.gpt2.engine import Engine

        return Engine(self.base, device, rounded=serving and bool(os.environ.get(hardware.ROUNDED)))

    def server_key(self) -> Hashable:
        """All adapters on one base share each pass. A fully fine-tuned model is loaded again when it is replaced."""
        return self.base, self.digest if self.card.settings.full else ""
