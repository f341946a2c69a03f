"""Exact duplicates by tokens, across splits and within one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stylevis.analysis.audit.check import Audited, Fault, RowCheck
from stylevis.datasets.dataset import is_reference

NONE = -1
# A split, one that it must not repeat, and why.
DISJOINT_SPLITS = (
    ("test", "train", "A model can memorise them, which inflates its test score."),
    ("dev", "train", "A model can memorise them, which inflates its dev score."),
    ("test", "dev", "Settings that were chosen on dev then inflate the test score."),
)


def first_with_key(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each row, return the position of the first of `among` that has its key, or NONE."""
    positions = np.flatnonzero(among)
    positions = positions[~pd.Index(keys[positions]).duplicated()]
    return np.append(positions, NONE)[pd.Index(keys[positions]).get_indexer(keys)]


class Leak(RowCheck):
    kind = "leak"
    title = "Leaks between splits"
    remedy = "Drop leaked rows"
    is_usual = True
    rank = 3

    def faults(self, audited: Audited) -> Iterator[Fault]:
        splits = audited.dataset.rows["split"].to_numpy()
        reported = np.zeros(len(splits), bool)
        for split, other, harm in DISJOINT_SPLITS:
            twins = first_with_key(audited.keys, splits == other)
            leaked = (twins != NONE) & (splits == split) & ~reported
            reported |= leaked
            yield Fault(
                leaked, f"of {split} also in {other}.", f"{harm} Drop them from {split}.", twins=twins
            )


class Duplicate(RowCheck):
    kind = "duplicate"
    title = "Duplicates"
    remedy = "Drop duplicates"
    is_usual = True
    rank = 18

    def faults(self, audited: Audited) -> Iterator[Fault]:
        dataset = audited.dataset
        # Rows that differ in a further reference are not duplicates.
        columns = [each for each in dataset.rows if each in ("split", "label") or is_reference(each)]
        keys = pd.util.hash_pandas_object(dataset.rows[columns].assign(key=audited.keys), index=False)
        twins = first_with_key(keys.to_numpy(), np.ones(len(keys), bool))
        yield Fault(
            twins != np.arange(len(keys)),
            "repeating an earlier row of the same split.",
            "Repeats weigh more in every mean and in training. Keep one of each, unless their frequency matters.",
            twins=twins,
        )
