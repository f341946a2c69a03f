"""Whether one English text follows from another, by a small model of natural language inference."""

import threading
from collections.abc import Sequence

import numpy as np

from stylevis.language import classifiers
from stylevis.runtime import pretrained

_in_use = threading.Lock()  # every model's guard shares it, and a tokenizer can serve one thread at a time


def probabilities(premises: Sequence[str], hypotheses: Sequence[str], stage: str = "") -> np.ndarray:
    """Return for each pair the probability of entailment, and that of contradiction."""
    with _in_use:
        tokenizer, model = classifiers.load(pretrained.ENTAILMENT)
        found = classifiers.probabilities(tokenizer, model, [premises, hypotheses], stage)
    return found[:, [model.config.label2id[label] for label in ("entailment", "contradiction")]]
