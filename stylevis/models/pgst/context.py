"""How well a word fits its place in a sentence, by a masked language model."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch

from stylevis.runtime import pretrained

MOST_PIECES, BATCH, _SIDE_TOKENS = 3, 32, 100


class Gap(NamedTuple):
    left: str
    right: str
    words: tuple[str, ...]


class _Reader:
    """The model up to its output layer, which is kept aside. Every PGST model of a language shares one."""

    def __init__(self, name: str) -> None:
        self.tokenizer, self.model = pretrained.load(name, "AutoModelForMaskedLM")
        output = self.model.get_output_embeddings()
        self.weight, self.bias = output.weight.detach(), output.bias.detach()
        self.model.set_submodule(
            next(n for n, m in self.model.named_modules() if m is output), torch.nn.Identity()
        )
        self.model.base_model.register_forward_hook(self._keep_masked)
        self.masked = torch.empty(0)

    def _keep_masked(self, module: object, inputs: object, output: dict[str, torch.Tensor]) -> None:
        output["last_hidden_state"] = output["last_hidden_state"][self.masked][None]

    @torch.inference_mode()
    def read(self, rows: list[list[int]]) -> torch.Tensor:
        """What the output layer would be given at each mask."""
        batch = self.tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        self.masked = batch["input_ids"] == self.tokenizer.mask_token_id
        return self.model(**batch).logits[0]


_reader = cache(_Reader)


class MaskedModel:
    """Probabilities are among the pieces of the corpus's own words, which spares most of the output layer."""

    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.reader = _reader(name)
        self.tokenizer, self.weight, self.bias = self.reader.tokenizer, self.reader.weight, self.reader.bias
        usual = sorted({piece for pieces in self._pieces(words) for piece in pieces})
        self.usual_weight, self.usual_bias = self.weight[usual], self.bias[usual]

    def _pieces(self, texts: Sequence[str]) -> list[list[int]]:
        return list(
            self.tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)["input_ids"]
        )

    def log_probabilities(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """Of each gap's words. A word of several pieces is scored in one pass, with a mask for each piece."""
        tokenizer, rows = self.tokenizer, []
        for number, gap in enumerate(gaps):
            left, right, *spelt = self._pieces([gap.left.rstrip(), gap.right.lstrip(), *gap.words])
            by_length: dict[int, dict[str, list[int]]] = {}
            for word, pieces in zip(gap.words, spelt, strict=True):
                by_length.setdefault(len(pieces), {})[word] = pieces
            for length, words in by_length.items():
                if 0 < length <= MOST_PIECES:
                    masks = [tokenizer.mask_token_id] * length
                    middle = [*left[-_SIDE_TOKENS:], *masks, *right[:_SIDE_TOKENS]]
                    rows.append(
                        ([tokenizer.cls_token_id, *middle, tokenizer.sep_token_id], number, length, words)
                    )
        rows.sort(key=lambda row: len(row[0]))
        found: list[dict[str, float]] = [{} for _ in gaps]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            features = self.reader.read([ids for ids, *_ in batch])
            totals = torch.addmm(self.usual_bias, features, self.usual_weight.T).logsumexp(dim=1)
            lengths = [length for _, _, length, _ in batch]
            for (_, number, _, words), own, total in zip(
                batch, features.split(lengths), totals.split(lengths), strict=True
            ):
                ids = torch.tensor(list(words.values()))
                scores = ((self.weight[ids] * own).sum(dim=2) + self.bias[ids] - total).sum(dim=1)
                found[number].update(zip(words, scores.tolist(), strict=True))
        return found
