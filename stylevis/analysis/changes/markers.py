"""The words and bigrams that mark a style, by log-odds with a Dirichlet prior (Monroe et al. 2008).

Where rows have groups, such as authors, the group that uses a word most is left out, and the variance is
cluster-robust. A word that one author uses a thousand times then marks nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # which loads `sparse` only on first use

from stylevis.language.coded import Coded

PRIOR = 1000  # tokens, shared among the words by their pooled frequency
COMMON = 400  # words in the frequency plot, beside the markers
MOST_PHRASES = 200_000  # the commonest
FEWEST_GROUPS = 3  # for each style
SIGNIFICANT_Z = 1.96  # p < 0.05


@dataclass(frozen=True)
class Marker:
    word: str
    side: int
    z: float  # positive, toward `side`
    counts: tuple[int, int]
    groups: int | None = None  # how many groups of that side use it
    heaviest: str | None = None  # the group that uses it most
    share: float | None = None  # of its side's uses, by that group

    @property
    def is_phrase(self) -> bool:
        return " " in self.word


@dataclass(frozen=True)
class Markers:
    ranked: list[Marker]  # the strongest first: as many words and phrases of each side as were asked for
    common: list[Marker]
    of_one_group: list[Marker]  # mostly one group's words, with the z that ignores groups
    totals: tuple[int, int]  # of words
    by_group: bool

    def of(self, side: int, phrases: bool = False) -> list[Marker]:
        return [each for each in self.ranked if (each.side, each.is_phrase) == (side, phrases)]


@dataclass(frozen=True)
class Side:
    texts: Coded
    groups: pd.Series | None = None


def find(sides: Sequence[Side], top: int) -> Markers:
    vocabulary = sides[0].texts.vocabulary
    by_group = all(side.groups is not None and side.groups.nunique() >= FEWEST_GROUPS for side in sides)
    groups = [_group_ids(side, by_group) for side in sides]
    names = [group_names for _, group_names in groups] if by_group else None
    ranked, of_one_group, common, totals = [], [], [], (0, 0)
    for length in (1, 2):
        terms = _terms(sides, length)
        counts = [
            _counts(side.texts, *group, terms, length) for side, group in zip(sides, groups, strict=True)
        ]
        table = _table(counts, names).assign(term=terms)

        def as_markers(rows: pd.DataFrame, length: int = length) -> list[Marker]:
            return [_marker(row, vocabulary.tokens, length) for row in rows.to_dict("records")]

        is_one_author = pd.Series(False, table.index)
        if by_group:
            is_one_author = (table["share"] > 0.5) & (table["ungrouped_z"] > SIGNIFICANT_Z)
        strongest = table[(table["z"] > 0) & ~is_one_author].sort_values("z", ascending=False, kind="stable")
        ranked += as_markers(strongest.groupby("side").head(top))
        if length == 1:
            totals = (int(table["first"].sum()), int(table["second"].sum()))
            common = as_markers(table.loc[(table["first"] + table["second"]).nlargest(COMMON).index])
        if length == 1 and by_group:
            one_author = table[is_one_author]
            of_one_group = as_markers(one_author.assign(z=one_author["ungrouped_z"]).nlargest(top, "z"))
    return Markers(sorted(ranked, key=lambda each: -each.z), common, of_one_group, totals, by_group)


def _marker(row: dict, tokens: list[str], length: int) -> Marker:
    numbers = divmod(row["term"], len(tokens))[-length:]
    word = " ".join(tokens[number] for number in numbers)
    of_groups = (row.get(key) for key in ("groups", "heaviest", "share"))
    return Marker(word, row["side"], row["z"], (row["first"], row["second"]), *of_groups)


def _group_ids(side: Side, by_group: bool) -> tuple[np.ndarray, list[str]]:
    if side.groups is None or not by_group:
        return np.zeros(len(side.texts), int), [""]
    codes, names = pd.factorize(side.groups.fillna("no group"))
    return codes, list(names)


def _keys(block: Coded, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Return an id for each word or bigram, and its position."""
    tokens = block.tokens.astype(np.int64)
    is_word = block.vocabulary.is_word[tokens]
    if length == 1:
        starts = np.flatnonzero(is_word)
        return tokens[starts], starts
    starts = np.flatnonzero(is_word[:-1] & is_word[1:])
    return tokens[starts] * len(block.vocabulary) + tokens[starts + 1], starts


def _terms(sides: Sequence[Side], length: int) -> np.ndarray:
    if length == 1:
        return np.flatnonzero(sum(side.texts.counts() for side in sides) * sides[0].texts.vocabulary.is_word)
    counts = pd.Series(dtype=float)
    for side in sides:
        for _, block in side.texts.blocks():
            keys, block_counts = np.unique(_keys(block, length)[0], return_counts=True)
            counts = counts.add(pd.Series(block_counts, keys), fill_value=0)
            if len(counts) > 5 * MOST_PHRASES:  # only to choose the terms, which are then counted exactly
                counts = counts.nlargest(2 * MOST_PHRASES).sort_index()
    return counts.nlargest(MOST_PHRASES).index.to_numpy(np.int64)


def _counts(
    texts: Coded, groups: np.ndarray, names: list[str], terms: np.ndarray, length: int
) -> "scipy.sparse.csc_array":
    """Return a row for each group, a column for each term, and a last column for all the rarer ones."""
    index, shape = pd.Index(terms), (len(names), len(terms) + 1)
    counts = scipy.sparse.csc_array(shape)
    for rows, block in texts.blocks():
        keys, starts = _keys(block, length)
        cells = groups[rows][block.text_ids[starts]], index.get_indexer(keys) % shape[1]
        counts += scipy.sparse.csc_array((np.ones(len(keys)), cells), shape)
    return counts


def _log_odds(uses: np.ndarray, total: np.ndarray | float, prior: np.ndarray) -> np.ndarray:
    return np.log((uses + prior) / np.maximum(total + PRIOR - uses - prior, 1))


def _table(counts: list["scipy.sparse.csc_array"], names: list[list[str]] | None) -> pd.DataFrame:
    """Return each term's counts, side and z-score, and with group names also how it is spread over groups."""
    sizes = [each.sum(axis=1) for each in counts]
    counts = [each[:, :-1] for each in counts]
    uses = [each.sum(axis=0) for each in counts]
    prior = PRIOR * (uses[0] + uses[1]) / max(1, sizes[0].sum() + sizes[1].sum())
    odds = [_log_odds(count, size.sum(), prior) for count, size in zip(uses, sizes, strict=True)]
    z = np.abs(odds[1] - odds[0]) / np.sqrt(1 / (uses[0] + prior) + 1 / (uses[1] + prior))
    table = (
        pd.DataFrame({"first": uses[0], "second": uses[1], "side": odds[1] > odds[0]}).astype(int).assign(z=z)
    )
    if names is None:
        return table
    parts = []
    for side in (0, 1):
        terms = np.flatnonzero(table["side"] == side)
        this, other = counts[side][:, terms], counts[1 - side][:, terms]
        heaviest = this.argmax(axis=0)
        most = this.max(axis=0).toarray()
        rest, variance = _across_groups(this, sizes[side], prior[terms], most, sizes[side][heaviest])
        against, other_variance = _across_groups(other, sizes[1 - side], prior[terms], 0, 0)
        found = {
            "ungrouped_z": z[terms],
            "z": np.maximum(rest - against, 0) / np.sqrt(variance + other_variance),
            "groups": (this > 0).sum(axis=0),
            "heaviest": [names[side][group] for group in heaviest],
            "share": most / np.maximum(uses[side][terms], 1),
        }
        parts.append(pd.DataFrame(found, terms))
    return table.drop(columns="z").join(pd.concat(parts))


def _across_groups(
    counts: "scipy.sparse.csc_array",
    sizes: np.ndarray,
    prior: np.ndarray,
    excluded_uses: np.ndarray | int,
    excluded_size: np.ndarray | int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each term's log-odds without one group's uses, and the cluster-robust variance of that."""
    uses, total = counts.sum(axis=0) - excluded_uses, np.maximum(sizes.sum() - excluded_size, 1)
    rate = uses / total
    spread = (
        ((counts**2).sum(axis=0) - excluded_uses**2)
        - 2 * rate * (counts.T @ sizes - excluded_uses * excluded_size)
        + rate**2 * ((sizes**2).sum() - excluded_size**2)
    )
    return _log_odds(uses, total, prior), np.maximum(spread / (uses + prior) ** 2, 1 / (uses + prior))
