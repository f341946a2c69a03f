"""What a sentence means, and each word in it, by a sentence encoder. Only careful mode asks."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch.nn import functional

from stylevis.language.embeddings import BATCH, Encoder, pool
from stylevis.models.requests import Slot

_SENSE_DEPTH = 2 / 3  # of the layers, where sound swaps stood out better than at the last


class _Reading(NamedTuple):
    embedding: torch.Tensor
    states: torch.Tensor  # a row for each piece
    offsets: torch.Tensor  # each piece's start and end in the text

    def sense(self, start: int, end: int) -> torch.Tensor:
        starts, ends = self.offsets.T
        return self.states[(starts < end) & (ends > start)].sum(dim=0)


class Readings:
    """Texts that the encoder has read, once each."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._of: dict[str, _Reading] = {}

    @torch.inference_mode()
    def read(self, texts: Iterable[str]) -> None:
        new = sorted(set(texts) - self._of.keys(), key=lambda text: (len(text), text))
        for at in range(0, len(new), BATCH):
            chosen = new[at : at + BATCH]
            batch = self.encoder.tokenize(chosen)
            offsets = torch.tensor([encoding.offsets for encoding in batch.encodings])
            layers = self.encoder.model(**batch, output_hidden_states=True).hidden_states
            embeddings = pool(layers[-1], batch)
            states = layers[int(len(layers) * _SENSE_DEPTH)]
            self._of.update(zip(chosen, map(_Reading, embeddings, states, offsets), strict=True))

    def similarity(self, text: str, other: str) -> float:
        return _cosine(self._of[text].embedding, self._of[other].embedding)

    def shift(self, text: str, slot: Slot, swapped: str, word: str) -> float:
        """Return the distance from the slot's sense to that of the word in its place, as 1 − cosine.

        The article may differ too.
        """
        end = slot.end + len(swapped) - len(text)
        old = self._of[text].sense(slot.start, slot.end)
        new = self._of[swapped].sense(end - len(word), end)
        return 1 - _cosine(old, new)


def _cosine(first: torch.Tensor, second: torch.Tensor) -> float:
    return float(functional.cosine_similarity(first, second, dim=0))
