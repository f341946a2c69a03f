"""Seeded train, dev and test splits for rows that came without any."""

import numpy as np
import pandas as pd

from stylevis.version import SEED

HELD_OUT = 0.1


def seeded_splits(rows: pd.DataFrame) -> np.ndarray:
    """Split 80/10/10, with the repeats of a source in one split.

    Where there are groups, test holds whole ones, so it measures unseen authors; dev is drawn by row
    from the others, and measures seen ones.
    """
    random = np.random.default_rng(SEED)
    codes, distinct = pd.factorize(rows["source" if "source" in rows else "text"].str.normalize("NFC"))
    order = random.permutation(len(distinct))
    sizes = np.bincount(codes)[order]
    # Where each row's text falls, from 0 to 1, when the shuffled texts are laid end to end with their repeats.
    position = np.empty(len(distinct))
    position[order] = (np.cumsum(sizes) - sizes / 2) / len(rows)
    position = position[codes]
    test = None
    if "group" in rows:
        composed = rows[["group", "label"]].astype("str").apply(lambda column: column.str.normalize("NFC"))
        test = _unseen_groups(composed, random)
    if test is None:
        test = position >= 1 - HELD_OUT
        dev = position >= 1 - 2 * HELD_OUT
    else:
        dev = position >= 1 - HELD_OUT / (1 - HELD_OUT)
    splits = np.full(len(rows), "train", dtype=object)
    splits[dev] = "dev"
    splits[test] = "test"
    return splits


def _unseen_groups(rows: pd.DataFrame, random: np.random.Generator) -> np.ndarray | None:
    """For each label, return groups that hold about a tenth of its rows. None if a label has no group to spare."""
    table = rows.groupby(["group", "label"]).size().unstack(fill_value=0)
    if table.shape[1] < rows["label"].nunique() or ((table > 0).sum() < 2).any():
        return None
    table = table.iloc[random.permutation(len(table))]
    sizes = table.to_numpy()
    totals = sizes.sum(axis=0)
    n_test = np.zeros(len(totals))  # the rows of each label in the chosen groups
    chosen = np.zeros(len(sizes), bool)
    for label, total in enumerate(totals):
        for group in np.flatnonzero((sizes[:, label] > 0) & ~chosen):
            after = n_test + sizes[group]
            nearer = abs(after[label] - HELD_OUT * total) < abs(n_test[label] - HELD_OUT * total)
            if (nearer or not n_test[label]) and (after <= totals / 2).all():
                n_test = after
                chosen[group] = True
    if not n_test.all():
        return None
    return rows["group"].isin(table.index[chosen]).to_numpy()
