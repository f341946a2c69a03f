"""Sentence embeddings: the mean of a small pretrained encoder's token vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained

BATCH, MAX_TOKENS = 64, 256


class Encoder:
    def __init__(self, name: str, progress: Progress = silent) -> None:
        self.tokenizer, self.model = pretrained.shared(name, "AutoModel", progress)

    def tokenize(self, texts: list[str]) -> Any:
        return self.tokenizer(
            texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """A unit vector for each text, from its first `MAX_TOKENS` tokens."""
        import torch

        distinct = sorted(dict.fromkeys(texts), key=len)
        vectors = np.empty((len(distinct), self.model.config.hidden_size), np.float32)
        for start in range(0, len(distinct), BATCH):
            progress("Embedding texts", start, len(distinct))
            chosen = slice(start, start + BATCH)
            batch = self.tokenize(distinct[chosen])
            with torch.inference_mode():
                vectors[chosen] = pool(self.model(**batch).last_hidden_state, batch).numpy()
        places = {text: at for at, text in enumerate(distinct)}
        return vectors[[places[text] for text in texts]]


def pool(token_vectors: Any, batch: Any) -> Any:
    """A unit vector for each text of a batch, as a tensor."""
    import torch

    summed = (token_vectors * batch["attention_mask"][..., None]).sum(dim=1)
    return torch.nn.functional.normalize(summed)


def embed(texts: Sequence[str], model_name: str, progress: Progress = silent) -> np.ndarray:
    return Encoder(model_name, progress).embed(texts, progress)
