"""A paired dataset as a transfer task: its direction, its budget, and the pairs to train and score on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis.datasets.dataset import Dataset
from stylevis.datasets.trainable import obstacle
from stylevis.errors import StyleVisError
from stylevis.evaluation.rows import Rows
from stylevis.language.surface import detokenize, normalise_pair
from stylevis.models.gpt2.sequences import Pair
from stylevis.version import SEED

DEV_PAIRS = 100
EXTRA_REPEATS = 3


@dataclass(frozen=True)
class Task:
    dataset: Dataset
    reverse: bool = False
    pairs: int | None = None  # the budget
    level: bool = False
    extra: Dataset | None = None  # more training pairs, already in the direction of the transfer
    extra_repeats: int = EXTRA_REPEATS

    def __post_init__(self) -> None:
        if not self.dataset.paired:
            raise StyleVisError(
                f"{self.dataset.name} is unpaired, and GPT-2 learns from pairs. Choose a paired dataset."
            )
        if reason := obstacle(self.dataset.info):
            raise StyleVisError(
                f"{reason}, and training needs all three splits. Add its files again with --resplit, and with at "
                "least 10 pairs."
            )
        if self.extra and not self.extra.paired:
            raise StyleVisError(
                "The further pairs are not paired. --extra needs a table of pairs, with a source and a target "
                "column."
            )
        if self.pairs is not None and self.pairs < 1:
            raise StyleVisError(f"A budget of {self.pairs} pairs trains nothing. Give --pairs at least 1.")

    @property
    def size(self) -> int:
        """Return how many of the dataset's pairs it trains on."""
        available = self.dataset.info.splits["train"]
        return min(self.pairs or available, available)

    def rows(self, split: str, most: int | None) -> pd.DataFrame:
        """Return a seeded sample. A larger budget holds the rows of a smaller one."""
        rows = self.dataset.select(split)
        return rows.iloc[np.random.default_rng(SEED).permutation(len(rows))[:most]]

    def _pairs(self, split: str, most: int | None) -> list[Pair]:
        rows = self.rows(split, most)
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

    def test(self, most: int) -> Rows:
        """Nothing of a reference reaches its input."""
        rows = self.rows("test", most).sort_index()
        if self.level:
            columns = self.dataset.all_text_columns
            rows[columns] = rows[columns].map(detokenize, na_action="ignore")
        return Rows(
            Dataset.build(self.dataset.info, rows), reverse=self.reverse, settings={"lowercase": self.level}
        )
