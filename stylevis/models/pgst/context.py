"""How well a word fits its place in a sentence, by a masked language model. Only careful mode asks."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch

from stylevis.runtime import pretrained

BATCH = 32
_CONTEXT_PIECES = 100  # on each side of a gap


class Gap(NamedTuple):
    """A place in a sentence, and the words that might fill it."""

    left: str
    right: str
    words: tuple[str, ...]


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
        """Return what the output layer would be given at each mask."""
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
        """Return the log probabilities of each gap's words.

        One that the tokenizer splits has none: it would score far too low anywhere.
        """
        rows = {gap: self._row(gap) for gap in gaps}
        in_order = sorted(rows, key=lambda gap: len(rows[gap]))  # so that a batch needs little padding
        found = {}
        for start in range(0, len(in_order), BATCH):
            batch = in_order[start : start + BATCH]
            states = self.reader.read([rows[gap] for gap in batch])
            log_totals = torch.addmm(self.corpus_bias, states, self.corpus_weight.T).logsumexp(dim=1)
            for gap, state, log_total in zip(batch, states, log_totals, strict=True):
                whole = self.whole(gap.words)
                pieces = list(whole.values())
                logits = self.reader.weight[pieces] @ state + self.reader.bias[pieces]
                found[gap] = dict(zip(whole, (logits - log_total).tolist(), strict=True))
        return [found[gap] for gap in gaps]

    def whole(self, words: Sequence[str]) -> dict[str, int]:
        """Return those that are a single piece, each with it."""
        spellings = zip(words, self._pieces(words), strict=True)
        return {word: pieces[0] for word, pieces in spellings if len(pieces) == 1}

    def _pieces(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self.tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)
        return list(encoded["input_ids"])

    def _row(self, gap: Gap) -> list[int]:
        left, right = self._pieces([gap.left.rstrip(), gap.right.lstrip()])
        before = [self.tokenizer.cls_token_id, *left[-_CONTEXT_PIECES:]]
        after = [*right[:_CONTEXT_PIECES], self.tokenizer.sep_token_id]
        return [*before, self.tokenizer.mask_token_id, *after]
