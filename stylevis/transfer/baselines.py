"""The classifiers that the PGST paper's Table 3 compares its own with. The logistic regression is also the judge.

The three linear ones see every token, punctuation and stop words too, and weight the two labels equally.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from stylevis import pretrained
from stylevis.datasets.dataset import SEED
from stylevis.language.tokens import tokenize
from stylevis.progress import Progress, silent
from stylevis.transfer.accuracy import Labelled, Predictor

BERT_TOKENS, BERT_BATCH, BERT_RATE = 64, 16, 3e-5


@dataclass(frozen=True)
class Linear:
    """A linear classifier on unit-length TF-IDF vectors, as plain numbers that can be cached."""

    words: dict[str, tuple[float, float]]  # each word's idf and weight
    intercept: float

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.preprocessing import normalize

        idf, weights = np.array(list(self.words.values())).T
        counts = CountVectorizer(analyzer=tokenize, vocabulary=list(self.words)).transform(texts)
        return np.asarray(expit(normalize(counts.multiply(idf)) @ weights + self.intercept))


class BagOfWords:
    def __init__(self, rows: Labelled) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.vectoriser = TfidfVectorizer(analyzer=tokenize, min_df=2 if len(rows.texts) > 1000 else 1)
        self.matrix, self.sides = self.vectoriser.fit_transform(rows.texts), rows.sides

    def _linear(self, weights: np.ndarray, intercept: float) -> Linear:
        numbers = zip(self.vectoriser.idf_.tolist(), weights.tolist(), strict=True)
        return Linear(
            dict(zip(self.vectoriser.get_feature_names_out(), numbers, strict=True)), float(intercept)
        )

    def logistic_regression(self) -> Linear:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=SEED)
        model.fit(self.matrix, self.sides)
        return self._linear(model.coef_[0], model.intercept_[0])

    def svm(self) -> Linear:
        from sklearn.svm import LinearSVC

        model = LinearSVC(class_weight="balanced", random_state=SEED).fit(self.matrix, self.sides)
        return self._linear(model.coef_[0], model.intercept_[0])

    def naive_bayes(self) -> Linear:
        from sklearn.naive_bayes import MultinomialNB
        from sklearn.utils.class_weight import compute_sample_weight

        model = MultinomialNB().fit(self.matrix, self.sides, compute_sample_weight("balanced", self.sides))
        return self._linear(np.diff(model.feature_log_prob_, axis=0)[0], 0)


def bert_precision() -> str:
    from stylevis.transfer.gpt2.hardware import best_device, has_bfloat16

    return "bfloat16" if has_bfloat16(best_device()) else "float32"


def bert(rows: Labelled, name: str, progress: Progress = silent) -> Predictor:
    """One epoch of fine-tuning, with the token embeddings frozen: they are half the weights."""
    import torch

    from stylevis.transfer.gpt2.hardware import best_device, has_bfloat16
    from stylevis.transfer.pgst import networks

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
