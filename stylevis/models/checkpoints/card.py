"""The cards of a connected checkpoint and of a fine-tuned encoder-decoder."""

from dataclasses import dataclass

from stylevis.datasets.dataset import Credit
from stylevis.errors import StyleVisError
from stylevis.models.gpt2.card import Gpt2Card
from stylevis.models.prompted import ANY
from stylevis.models.store import Card
from stylevis.runtime import pretrained

ENCODER_DECODER, CAUSAL = "AutoModelForSeq2SeqLM", "AutoModelForCausalLM"


def auto_class(checkpoint: str) -> str:
    """Return the `transformers` class that loads the checkpoint. Refuse one that cannot write text."""
    import transformers

    config = pretrained.config(checkpoint)
    if config.is_encoder_decoder and type(config) in transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING:
        return ENCODER_DECODER
    # BERT has a causal class too, and a classifier would load into one with an untrained output layer.
    causal = transformers.MODEL_FOR_CAUSAL_LM_MAPPING.get(type(config), None)
    if causal and (not config.architectures or causal.__name__ in config.architectures):
        return CAUSAL
    raise StyleVisError(
        f"{checkpoint} does not write text: it is a {(config.architectures or [config.model_type])[0]}. Choose an "
        "encoder-decoder, such as T5 or BART, or a causal language model."
    )


@dataclass(frozen=True)
class Seq2SeqCard(Gpt2Card):
    """It has the same recipe, scores and curves as GPT-2's."""


@dataclass(frozen=True)
class CheckpointCard(Card):
    """Where a checkpoint is, and how it is prompted. Its weights stay where they are."""

    checkpoint: str  # a name at Hugging Face, or an absolute path
    prefix: str

    @classmethod
    def of(cls, name: str, checkpoint: str, style: str, prefix: str) -> "CheckpointCard":
        """Return the card, after checking the checkpoint and downloading it if need be."""
        if not (style.strip() and checkpoint.strip()):
            raise StyleVisError("A checkpoint needs its name or folder, and a target style. Give both.")
        checkpoint = pretrained.canonical(checkpoint)
        auto_class(checkpoint)
        pretrained.checked(checkpoint)
        return cls(name, "checkpoint", (ANY, style.strip()), "", "", "", Credit(), False, checkpoint, prefix)

    def readme(self) -> str:
        prefix = f", with the prefix {self.prefix!r}" if self.prefix else ""
        return (
            f"{self.name}: {self.styles[0]} to {self.styles[1]}\n\n"
            f"Each sentence goes through {self.checkpoint} on this machine{prefix}.\n"
        )
