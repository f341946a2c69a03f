"""The paper's two CNN+LSTM networks (its Figures 2 and 3), and the loop that trains any classifier here.

PyTorch's LSTM has no recurrent dropout. Dropout at the same rate on its last state stands in for it.
Padding never reaches a result, so a text scores the same alone as in a batch.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import nn

from stylevis import progress
from stylevis.version import SEED

EMBEDDING = 100
FILTERS = 32
KERNELS = (4, 6, 8)  # a channel for each
POOL = 2
HIDDEN = 256
CHARACTER_KERNEL = 8
CHARACTER_HIDDEN = 125
DROPOUT = 0.5
STATE_DROPOUT = 0.2
LEARNING_RATE = 0.001
BATCH = 128

_EMBEDDING_SPREAD = 0.05  # the standard deviation of a new table
_SCORING_BATCH = 512
_LEAST_BATCH = 4
_LEAST_STEPS = 100  # in an epoch: a small dataset gets smaller batches

PADDING = 0
UNKNOWN = 1
FIRST_ID = 2  # of the words, or of the characters
Ids = Sequence[Sequence[int]]  # no row is empty


class Channel(nn.Module):
    """A convolution, pooling, and an LSTM. With no hidden units, the maximum over time replaces the LSTM."""

    def __init__(self, inputs: int, kernel: int, hidden: int | None, dropout: float) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(inputs, FILTERS, kernel)
        self.dropout = nn.Dropout(dropout)
        self.margins = ((kernel - 1) // 2, kernel // 2)
        if hidden is None:
            self.lstm = None
            self.outputs = FILTERS
        else:
            self.lstm = nn.LSTM(FILTERS, hidden, batch_first=True)
            self.outputs = hidden

    def forward(self, vectors: torch.Tensor, is_token: torch.Tensor) -> torch.Tensor:
        padded = nn.functional.pad(vectors.transpose(1, 2), self.margins)
        maps = self.convolution(padded).relu()
        maps = self.dropout(maps * is_token[:, None])
        if self.lstm is None:
            return maps.amax(dim=2)
        pooled = nn.functional.max_pool1d(maps, POOL, ceil_mode=True)
        states, _ = self.lstm(pooled.transpose(1, 2))
        last = (is_token.sum(dim=1) - 1) // POOL
        return states[torch.arange(len(states)), last]


class SentenceNetwork(nn.Module):
    """The paper gives each channel an embedding table. With `shared_embedding` they have one between them."""

    def __init__(self, words: int, shared_embedding: bool, lstm: bool = True) -> None:
        super().__init__()
        tables = 1 if shared_embedding else len(KERNELS)
        self.embeddings = nn.ModuleList(
            nn.Embedding(words, EMBEDDING, padding_idx=PADDING) for _ in range(tables)
        )
        for table in self.embeddings:
            table.weight.data.mul_(_EMBEDDING_SPREAD)
        hidden = HIDDEN if lstm else None
        self.channels = nn.ModuleList(Channel(EMBEDDING, kernel, hidden, DROPOUT) for kernel in KERNELS)
        self.dropout = nn.Dropout(STATE_DROPOUT)
        self.output = nn.Linear(sum(channel.outputs for channel in self.channels), 1)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        inputs = [table(ids) for table in self.embeddings]
        if len(inputs) == 1:
            inputs = inputs * len(self.channels)
        is_token = ids != PADDING
        states = [channel(vectors, is_token) for channel, vectors in zip(self.channels, inputs, strict=True)]
        return self.output(self.dropout(torch.cat(states, dim=1)))[:, 0]


class CharacterNetwork(nn.Module):
    def __init__(self, characters: int) -> None:
        super().__init__()
        self.characters = characters
        self.channel = Channel(characters - 1, CHARACTER_KERNEL, CHARACTER_HIDDEN, dropout=0)
        self.output = nn.Linear(CHARACTER_HIDDEN, 1)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        one_hot = nn.functional.one_hot(ids, self.characters)[..., 1:].float()  # padding has no column
        return self.output(self.channel(one_hot, ids != PADDING))[:, 0]


def _batches(
    ids: Ids, size: int, rng: np.random.Generator | None = None
) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
    """Yield rows of like length together, as their positions and their padded ids. With a generator, shuffled."""
    lengths = np.array([len(row) for row in ids])
    starts = np.arange(0, len(ids), size)
    if rng is None:
        order = np.argsort(lengths, kind="stable")
    else:
        order = np.argsort(lengths + rng.random(len(ids)), kind="stable")
        starts = rng.permutation(starts)
    for start in starts:
        chosen = order[start : start + size]
        width = lengths[chosen].max()
        padded = [list(ids[at]) + [PADDING] * (width - lengths[at]) for at in chosen]
        yield chosen, torch.tensor(padded)


def logits(network: nn.Module, ids: Ids, batch: int = _SCORING_BATCH) -> np.ndarray:
    """Return the log-odds of the second label."""
    found = np.empty(len(ids), np.float32)
    network.eval()
    with torch.inference_mode():
        for chosen, padded in _batches(ids, batch):
            found[chosen] = network(padded).float().numpy()
    return found


def probabilities(network: nn.Module, ids: Ids) -> np.ndarray:
    """Return the probability of the second label."""
    return torch.tensor(logits(network, ids)).sigmoid().numpy()


def _balancing_weights(sides: np.ndarray) -> torch.Tensor:
    """Return a weight for each row, such that the two labels count equally."""
    rows_by_side = np.bincount(sides, minlength=2).clip(1)
    weight_by_side = len(sides) / 2 / rows_by_side
    return torch.tensor(weight_by_side[sides], dtype=torch.float32)


def fit(
    network: nn.Module,
    ids: Ids,
    sides: np.ndarray,
    *,
    epochs: int,
    stage: str,
    score: Callable[[], float] | None = None,
    batch: int = BATCH,
    rate: float = LEARNING_RATE,
) -> None:
    """Fit with Adam, with the two labels weighted equally. With `score`, the epoch that scores highest is kept."""
    rng = np.random.default_rng(SEED)
    targets = torch.tensor(sides, dtype=torch.float32)
    weights = _balancing_weights(sides)
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(trainable, rate, fused=True)
    batch = min(batch, max(_LEAST_BATCH, len(ids) // _LEAST_STEPS))
    best_score = -np.inf
    best_state = None
    done = 0
    for _ in range(epochs):
        network.train()
        for chosen, padded in _batches(ids, batch, rng):
            loss = nn.functional.binary_cross_entropy_with_logits(
                network(padded).float(), targets[chosen], weight=weights[chosen]
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            done += len(chosen)
            progress.report(stage, done, epochs * len(ids))
        if score is not None:
            epoch_score = score()
            if epoch_score >= best_score:
                best_score = epoch_score
                best_state = {name: tensor.clone() for name, tensor in network.state_dict().items()}
    if best_state is not None:
        network.load_state_dict(best_state)
    network.eval()
