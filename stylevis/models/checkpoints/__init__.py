"""Hugging Face models that run here: a published checkpoint as it is, or an encoder-decoder fine-tuned on pairs."""

from dataclasses import dataclass

from stylevis.models import store
from stylevis.models.checkpoints.card import CheckpointCard, Seq2SeqCard
from stylevis.models.checkpoints.training import Seq2SeqTraining
from stylevis.models.generating import GeneratingModel
from stylevis.models.server import Decoder


@dataclass(frozen=True)
class Seq2SeqModel(GeneratingModel):
    card: Seq2SeqCard

    kind = "seq2seq"
    title = "Seq2seq"
    training = Seq2SeqTraining
    card_class = Seq2SeqCard
    rank = 5

    @property
    def base(self) -> str:
        return str(self.folder)

    def load(self, device: str, serving: bool = False) -> Decoder:
        from stylevis.models.checkpoints.generator import Generator

        store.verify_checksums(self.folder)
        return Generator(self.base, device)


@dataclass(frozen=True)
class CheckpointModel(GeneratingModel):
    card: CheckpointCard

    kind = "checkpoint"
    title = "Checkpoint"
    card_class = CheckpointCard
    rank = 6

    @property
    def base(self) -> str:
        return self.card.checkpoint

    def load(self, device: str, serving: bool = False) -> Decoder:
        from stylevis.models.checkpoints.generator import Generator

        return Generator(self.base, device, self.card.prefix, self.card.styles[1])
