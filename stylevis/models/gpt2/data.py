"""A task's pairs, and their batches of token sequences: `start source separator target end`."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stylevis.datasets.dataset import Dataset
from stylevis.datasets.trainable import obstacle
from stylevis.errors import StyleVisError
from stylevis.evaluation.rows import Rows
from stylevis.language.surface import detokenize, normalise_pair
from stylevis.version import SEED

Pair = tuple[str, str]
SEPARATOR = "\n"
MAX_SIDE_TOKENS = 200
DEFAULT_CONTEXT = 1024  # tokens, for a model that states no limit


class Example(NamedTuple):
    tokens: list[int]
    prompt: int  # how many of them the loss leaves out


def encode(tokenizer: Any, text: str) -> list[int]:
    """Encode a text with a leading space, so that its first word is the same token in source and target."""
    spaced = " " + " ".join(text.split())
    return list(tokenizer.encode(spaced, add_special_tokens=False, split_special_tokens=True, verbose=False))


def prompt(tokenizer: Any, source: list[int]) -> list[int]:
    # Attention parks on the first position, so a word that stood there would be hard to copy.
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    return [start, *source, *tokenizer.encode(SEPARATOR, add_special_tokens=False)]


def examples(tokenizer: Any, pairs: Sequence[Pair], context: int = DEFAULT_CONTEXT) -> list[Example]:
    """Encode the pairs, leaving out those with a side over `MAX_SIDE_TOKENS` or too long for the model's context."""
    encoded = []
    for pair in pairs:
        source, target = (encode(tokenizer, text) for text in pair)
        prefix = prompt(tokenizer, source)
        tokens = [*prefix, *target, tokenizer.eos_token_id]
        if max(len(source), len(target)) <= MAX_SIDE_TOKENS and len(tokens) <= context:
            encoded.append(Example(tokens, len(prefix)))
    return encoded


def oversample(tasks: Sequence[Sequence[Pair]]) -> list[Pair]:
    """Return the paper's mixture: the largest task once, and each smaller one repeated to the same size."""
    largest = max(map(len, tasks))
    return [pair for task in tasks for pair in islice(cycle(task), largest)]


def context_length(config: Any) -> int:
    return getattr(config, "max_position_embeddings", DEFAULT_CONTEXT)


def batches(examples: Sequence[Example], tokens: int, epochs: int, seed: int) -> list[list[Example]]:
    """Return shuffled batches of similar length, so that little is spent on padding."""
    generator = random.Random(seed)
    ordered = []
    for _ in range(epochs):
        shuffled = generator.sample(list(examples), len(examples))
        epoch: list[list[Example]] = [[]]
        for example in sorted(shuffled, key=lambda each: len(each.tokens)):
            padded_size = (len(epoch[-1]) + 1) * len(example.tokens)  # of the last batch, with this one in it
            if epoch[-1] and padded_size > tokens:
                epoch.append([])
            epoch[-1].append(example)
        ordered += generator.sample(epoch, len(epoch))
    return ordered


DEV_PAIRS = 100
EXTRA_REPEATS = 3


@dataclass(frozen=True)
class Task:
    """A paired dataset as a transfer task: its direction, its budget, and the pairs to train and score on."""

    dataset: Dataset
    reverse: bool = False
    pairs: int | None = None  # the budget
    level: bool = False  # whether to normalise case and spacing
    extra: Dataset | None = None  # more training pairs, already in the direction of the transfer
    extra_repeats: int = EXTRA_REPEATS

    def __post_init__(self) -> None:
        if not self.dataset.paired:
            raise StyleVisError(
                f"{self.dataset.name} is unpaired, and this model learns from pairs. Choose a paired dataset."
            )
        if reason := obstacle(self.dataset.info):
            raise StyleVisError(
                f"{reason}, and training needs all three splits. Add its files again with --resplit, and with at "
                "least 10 pairs."
            )
        if self.extra and not self.extra.paired:
            raise StyleVisError(
                "That file is unpaired. Give --extra a table with a source and a target column."
            )

    @property
    def size(self) -> int:
        """Return how many of the dataset's pairs it trains on."""
        available = self.dataset.info.splits["train"]
        return min(self.pairs or available, available)

    def rows(self, split: str, limit: int | None) -> pd.DataFrame:
        """Return a seeded sample of a split. A larger sample contains every smaller one."""
        rows = self.dataset.select(split)
        return rows.iloc[np.random.default_rng(SEED).permutation(len(rows))[:limit]]

    def _pairs(self, split: str, limit: int | None) -> list[Pair]:
        rows = self.rows(split, limit)
        pairs = list(zip(rows["source"], rows["target"], strict=True))
        if self.level:
            pairs = [normalise_pair(*pair) for pair in pairs]
        return [(target, source) for source, target in pairs] if self.reverse else pairs

    def train(self) -> list[Pair]:
        extra = (
            list(zip(self.extra.rows["source"], self.extra.rows["target"], strict=True)) if self.extra else []
        )
        return self._pairs("train", self.pairs) + extra * self.extra_repeats

    def dev(self) -> list[Pair]:
        return self._pairs("dev", DEV_PAIRS)

    def test(self, limit: int) -> Rows:
        """Return test rows. Each text is normalised alone, so that nothing of a reference reaches its input."""
        rows = self.rows("test", limit).sort_index()
        if self.level:
            columns = self.dataset.all_text_columns
            rows[columns] = rows[columns].map(detokenize, na_action="ignore")
        return Rows(
            Dataset.build(self.dataset.info, rows), reverse=self.reverse, settings={"lowercase": self.level}
        )
