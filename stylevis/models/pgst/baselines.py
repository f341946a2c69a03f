"""Multilingual BERT, fine-tuned as one of the classifiers of the PGST paper's Table 3.

Torch is imported late, since a cached table needs none.
"""

from collections.abc import Sequence

import numpy as np
import scipy  # which loads `special` only on first use

from stylevis.evaluation.classifier_accuracy import Labelled, Predictor
from stylevis.runtime import pretrained
from stylevis.runtime.hardware import best_device, has_bfloat16
from stylevis.version import SEED

BERT_TOKENS = 64
BERT_BATCH = 16
BERT_RATE = 3e-5


def bert_precision() -> str:
    return "bfloat16" if has_bfloat16(best_device()) else "float32"


def bert(rows: Labelled, name: str) -> Predictor:
    """Fine-tune for one epoch, with the token embeddings frozen: they are half the weights."""
    import torch

    from stylevis.models.pgst import networks

    torch.manual_seed(SEED)
    tokenizer, model = pretrained.load(name, "AutoModelForSequenceClassification", num_labels=1)
    device = best_device()

    class Network(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model.to(device)
            self.model.get_input_embeddings().requires_grad_(False)

        def forward(self, ids: torch.Tensor) -> torch.Tensor:
            ids = ids.to(device)
            with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16(device)):
                output = self.model(ids, attention_mask=ids != networks.PADDING)
            return output.logits[:, 0].cpu()

    def encode(texts: Sequence[str]) -> list[list[int]]:
        return list(tokenizer(list(texts), truncation=True, max_length=BERT_TOKENS)["input_ids"])

    network = Network()
    networks.fit(
        network,
        encode(rows.texts),
        rows.sides,
        epochs=1,
        stage="Fine-tuning BERT",
        batch=BERT_BATCH,
        rate=BERT_RATE,
    )

    def predict(texts: Sequence[str]) -> np.ndarray:
        return scipy.special.expit(networks.logits(network, encode(texts), BERT_BATCH))

    return predict
