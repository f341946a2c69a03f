"""A causal model's perplexity on a set of texts: for each token, over the whole set."""

from collections.abc import Sequence

import numpy as np
import torch

from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained

_BATCH_TOKENS = 512


def surprisals(texts: Sequence[str], name: str = pretrained.GPT2, progress: Progress = silent) -> np.ndarray:
    """A row for each text: its nats and its tokens. Each follows an end token; a long one goes in windows."""
    tokenizer, model = pretrained.load(name, "AutoModelForCausalLM", progress)
    window, start_token = model.config.max_position_embeddings - 1, tokenizer.eos_token_id
    encoded = tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True, verbose=False)[
        "input_ids"
    ]
    rows = [
        (number, ids[at : at + window])
        for number, ids in enumerate(encoded)
        for at in range(0, len(ids), window)
    ]
    rows.sort(key=lambda row: -len(row[1]))
    found, done = np.zeros((len(texts), 2)), 0
    while done < len(rows):
        progress("Measuring perplexity", done, len(rows))
        width = len(rows[done][1])
        batch = rows[done : done + max(1, _BATCH_TOKENS // width)]
        targets = torch.tensor([ids + [-100] * (width - len(ids)) for _, ids in batch])
        inputs = torch.nn.functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=start_token)
        with torch.inference_mode():
            logits = model(inputs, use_cache=False).logits
            losses = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), targets.flatten(), reduction="none"
            )
        for (number, ids), nats in zip(batch, losses.view_as(targets).sum(dim=1).tolist(), strict=True):
            found[number] += (nats, len(ids))
        done += len(batch)
    return found


def perplexity(rows: np.ndarray) -> float | None:
    nats, tokens = rows.sum(axis=0)
    return float(np.exp(nats / tokens)) if tokens else None
