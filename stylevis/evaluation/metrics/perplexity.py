"""A causal model's perplexity on a set of texts: for each token, over the whole set."""

from collections.abc import Sequence

import numpy as np

from stylevis import progress
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.runtime import pretrained

_BATCH_TOKENS = 512
_PADDING = -100  # which the loss ignores


class Perplexity(Metric):
    name = "perplexity"
    title = "perplexity"
    summary = "Perplexity is GPT-2's, for each token over all the outputs."
    higher_is_better = False
    decimals = 0
    needs = (Need.ENGLISH,)
    rank = 44

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        return surprisals(system.outputs)

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        nats, tokens = sums.T
        return np.asarray(np.exp(nats / np.where(tokens, tokens, np.nan)))

    def signature(self, rows: Rows) -> str:
        return f"perplexity:{pretrained.signature(pretrained.GPT2)}"


def surprisals(texts: Sequence[str]) -> np.ndarray:
    """Return a row for each text: its nats and its tokens. Each follows an end token; a long one goes in windows."""
    import torch

    tokenizer, model = pretrained.shared(pretrained.GPT2, "AutoModelForCausalLM")
    window, start_token = model.config.max_position_embeddings - 1, tokenizer.eos_token_id
    places = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    encoded = tokenizer(list(places), add_special_tokens=False, split_special_tokens=True, verbose=False)[
        "input_ids"
    ]
    rows = [
        (number, ids[at : at + window])
        for number, ids in enumerate(encoded)
        for at in range(0, len(ids), window)
    ]
    rows.sort(key=lambda row: -len(row[1]))
    found, done = np.zeros((len(places), 2)), 0
    while done < len(rows):
        progress.report("Measuring perplexity", done, len(rows))
        width = len(rows[done][1])
        batch = rows[done : done + max(1, _BATCH_TOKENS // width)]
        targets = torch.tensor([ids + [_PADDING] * (width - len(ids)) for _, ids in batch])
        inputs = torch.nn.functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=start_token)
        with torch.inference_mode():
            logits = model(inputs, use_cache=False).logits
            losses = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), targets.flatten(), reduction="none"
            )
        for (number, ids), nats in zip(batch, losses.view_as(targets).sum(dim=1).tolist(), strict=True):
            found[number] += (nats, len(ids))
        done += len(batch)
    return found[[places[text] for text in texts]]
