"""Sentence embeddings: the mean of a small pretrained encoder's token vectors."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stylevis import progress
from stylevis.runtime import pretrained

BATCH, MAX_TOKENS = 64, 256


class Encoder:
    def __init__(self, name: str) -> None:
        self.tokenizer, self.model = pretrained.shared(name, "AutoModel")

    def tokenize(self, texts: list[str]) -> Any:
        return self.tokenizer(
            texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Return a unit vector for each text. A long one is read in windows, whose tokens are pooled together."""
        import torch

        distinct = sorted(dict.fromkeys(texts), key=len)
        vectors = np.zeros((len(distinct), self.model.config.hidden_size), np.float32)
        for start in range(0, len(distinct), BATCH):
            progress.report("Embedding texts", start, len(distinct))
            for owners, batch in windows(
                self.tokenizer, [distinct[start : start + BATCH]], MAX_TOKENS, BATCH
            ):
                with torch.inference_mode():
                    summed = _summed(self.model(**batch).last_hidden_state, batch)
                np.add.at(vectors, start + owners, summed.numpy())
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        places = {text: at for at, text in enumerate(distinct)}
        return vectors[[places[text] for text in texts]]


def windows(
    tokenizer: Any, columns: list[list[str]], most: int, size: int
) -> Iterator[tuple[np.ndarray, Any]]:
    """Yield batches of windows of at most that many tokens, with the position of each window's text."""
    encoded = tokenizer(
        *columns,
        padding=True,
        truncation=True,
        max_length=most,
        return_overflowing_tokens=len(columns) == 1,
        return_tensors="pt",
    )
    owners = np.array(encoded.pop("overflow_to_sample_mapping", np.arange(len(columns[0]))).tolist())
    for start in range(0, len(owners), size):
        yield owners[start : start + size], {key: each[start : start + size] for key, each in encoded.items()}


def _summed(token_vectors: Any, batch: Any) -> Any:
    return (token_vectors * batch["attention_mask"][..., None]).sum(dim=1)


def pool(token_vectors: Any, batch: Any) -> Any:
    """Return a unit vector for each text of a batch, as a tensor."""
    import torch

    return torch.nn.functional.normalize(_summed(token_vectors, batch))


def embed(texts: Sequence[str], model_name: str) -> np.ndarray:
    return Encoder(model_name).embed(texts)
