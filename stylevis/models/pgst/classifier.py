"""The sentence classifier of the paper's section 3.1. As there, it sees no punctuation and no stop words."""

from collections.abc import Sequence

import numpy as np
import torch

from stylevis.evaluation.classifier_accuracy import Labelled, balanced
from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import is_word, tokenize
from stylevis.models.pgst import networks
from stylevis.models.pgst.recipe import PgstRecipe
from stylevis.models.pgst.vocabulary import MOST_WORDS, WordIndex
from stylevis.version import SEED

MOST_TOKENS = 200


class SentenceClassifier:
    def __init__(
        self, vocabulary: WordIndex, ignored: Sequence[str], shared_embedding: bool, lstm: bool = True
    ) -> None:
        self.words = vocabulary.words[:MOST_WORDS]
        self.ignored = frozenset(ignored)
        self.index = {word: at for at, word in enumerate(self.words, networks.FIRST_ID)}
        self.network = networks.SentenceNetwork(networks.FIRST_ID + len(self.words), shared_embedding, lstm)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._ids(text) for text in texts]

    def _ids(self, text: str) -> list[int]:
        words = [token for token in tokenize(text) if is_word(token) and token not in self.ignored]
        if not words:
            return [networks.UNKNOWN]
        return [self.index.get(word, networks.UNKNOWN) for word in words[:MOST_TOKENS]]

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Return the probability of the second label."""
        return networks.probabilities(self.network, self.encode(texts))


def train(
    rows: Labelled,
    dev: Labelled,
    language: str,
    vocabulary: WordIndex,
    vectors: np.ndarray,
    recipe: PgstRecipe,
    lstm: bool = True,
) -> SentenceClassifier:
    torch.manual_seed(SEED)
    classifier = SentenceClassifier(vocabulary, sorted(stop_words(language)), recipe.shared_embedding, lstm)
    if recipe.shared_embedding:
        start = torch.tensor(vectors[: len(classifier.words), : networks.EMBEDDING])
        table = classifier.network.embeddings[0].weight.data
        table[networks.FIRST_ID :, : start.shape[1]] = start
    architecture = "CNN+LSTM" if lstm else "CNN"
    networks.fit(
        classifier.network,
        classifier.encode(rows.texts),
        rows.sides,
        epochs=recipe.epochs,
        stage=f"Training the {architecture} sentence classifier",
        score=lambda: balanced(dev.sides, classifier.probabilities(dev.texts)).value,
    )
    return classifier
