"""A pretrained classifier of texts, or of pairs of texts."""

from collections.abc import Sequence

import numpy as np

from stylevis.errors import StyleVisError
from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained

BATCH, MAX_TOKENS = 32, 512


def labels(name: str, progress: Progress = silent) -> list[str]:
    config = pretrained.config(name, progress)
    # `transformers` would give any other model a head with random weights.
    if not any(each.endswith("ForSequenceClassification") for each in config.architectures or ()):
        raise StyleVisError(f"{name} is not a classifier of texts. Name a model for sequence classification.")
    return [config.id2label[number] for number in range(config.num_labels)]


def probabilities(name: str, columns: Sequence[Sequence[str]], stage: str, progress: Progress) -> np.ndarray:
    """A row for each text of one column, or each pair of two, with the probability of each label."""
    import torch

    tokenizer, model = pretrained.shared(name, "AutoModelForSequenceClassification", progress)
    order = np.argsort([sum(map(len, texts)) for texts in zip(*columns, strict=True)], kind="stable")
    found = np.empty((len(order), model.config.num_labels))
    for start in range(0, len(order), BATCH):
        progress(stage, start, len(order))
        chosen = order[start : start + BATCH]
        batch = tokenizer(
            *([column[at] for at in chosen] for column in columns),
            padding=True,
            truncation=True,
            max_length=min(MAX_TOKENS, tokenizer.model_max_length),
            return_tensors="pt",
        )
        with torch.inference_mode():
            found[chosen] = model(**batch).logits.softmax(dim=1).numpy()
    return found
