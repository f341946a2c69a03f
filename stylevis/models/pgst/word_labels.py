"""The word classifiers of the paper's section 3.4, which learn each word's label from its rates in the corpus.

Each gives the probability of the second label for every word of the vocabulary, seen in the corpus or not.
"""

from collections import Counter

import numpy as np
import torch

from stylevis.models.pgst import networks
from stylevis.models.pgst.vocabulary import Vocabulary
from stylevis.progress import Progress, silent
from stylevis.version import SEED

EPOCHS, MOST_CHARACTERS = 10, 200
_DRAWS_A_WORD = 16


def _examples(vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """Labelled words, repeated by the root of their counts. Every use of each would drown the rarer ones."""
    words = vocabulary.labelled()
    weights = np.sqrt(vocabulary.counts[words].sum(axis=1))
    drawn = np.repeat(words, np.ceil(weights / weights.mean() * _DRAWS_A_WORD).astype(int))
    return drawn, (vocabulary.leans[drawn] > 0).astype(int)


def by_characters(vocabulary: Vocabulary, progress: Progress = silent) -> np.ndarray:
    common = Counter("".join(vocabulary.words)).most_common(MOST_CHARACTERS)
    alphabet = {character: at for at, (character, _) in enumerate(common, 2)}
    spelt = [[alphabet.get(character, 1) for character in word[:30]] for word in vocabulary.words]
    drawn, sides = _examples(vocabulary)
    torch.manual_seed(SEED)
    network = networks.CharacterNetwork(len(alphabet) + 2)
    networks.fit(
        network, [spelt[at] for at in drawn], sides, EPOCHS, "Training the word classifier", progress
    )
    return torch.tensor(networks.logits(network, spelt)).sigmoid().numpy()


def by_vectors(vocabulary: Vocabulary, vectors: np.ndarray) -> np.ndarray:
    """The word-based classifier that the paper compares with. It names no architecture; this one is linear."""
    from sklearn.linear_model import LogisticRegression

    drawn, sides = _examples(vocabulary)
    return LogisticRegression(class_weight="balanced").fit(vectors[drawn], sides).predict_proba(vectors)[:, 1]
