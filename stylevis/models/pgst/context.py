"""How well a word fits its place in a sentence, by a masked language model. Only careful mode asks."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch

from stylevis.runtime import pretrained

MOST_PIECES = 3  # a word that the tokenizer cuts into more gets no score
BATCH = 32
_CONTEXT_PIECES = 100  # on each side of a gap


class Gap(NamedTuple):
    """A place in a sentence, and the words that might fill it."""

    left: str
    right: str
    words: tuple[str, ...]


class _Row(NamedTuple):
    """A sentence with masks in its gap. It scores the words that have as many pieces as it has masks."""

    gap: Gap
    ids: list[int]
    masks: int
    words: dict[str, list[int]]  # the pieces of each


class _Reader:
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
        """The model's head then works on the masked positions alone."""
        output["last_hidden_state"] = output["last_hidden_state"][self.masked][None]

    @torch.inference_mode()
    def read(self, rows: list[list[int]]) -> torch.Tensor:
        """What the output layer would be given at each mask."""
        batch = self.tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        self.masked = batch["input_ids"] == self.tokenizer.mask_token_id
        return self.model(**batch).logits[0]


_shared_reader = cache(_Reader)


class MaskedModel:
    """Probabilities are among the pieces of the corpus's own words, which spares most of the output layer."""

    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.reader = _shared_reader(name)
        self.tokenizer = self.reader.tokenizer
        corpus_pieces = sorted({piece for pieces in self._pieces(words) for piece in pieces})
        self.corpus_weight = self.reader.weight[corpus_pieces]
        self.corpus_bias = self.reader.bias[corpus_pieces]

    def log_probabilities(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """Of each gap's words. A word of several pieces is scored in one pass, with a mask for each piece."""
        rows = [row for gap in gaps for row in self._rows(gap)]
        rows.sort(key=lambda row: len(row.ids))  # so that a batch needs little padding
        found: dict[Gap, dict[str, float]] = {gap: {} for gap in gaps}
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            for row, scores in zip(batch, self._score(batch), strict=True):
                found[row.gap].update(zip(row.words, scores, strict=True))
        return [found[gap] for gap in gaps]

    def _pieces(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self.tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)
        return list(encoded["input_ids"])

    def _rows(self, gap: Gap) -> list[_Row]:
        left, right, *spellings = self._pieces([gap.left.rstrip(), gap.right.lstrip(), *gap.words])
        by_length: dict[int, dict[str, list[int]]] = {}
        for word, pieces in zip(gap.words, spellings, strict=True):
            if 0 < len(pieces) <= MOST_PIECES:
                by_length.setdefault(len(pieces), {})[word] = pieces
        before = [self.tokenizer.cls_token_id, *left[-_CONTEXT_PIECES:]]
        after = [*right[:_CONTEXT_PIECES], self.tokenizer.sep_token_id]
        return [
            _Row(gap, before + [self.tokenizer.mask_token_id] * length + after, length, words)
            for length, words in by_length.items()
        ]

    def _score(self, rows: Sequence[_Row]) -> list[list[float]]:
        """For each row, the log probability of each of its words: the sum over that word's pieces."""
        states = self.reader.read([row.ids for row in rows])
        log_totals = torch.addmm(self.corpus_bias, states, self.corpus_weight.T).logsumexp(dim=1)
        masks = [row.masks for row in rows]
        scores = []
        for row, state, log_total in zip(rows, states.split(masks), log_totals.split(masks), strict=True):
            pieces = torch.tensor(list(row.words.values()))
            logits = (self.reader.weight[pieces] * state).sum(dim=2) + self.reader.bias[pieces]
            scores.append((logits - log_total).sum(dim=1).tolist())
        return scores
