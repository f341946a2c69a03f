"""Texts with one of two labels, and how well a classifier tells them apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stylevis.datasets.dataset import Dataset
from stylevis.evaluation.bootstrap import Estimate

Predictor = Callable[[Sequence[str]], np.ndarray]  # texts in, the probability of the second label out
SCORED_ROWS = 20_000
FEWEST_GROUPS = 10  # of each label, for an accuracy over whole groups


@dataclass(frozen=True, eq=False)
class Labelled:
    texts: list[str]
    sides: np.ndarray  # 0 or 1

    @classmethod
    def of(cls, dataset: Dataset, split: str, most: int | None = None) -> "Labelled":
        """Return a seeded sample of a split. A pair gives its source as side 0 and its target as side 1."""
        rows = dataset.select(split)
        rows = rows.iloc[Dataset.sample_positions(len(rows), most or len(rows))]
        if dataset.paired:
            return cls([*rows["source"], *rows["target"]], np.repeat([0, 1], len(rows)))
        return cls(rows["text"].tolist(), (rows["label"] == dataset.info.styles[1]).to_numpy(int))


def balanced(sides: np.ndarray, probabilities: np.ndarray) -> Estimate:
    """Return the mean of the two labels' recalls, with a normal 95% interval over rows."""
    right = [(probabilities[sides == side] > 0.5) == side for side in (0, 1)]
    value = float(np.mean([each.mean() for each in right]))
    margin = 1.96 * float(np.sqrt(sum(each.var() / len(each) for each in right))) / 2
    return Estimate(value, max(value - margin, 0), min(value + margin, 1))


@dataclass(frozen=True)
class Accuracies:
    usual: Estimate
    unseen_groups: Estimate | None  # only where the test split holds whole groups, such as authors
    whole_groups: Estimate | None = None  # of those groups, each by the mean score of its texts

    @classmethod
    def measure(cls, predictor: Predictor, dataset: Dataset, most: int = SCORED_ROWS) -> "Accuracies":
        def on(split: str) -> Estimate:
            rows = Labelled.of(dataset, split, most)
            return balanced(rows.sides, predictor(rows.texts))

        if not holds_out_groups(dataset):
            return cls(on("test"), None)
        test = dataset.select("test")
        test = test.iloc[Dataset.sample_positions(len(test), most)]
        scored = test.assign(
            side=(test["label"] == dataset.info.styles[1]).astype(int), score=predictor(test["text"].tolist())
        )
        unseen = balanced(scored["side"].to_numpy(), scored["score"].to_numpy())
        groups = scored.groupby(["group", "side"])["score"].mean().reset_index()
        if (np.bincount(groups["side"], minlength=2) < FEWEST_GROUPS).any():
            return cls(on("dev"), unseen)
        return cls(on("dev"), unseen, balanced(groups["side"].to_numpy(), groups["score"].to_numpy()))


def holds_out_groups(dataset: Dataset) -> bool:
    if not dataset.has_groups:
        return False
    return not set(dataset.select("test")["group"].dropna()) & set(dataset.select("train")["group"].dropna())
