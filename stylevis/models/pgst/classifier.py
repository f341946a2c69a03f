"""The sentence classifier of the paper's section 3.1. As there, it sees no punctuation and no stop words."""

from collections.abc import Sequence

import numpy as np
import torch

from stylevis.evaluation.accuracy import Labelled, balanced
from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import is_word, tokenize
from stylevis.models.pgst import networks
from stylevis.models.pgst.recipe import Recipe
from stylevis.models.pgst.vocabulary import MOST_WORDS, Vocabulary
from stylevis.progress import Progress, silent
from stylevis.version import SEED

MOST_TOKENS = 200
_UNKNOWN = 1


class SentenceClassifier:
    def __init__(
        self, vocabulary: Vocabulary, ignored: Sequence[str], shared_embedding: bool, lstm: bool = True
    ) -> None:
        self.words, self.ignored = vocabulary.words[:MOST_WORDS], frozenset(ignored)
        self.index = {word: at for at, word in enumerate(self.words, 2)}
        self.network = networks.SentenceNetwork(len(self.words) + 2, shared_embedding, lstm)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        kept = ([t for t in tokenize(text) if is_word(t) and t not in self.ignored] for text in texts)
        return [
            [self.index.get(token, _UNKNOWN) for token in row[:MOST_TOKENS]] or [_UNKNOWN] for row in kept
        ]

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Of the second label."""
        return torch.tensor(networks.logits(self.network, self.encode(texts))).sigmoid().numpy()


def train(
    rows: Labelled,
    dev: Labelled,
    language: str,
    vocabulary: Vocabulary,
    vectors: np.ndarray,
    recipe: Recipe,
    lstm: bool = True,
    progress: Progress = silent,
) -> SentenceClassifier:
    torch.manual_seed(SEED)
    classifier = SentenceClassifier(vocabulary, sorted(stop_words(language)), recipe.shared_embedding, lstm)
    if recipe.shared_embedding:
        start = torch.tensor(vectors[: len(classifier.words), : networks.EMBEDDING])
        classifier.network.embeddings[0].weight.data[2:, : start.shape[1]] = start
    networks.fit(
        classifier.network,
        classifier.encode(rows.texts),
        rows.sides,
        recipe.epochs,
        f"Training the {'CNN+LSTM' if lstm else 'CNN'} sentence classifier",
        progress,
        lambda: balanced(dev.sides, classifier.probabilities(dev.texts)).value,
    )
    return classifier
