"""A dataset as a classifier sees it: texts, each on one of two sides."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis.datasets.dataset import SEED, Dataset

FOLDS = 5
SMALL_SPLIT = 100  # rows; a test split below this says too little by itself
FEWEST_ROWS = 2 * FOLDS

Fold = tuple[np.ndarray, np.ndarray]  # the examples to fit on, and those to score


@dataclass(frozen=True)
class Examples:
    """A pair gives two examples. All the sources come first, then the targets in the same order."""

    texts: list[str]
    side: np.ndarray  # 0 for the source or first label, 1 for the target or second
    row: np.ndarray
    split: np.ndarray
    group: np.ndarray | None
    paired: bool

    @classmethod
    def of(cls, dataset: Dataset) -> "Examples":
        rows, index = dataset.rows, np.arange(len(dataset))
        split = rows["split"].to_numpy("U5")
        if dataset.paired:
            texts = rows["source"].tolist() + rows["target"].tolist()
            return cls(texts, np.repeat([0, 1], len(rows)), np.tile(index, 2), np.tile(split, 2), None, True)
        side = (rows["label"] != dataset.info.styles[0]).to_numpy(int)
        group = pd.factorize(rows["group"], use_na_sentinel=False)[0] if dataset.has_groups else None
        return cls(rows["text"].tolist(), side, index, split, group, False)

    def where(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.split == split)

    def both_sides(self, index: np.ndarray) -> bool:
        return len(np.unique(self.side[index])) == 2

    def is_ample(self, split: str) -> bool:
        index = self.where(split)
        return len(index) >= SMALL_SPLIT * (1 + self.paired) and self.both_sides(index)

    def tests_unseen_groups(self) -> bool:
        group = self.group
        return group is not None and not np.isin(group[self.where("test")], group[self.where("train")]).any()

    def too_few(self) -> str | None:
        """Why no classifier can be fitted and scored here, if none can."""
        needed = FEWEST_ROWS if self.paired else FOLDS
        if (have := int(np.bincount(self.side, minlength=2).min())) >= needed:
            return None
        what = "pairs" if self.paired else "texts of each label"
        return f"A classifier needs at least {needed} {what}, and there are {have}. Add more rows."

    def folds(self) -> tuple[list[Fold], str]:
        """Train against test where both are ample, and cross-validation where not; and which, in words."""
        if self.is_ample("train") and self.is_ample("test"):
            unseen = ", whose groups are unseen" * self.tests_unseen_groups()
            return [(self.where("train"), self.where("test"))], f"Fitted on train and scored on test{unseen}."
        why = f"since train or test has under {SMALL_SPLIT} rows or only one label."
        if folds := self.group_folds():
            return folds, f"Cross-validated {len(folds)}-fold by group, {why}"
        return self.row_folds(), f"Cross-validated five-fold by {'pair' if self.paired else 'row'}, {why}"

    def row_folds(self) -> list[Fold]:
        random = np.random.default_rng(SEED)
        fold = np.empty(len(self.side), int)
        for side in (0, 1):
            fold[self.side == side] = random.permutation((self.side == side).sum()) % FOLDS
        return _folds(fold[self.row])

    def group_folds(self) -> list[Fold]:
        """Folds that score only groups that they were not fitted on; none if groups are too few."""
        if self.group is None:
            return []
        leaning = np.bincount(self.group, self.side) > np.bincount(self.group) / 2
        count = int(min(FOLDS, leaning.sum(), (~leaning).sum())) or min(FOLDS, len(leaning))
        shuffled = np.random.default_rng(SEED).permutation(len(leaning))
        fold = np.empty(len(leaning), int)
        fold[shuffled[np.argsort(leaning[shuffled], kind="stable")]] = np.arange(len(leaning)) % count
        folds = _folds(fold[self.group])
        return folds if all(self.both_sides(train) for train, _ in folds) else []


def _folds(fold: np.ndarray) -> list[Fold]:
    return [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in np.unique(fold)]
