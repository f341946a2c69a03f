"""Words in context, for careful mode: how well one fits its place, and how far a swap moves the meaning."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch.nn import functional

from stylevis.language.embeddings import BATCH, Encoder, pool
from stylevis.models.requests import Slot
from stylevis.runtime import pretrained

_MASKED_BATCH = 32
_CACHE_SIZE = 20_000
_CONTEXT_PIECES = 100  # on each side of a gap


class Gap(NamedTuple):
    """A place in a sentence, and the words that might fill it."""

    left: str
    right: str
    words: tuple[str, ...]


class _Backbone:
    """The model up to its output layer, which is kept aside. Every PGST model of a language shares one."""

    def __init__(self, name: str) -> None:
        self.tokenizer, self.model = pretrained.load(name, "AutoModelForMaskedLM")
        output_layer = self.model.get_output_embeddings()
        self.weight = output_layer.weight.detach()
        self.bias = output_layer.bias.detach()
        path = next(path for path, module in self.model.named_modules() if module is output_layer)
        self.model.set_submodule(path, torch.nn.Identity())
        self.model.base_model.register_forward_hook(self._keep_masked)
        self.masked = torch.empty(0)

    def _keep_masked(self, module: object, inputs: object, output: dict[str, torch.Tensor]) -> None:
        """Drop the other positions, so that the model's head works on the masks alone."""
        output["last_hidden_state"] = output["last_hidden_state"][self.masked][None]

    @torch.inference_mode()
    def states_at_masks(self, rows: list[list[int]]) -> torch.Tensor:
        """Return what the output layer would be given at each mask."""
        batch = self.tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        self.masked = batch["input_ids"] == self.tokenizer.mask_token_id
        return self.model(**batch).logits[0]


_shared_backbone = cache(_Backbone)


class MaskedModel:
    """A masked language model that normalises over the corpus's word pieces only, which is much faster."""

    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.backbone = _shared_backbone(name)
        self.tokenizer = self.backbone.tokenizer
        corpus_pieces = sorted({piece for pieces in self._pieces(words) for piece in pieces})
        self.corpus_weight = self.backbone.weight[corpus_pieces]
        self.corpus_bias = self.backbone.bias[corpus_pieces]
        self._cache: dict[Gap, dict[str, float]] = {}

    def log_probabilities(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """Return the log probabilities of each gap's words, except those split into pieces, which score too low."""
        if len(self._cache) > _CACHE_SIZE:
            self._cache.clear()
        rows = {gap: self._token_ids(gap) for gap in gaps if gap not in self._cache}
        in_order = sorted(rows, key=lambda gap: len(rows[gap]))  # so that a batch needs little padding
        for start in range(0, len(in_order), _MASKED_BATCH):
            batch = in_order[start : start + _MASKED_BATCH]
            states = self.backbone.states_at_masks([rows[gap] for gap in batch])
            log_totals = torch.addmm(self.corpus_bias, states, self.corpus_weight.T).logsumexp(dim=1)
            for gap, state, log_total in zip(batch, states, log_totals, strict=True):
                ids = self.single_pieces(gap.words)
                pieces = list(ids.values())
                logits = self.backbone.weight[pieces] @ state + self.backbone.bias[pieces]
                self._cache[gap] = dict(zip(ids, (logits - log_total).tolist(), strict=True))
        return [self._cache[gap] for gap in gaps]

    def single_pieces(self, words: Sequence[str]) -> dict[str, int]:
        """Return the words that are a single piece, each with its id."""
        spellings = zip(words, self._pieces(words), strict=True)
        return {word: pieces[0] for word, pieces in spellings if len(pieces) == 1}

    def _pieces(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self.tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)
        return list(encoded["input_ids"])

    def _token_ids(self, gap: Gap) -> list[int]:
        left, right = self._pieces([gap.left.rstrip(), gap.right.lstrip()])
        before = [self.tokenizer.cls_token_id, *left[-_CONTEXT_PIECES:]]
        after = [*right[:_CONTEXT_PIECES], self.tokenizer.sep_token_id]
        return [*before, self.tokenizer.mask_token_id, *after]


_SENSE_DEPTH = 2 / 3  # of the layers, where sound swaps stood out better than at the last


class _Encoded(NamedTuple):
    embedding: torch.Tensor
    states: torch.Tensor  # a row for each piece
    offsets: torch.Tensor  # each piece's start and end in the text

    def sense(self, start: int, end: int) -> torch.Tensor:
        """Return the contextual embedding of the word at those characters."""
        starts, ends = self.offsets.T
        return self.states[(starts < end) & (ends > start)].sum(dim=0)


class ContextualEmbeddings:
    """The embeddings of texts, and of each word in them, by a sentence encoder."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._encoded: dict[str, _Encoded] = {}

    @torch.inference_mode()
    def read(self, texts: Iterable[str]) -> None:
        new = sorted(set(texts) - self._encoded.keys(), key=lambda text: (len(text), text))
        for at in range(0, len(new), BATCH):
            chosen = new[at : at + BATCH]
            batch = self.encoder.tokenize(chosen)
            offsets = torch.tensor([encoding.offsets for encoding in batch.encodings])
            layers = self.encoder.model(**batch, output_hidden_states=True).hidden_states
            embeddings = pool(layers[-1], batch)
            states = layers[int(len(layers) * _SENSE_DEPTH)]
            self._encoded.update(zip(chosen, map(_Encoded, embeddings, states, offsets), strict=True))

    def similarity(self, text: str, other: str) -> float:
        return _cosine(self._encoded[text].embedding, self._encoded[other].embedding)

    def shift(self, text: str, slot: Slot, swapped: str, word: str) -> float:
        """Return the cosine distance from the slot's word to its replacement. The article may differ too."""
        end = slot.end + len(swapped) - len(text)
        old = self._encoded[text].sense(slot.start, slot.end)
        new = self._encoded[swapped].sense(end - len(word), end)
        return 1 - _cosine(old, new)


def _cosine(first: torch.Tensor, second: torch.Tensor) -> float:
    return float(functional.cosine_similarity(first, second, dim=0))
