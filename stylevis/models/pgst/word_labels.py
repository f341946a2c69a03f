"""The word classifiers of the paper's section 3.4, which learn each word's label from its rates in the corpus.

Each gives the probability of the second label for every word of the vocabulary, seen in the corpus or not.
"""

from collections import Counter

import numpy as np
import torch

from stylevis.models.pgst import networks
from stylevis.models.pgst.vocabulary import WordIndex
from stylevis.version import SEED

EPOCHS = 10
MOST_CHARACTERS = 200  # in the alphabet
_LONGEST_WORD = 30  # characters; the rest are cut off
_DRAWS_A_WORD = 16  # on average


def _examples(vocabulary: WordIndex) -> tuple[np.ndarray, np.ndarray]:
    """Return labelled words, repeated by the root of their counts. Every use of each would drown the rarer ones."""
    words = vocabulary.labelled()
    weights = np.sqrt(vocabulary.counts[words].sum(axis=1))
    repeats = np.ceil(weights / weights.mean() * _DRAWS_A_WORD).astype(int)
    drawn = np.repeat(words, repeats)
    sides = (vocabulary.leans[drawn] > 0).astype(int)
    return drawn, sides


def by_characters(vocabulary: WordIndex) -> np.ndarray:
    common = Counter("".join(vocabulary.words)).most_common(MOST_CHARACTERS)
    alphabet = {character: at for at, (character, _) in enumerate(common, networks.FIRST_ID)}

    def spell(word: str) -> list[int]:
        return [alphabet.get(character, networks.UNKNOWN) for character in word[:_LONGEST_WORD]]

    spellings = [spell(word) for word in vocabulary.words]
    drawn, sides = _examples(vocabulary)
    torch.manual_seed(SEED)
    network = networks.CharacterNetwork(networks.FIRST_ID + len(alphabet))
    examples = [spellings[at] for at in drawn]
    networks.fit(network, examples, sides, epochs=EPOCHS, stage="Training the word classifier")
    return networks.probabilities(network, spellings)


def by_vectors(vocabulary: WordIndex, vectors: np.ndarray) -> np.ndarray:
    """Train the word-based classifier that the paper compares with. It names no architecture; this one is linear."""
    from sklearn.linear_model import LogisticRegression

    drawn, sides = _examples(vocabulary)
    regression = LogisticRegression(class_weight="balanced").fit(vectors[drawn], sides)
    return regression.predict_proba(vectors)[:, 1]
