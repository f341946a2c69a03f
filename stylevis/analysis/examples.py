"""A dataset as a classifier sees it: texts, each on one of two sides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis.datasets.dataset import Dataset
from stylevis.language.tokens import tokenize
from stylevis.version import SEED

FOLDS = 5
SMALL_SPLIT = 100  # rows; a test split below this says too little by itself
FEWEST_ROWS = 2 * FOLDS

Fold = tuple[np.ndarray, np.ndarray]  # the examples to fit on, and those to score


@dataclass(frozen=True)
class Examples:
    """The texts with their labels. A pair gives two: all the sources come first, then the targets in order."""

    texts: list[str]
    side: np.ndarray  # 0 for the source or first label, 1 for the target or second
    row: np.ndarray
    split: np.ndarray
    group: np.ndarray | None
    paired: bool
    unit: np.ndarray  # shared by duplicates of a source or text, which stay together in folds and resamples
    languages: Sequence[str] = ()

    @classmethod
    def of(cls, dataset: Dataset) -> "Examples":
        rows, index = dataset.rows, np.arange(len(dataset))
        split = rows["split"].to_numpy("U5")
        unit = pd.factorize(rows[dataset.text_columns[0]].map(lambda text: " ".join(tokenize(text))))[0]
        languages = dataset.languages.tolist()
        if dataset.paired:
            texts = rows["source"].tolist() + rows["target"].tolist()
            side = np.repeat([0, 1], len(rows))
            return cls(
                texts, side, np.tile(index, 2), np.tile(split, 2), None, True, np.tile(unit, 2), languages * 2
            )
        side = (rows["label"] != dataset.info.styles[0]).to_numpy(int)
        group = pd.factorize(rows["group"], use_na_sentinel=False)[0] if dataset.has_groups else None
        return cls(rows["text"].tolist(), side, index, split, group, False, unit, languages)

    def where(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.split == split)

    def has_both_sides(self, index: np.ndarray) -> bool:
        return len(np.unique(self.side[index])) == 2

    def is_large_enough(self, split: str) -> bool:
        index = self.where(split)
        return len(np.unique(self.unit[index])) >= SMALL_SPLIT and self.has_both_sides(index)

    def tests_unseen_groups(self) -> bool:
        group = self.group
        return group is not None and not np.isin(group[self.where("test")], group[self.where("train")]).any()

    def too_few(self) -> str | None:
        """Return why no classifier can be fitted and scored here, if none can."""
        needed = FEWEST_ROWS if self.paired else FOLDS
        have = min(len(np.unique(self.unit[self.side == side])) for side in (0, 1))
        if have >= needed:
            return None
        what = "pairs" if self.paired else "texts of each label"
        return f"A classifier needs at least {needed} {what}, and there are {have}, repeats aside. Add more rows."

    def folds(self) -> tuple[list[Fold], str]:
        """Return the folds, and the method in a sentence. Small splits are cross-validated."""
        if self.is_large_enough("train") and self.is_large_enough("test"):
            unseen = ", whose groups are unseen" if self.tests_unseen_groups() else ""
            return [(self.where("train"), self.where("test"))], f"Fitted on train and scored on test{unseen}."
        why = f"since train or test has under {SMALL_SPLIT} rows or only one label."
        if folds := self.group_folds():
            return folds, f"Cross-validated {len(folds)}-fold by group, {why}"
        by = "pair" if self.paired else "row"
        return self.row_folds(), f"Cross-validated five-fold by {by}, with repeats in one fold, {why}"

    def row_folds(self) -> list[Fold]:
        random = np.random.default_rng(SEED)
        fold = np.full(self.unit.max() + 1, -1)
        for side in (0, 1):
            units = np.unique(self.unit[self.side == side])
            units = units[fold[units] < 0]
            fold[units] = random.permutation(len(units)) % FOLDS
        return self._folds(fold[self.unit])

    def group_folds(self) -> list[Fold]:
        """Return folds that score only groups that they were not fitted on; none if groups are too few."""
        if self.group is None:
            return []
        # Folds are stratified by each group's majority label.
        majority = np.bincount(self.group, self.side) > np.bincount(self.group) / 2
        count = int(min(FOLDS, majority.sum(), (~majority).sum())) or min(FOLDS, len(majority))
        shuffled = np.random.default_rng(SEED).permutation(len(majority))
        fold = np.empty(len(majority), int)
        fold[shuffled[np.argsort(majority[shuffled], kind="stable")]] = np.arange(len(majority)) % count
        folds = self._folds(fold[self.group])
        return folds if all(self.has_both_sides(train) for train, _ in folds) else []

    def _folds(self, fold: np.ndarray) -> list[Fold]:
        """Turn fold numbers into folds. Duplicates of a fold's test texts are left out of its training set."""
        tests = [np.flatnonzero(fold == number) for number in np.unique(fold)]
        return [
            (np.flatnonzero((fold != fold[test[0]]) & ~np.isin(self.unit, self.unit[test])), test)
            for test in tests
        ]
