"""The paper's two CNN+LSTM networks (its Figures 2 and 3), and the loop that trains any classifier here.

PyTorch's LSTM has no recurrent dropout. Dropout at the same rate on its last state stands in for it.
Padding never reaches a result, so a text scores the same alone as in a batch.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import nn

from stylevis.progress import Progress, silent
from stylevis.version import SEED

EMBEDDING, FILTERS, KERNELS, POOL, HIDDEN, CHARACTER_HIDDEN = 100, 32, (4, 6, 8), 2, 256, 125
DROPOUT, STATE_DROPOUT, LEARNING_RATE, BATCH = 0.5, 0.2, 0.001, 128
Ids = Sequence[Sequence[int]]  # never empty, and 0 is for padding


class Channel(nn.Module):
    """A convolution, pooling, and an LSTM. With no hidden units, the maximum over time replaces the LSTM."""

    def __init__(self, inputs: int, kernel: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.convolution, self.dropout = nn.Conv1d(inputs, FILTERS, kernel), nn.Dropout(dropout)
        self.lstm = nn.LSTM(FILTERS, hidden, batch_first=True) if hidden else None
        self.margins = ((kernel - 1) // 2, kernel // 2)

    def forward(self, vectors: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        padded = nn.functional.pad(vectors.transpose(1, 2), self.margins)
        maps = self.dropout(self.convolution(padded).relu() * real[:, None])
        if self.lstm is None:
            return maps.amax(dim=2)
        states = self.lstm(nn.functional.max_pool1d(maps, POOL, ceil_mode=True).transpose(1, 2))[0]
        return states[torch.arange(len(states)), (real.sum(dim=1) - 1) // POOL]


class SentenceNetwork(nn.Module):
    def __init__(self, words: int, shared_embedding: bool, lstm: bool = True) -> None:
        super().__init__()
        tables = 1 if shared_embedding else len(KERNELS)
        self.embeddings = nn.ModuleList(nn.Embedding(words, EMBEDDING, padding_idx=0) for _ in range(tables))
        for table in self.embeddings:
            table.weight.data.mul_(0.05)
        self.channels = nn.ModuleList(Channel(EMBEDDING, size, HIDDEN * lstm, DROPOUT) for size in KERNELS)
        self.dropout = nn.Dropout(STATE_DROPOUT)
        self.output = nn.Linear(len(KERNELS) * (HIDDEN if lstm else FILTERS), 1)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        vectors = [table(ids) for table in self.embeddings]
        states = [channel(vectors[at % len(vectors)], ids > 0) for at, channel in enumerate(self.channels)]
        return self.output(self.dropout(torch.cat(states, dim=1)))[:, 0]


class CharacterNetwork(nn.Module):
    def __init__(self, characters: int) -> None:
        super().__init__()
        self.characters = characters
        self.channel = Channel(characters - 1, KERNELS[-1], CHARACTER_HIDDEN, dropout=0)
        self.output = nn.Linear(CHARACTER_HIDDEN, 1)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        one_hot = nn.functional.one_hot(ids, self.characters)[..., 1:].float()
        return self.output(self.channel(one_hot, ids > 0))[:, 0]


def _batches(
    ids: Ids, size: int, rng: np.random.Generator | None = None
) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
    """Rows of like length together; in a random order if there is a generator."""
    lengths = np.array([len(row) for row in ids])
    order = np.argsort(lengths + (rng.random(len(ids)) if rng else 0), kind="stable")
    starts = np.arange(0, len(ids), size)
    for start in rng.permutation(starts) if rng else starts:
        chosen = order[start : start + size]
        width = lengths[chosen].max()
        yield chosen, torch.tensor([[*ids[at], *[0] * (width - lengths[at])] for at in chosen])


def logits(network: nn.Module, ids: Ids, batch: int = 512) -> np.ndarray:
    """The log-odds of the second label."""
    found = np.empty(len(ids), np.float32)
    network.eval()
    with torch.inference_mode():
        for chosen, padded in _batches(ids, batch):
            found[chosen] = network(padded).float().numpy()
    return found


def fit(
    network: nn.Module,
    ids: Ids,
    sides: np.ndarray,
    epochs: int,
    stage: str,
    progress: Progress = silent,
    score: Callable[[], float] | None = None,
    batch: int = BATCH,
    rate: float = LEARNING_RATE,
) -> None:
    """Adam, with the two labels weighted equally. With `score`, the epoch that scores highest is kept."""
    rng, targets = np.random.default_rng(SEED), torch.tensor(sides, dtype=torch.float32)
    weights = torch.tensor(len(sides) / 2 / np.bincount(sides, minlength=2).clip(1), dtype=torch.float32)[
        sides
    ]
    optimiser = torch.optim.Adam([p for p in network.parameters() if p.requires_grad], rate, fused=True)
    batch = min(batch, max(4, len(ids) // 100))  # a small dataset still needs a few hundred steps
    best, kept, done = -np.inf, None, 0
    for _ in range(epochs):
        network.train()
        for chosen, padded in _batches(ids, batch, rng):
            loss = nn.functional.binary_cross_entropy_with_logits(
                network(padded).float(), targets[chosen], weights[chosen]
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            progress(stage, done := done + len(chosen), epochs * len(ids))
        if score and (now := score()) >= best:
            best, kept = now, {name: tensor.clone() for name, tensor in network.state_dict().items()}
    if kept:
        network.load_state_dict(kept)
    network.eval()
