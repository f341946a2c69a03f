"""A pretrained classifier of texts, or of pairs of texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stylevis import progress
from stylevis.errors import StyleVisError
from stylevis.language.embeddings import windows
from stylevis.runtime import pretrained

BATCH, MAX_TOKENS = 32, 512


def labels(name: str) -> list[str]:
    config = pretrained.config(name)
    # `transformers` would give any other model a head with random weights.
    if not any(each.endswith("ForSequenceClassification") for each in config.architectures or ()):
        raise StyleVisError(f"{name} is not a classifier of texts. Name a model for sequence classification.")
    return [config.id2label[number] for number in range(config.num_labels)]


def load(name: str) -> tuple[Any, Any]:
    return pretrained.shared(name, "AutoModelForSequenceClassification")


def probabilities(tokenizer: Any, model: Any, columns: Sequence[Sequence[str]], stage: str) -> np.ndarray:
    """Return each label's probability, for each text of one column or each pair of two.

    A long text gets the mean over its windows. A pair must fit in one. With no `stage`, no progress is reported.
    """
    import torch

    order = np.argsort([sum(map(len, texts)) for texts in zip(*columns, strict=True)], kind="stable")
    found = np.zeros((len(order), model.config.num_labels))
    most = min(MAX_TOKENS, tokenizer.model_max_length)
    for start in range(0, len(order), BATCH):
        if stage:
            progress.report(stage, start, len(order))
        chosen = order[start : start + BATCH]
        texts = [[column[at] for at in chosen] for column in columns]
        for owners, batch in windows(tokenizer, texts, most, BATCH):
            with torch.inference_mode():
                weighted = model(**batch).logits.float().softmax(dim=1) * batch["attention_mask"].sum(
                    dim=1, keepdim=True
                )
            np.add.at(found, chosen[owners], weighted.numpy())
    return np.asarray(found / found.sum(axis=1, keepdims=True))
