"""Sentence embeddings: the mean of a small pretrained encoder's token vectors."""

from collections.abc import Sequence

import numpy as np

from stylevis import pretrained
from stylevis.progress import Progress, silent

BATCH, MAX_TOKENS = 64, 256


def embed(texts: Sequence[str], model_name: str, progress: Progress = silent) -> np.ndarray:
    """A unit vector for each text, from its first `MAX_TOKENS` tokens."""
    import torch

    tokenizer, model = pretrained.load(model_name, "AutoModel", progress)
    order = np.argsort([len(text) for text in texts], kind="stable")
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    for start in range(0, len(texts), BATCH):
        progress("Embedding texts", start, len(texts))
        chosen = order[start : start + BATCH]
        batch = tokenizer(
            [texts[i] for i in chosen],
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            return_tensors="pt",
        )
        with torch.inference_mode():
            summed = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
        vectors[chosen] = torch.nn.functional.normalize(summed).numpy()
    return vectors
