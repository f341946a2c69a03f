"""Multilingual BERT, fine-tuned as one of the classifiers of the PGST paper's Table 3."""

from collections.abc import Sequence
from typing import Any

from scipy.special import expit

from stylevis.evaluation.accuracy import Labelled, Predictor
from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained
from stylevis.version import SEED

BERT_TOKENS, BERT_BATCH, BERT_RATE = 64, 16, 3e-5


def bert_precision() -> str:
    from stylevis.runtime.hardware import best_device, has_bfloat16

    return "bfloat16" if has_bfloat16(best_device()) else "float32"


def bert(rows: Labelled, name: str, progress: Progress = silent) -> Predictor:
    """One epoch of fine-tuning, with the token embeddings frozen: they are half the weights."""
    import torch

    from stylevis.models.pgst import networks
    from stylevis.runtime.hardware import best_device, has_bfloat16

    torch.manual_seed(SEED)
    tokenizer, model = pretrained.load(name, "AutoModelForSequenceClassification", progress, num_labels=1)
    device = best_device()

    class Network(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model.to(device)
            self.model.get_input_embeddings().requires_grad_(False)

        def forward(self, ids: torch.Tensor) -> Any:
            with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16(device)):
                return self.model(ids.to(device), attention_mask=ids.to(device) > 0).logits[:, 0].cpu()

    def encode(texts: Sequence[str]) -> list[list[int]]:
        return list(tokenizer(list(texts), truncation=True, max_length=BERT_TOKENS)["input_ids"])

    network = Network()
    networks.fit(
        network, encode(rows.texts), rows.sides, 1, "Fine-tuning BERT", progress, None, BERT_BATCH, BERT_RATE
    )
    return lambda texts: expit(networks.logits(network, encode(texts), BERT_BATCH))
