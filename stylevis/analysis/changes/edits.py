"""The edit inventory: what a dataset's pairs most often replace, delete and insert."""

from array import array
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from stylevis import progress
from stylevis.language.coded import Coded
from stylevis.language.diff import differences, edit_label

Kind = Literal["words", "punctuation", "case"]
COVERING = 100  # coverage is the share of all edits that this many of the commonest make up
CURVE = (1, 2, 3, 5, 10, 20, 30, 50, COVERING, 200, 300, 500, 1000)
ROWS_KEPT = 1000  # for each edit


@dataclass(frozen=True)
class Edit:
    source: str  # folded tokens, a space apart; for a change of case, the word as typed
    target: str
    kind: Kind
    count: int
    rate: float  # its count over the times that its source occurs
    leading: int  # how often it opens the text
    rows: list[int]  # the positions of the first pairs that have it

    @property
    def label(self) -> str:
        return edit_label(self.source, self.target)

    def in_words(self) -> str:
        if self.source and self.target:
            return f"“{self.source}” becomes “{self.target}”"
        return f"“{self.source or self.target}” is {'dropped' if self.source else 'added'}"

    def in_headline(self) -> str:
        is_leading = not (self.source and self.target) and self.leading > self.count / 2
        return f"a leading {self.in_words()}" if is_leading else self.in_words()


@dataclass(frozen=True)
class Inventory:
    total: int  # every edit, changes of case aside
    distinct: int
    curve: dict[int, float]  # for each n, the share of all edits that the n commonest cover
    edits: list[Edit]  # the commonest first, and as many of each kind as were asked for

    @property
    def coverage(self) -> float | None:
        return self.curve.get(COVERING)

    def of(self, *kinds: Kind) -> list[Edit]:
        return [edit for edit in self.edits if edit.kind in kinds]


def align(sources: Coded, targets: Coded) -> pd.DataFrame:
    """Return a row for each edit: its pair, its span in each side's array, and a key that equal edits share."""
    places, keys = array("i"), array("q")
    for row, (source, target) in enumerate(zip(sources, targets, strict=True)):
        if row % 10_000 == 0:
            progress.report("Aligning the pairs", row, len(sources))
        for start, end, target_start, target_end in differences(source, target):
            places.extend((row, start, end, target_start, target_end))
            keys.append(hash((source[start:end], target[target_start:target_end])))
    rows, start, end, target_start, target_end = np.asarray(places).reshape(-1, 5).T
    first, target_first = (side.edges.astype(np.int32)[rows] + 1 for side in (sources, targets))
    columns = {
        "row": rows,
        "start": first + start,
        "end": first + end,
        "target_start": target_first + target_start,
        "target_end": target_first + target_end,
        "key": np.asarray(keys),
    }
    return pd.DataFrame(columns, copy=False)


def inventory(sources: Coded, targets: Coded, positions: np.ndarray, top: int) -> Inventory:
    """Count the edits of the pairs, whose rows in the dataset are `positions`."""
    found = align(sources, targets)
    progress.report("Counting the edits")
    counts = _commonest_first(found["key"])
    covered = np.cumsum(counts.to_numpy()) / max(1, len(found))
    curve = {size: float(covered[:size][-1]) for size in CURVE if len(found)}
    has_words = _has_words(sources, found["start"], found["end"])
    has_words |= _has_words(targets, found["target_start"], found["target_end"])
    edits = [
        *_edits(found[has_words], "words", sources, targets, positions, top),
        *_edits(found[~has_words], "punctuation", sources, targets, positions, top),
        *_changes_of_case(found, sources, targets, positions, top),
    ]
    return Inventory(len(found), len(counts), curve, sorted(edits, key=lambda edit: -edit.count))


def _commonest_first(keys: pd.Series) -> pd.Series:
    return keys.value_counts(sort=False).sort_values(ascending=False, kind="stable")


def _commonest(found: pd.DataFrame, top: int) -> list[pd.DataFrame]:
    """Return the instances of each of the commonest edits."""
    keys = _commonest_first(found["key"]).index[:top]
    groups = found[found["key"].isin(keys)].groupby("key")
    return [groups.get_group(key) for key in keys]


def _has_words(side: Coded, starts: pd.Series, ends: pd.Series) -> np.ndarray:
    """Say for each span whether it has a word, and not only punctuation."""
    words_so_far = np.cumsum(side.vocabulary.is_word[side.vocabulary.folded][side.typed], dtype=np.int32)
    return words_so_far[ends - 1] > words_so_far[starts - 1]


def _edit(
    instances: pd.DataFrame,
    texts: tuple[str, str],
    kind: Kind,
    occurrences: int,
    sources: Coded,
    positions: np.ndarray,
) -> Edit:
    leading = int((sources.edges[instances["row"]] + 1 == instances["start"]).sum())
    rows = positions[instances["row"].unique()[:ROWS_KEPT]].tolist()
    return Edit(*texts, kind, len(instances), len(instances) / occurrences, leading, rows)


def _edits(
    found: pd.DataFrame, kind: Kind, sources: Coded, targets: Coded, positions: np.ndarray, top: int
) -> list[Edit]:
    """Return the commonest edits of one kind, with their token numbers turned back into text."""
    vocabulary, groups = sources.vocabulary, _commonest(found, top)
    spans, texts = [], []
    for instances in groups:
        _, start, end, target_start, target_end, _ = instances.iloc[0]
        before = vocabulary.folded[sources.typed[start:end]].tolist()
        after = vocabulary.folded[targets.typed[target_start:target_end]].tolist()
        spans.append(tuple(before))
        texts.append(
            (" ".join(vocabulary.tokens[n] for n in before), " ".join(vocabulary.tokens[n] for n in after))
        )
    return [
        _edit(instances, edit_texts, kind, occurrences, sources, positions)
        for instances, edit_texts, occurrences in zip(groups, texts, sources.occurrences(spans), strict=True)
    ]


def _is_kept(side: Coded, starts: pd.Series, ends: pd.Series) -> np.ndarray:
    """Return a mask of the tokens that lie in no edited span."""
    steps = np.zeros(len(side.typed), np.int8)
    steps[starts] += 1
    steps[ends] -= 1
    return np.cumsum(steps, dtype=np.int8) == 0


def _changes_of_case(
    found: pd.DataFrame, sources: Coded, targets: Coded, positions: np.ndarray, top: int
) -> list[Edit]:
    """Return the edits that change only a token's case or spelling variant."""
    # The tokens outside the edits pair up in order, one from each side.
    is_kept = _is_kept(sources, found["start"], found["end"])
    before = sources.typed[is_kept]
    after = targets.typed[_is_kept(targets, found["target_start"], found["target_end"])]
    spellings, differs = list(sources.vocabulary.spellings), before != after
    starts = np.flatnonzero(is_kept)[differs]
    keys = before[differs].astype(np.int64) * len(spellings) + after[differs]
    changes = pd.DataFrame({"row": np.searchsorted(sources.edges, starts) - 1, "start": starts, "key": keys})
    edits = []
    occurrences = sum(np.bincount(block.typed, minlength=len(spellings)) for _, block in sources.blocks())
    for instances in _commonest(changes, top):
        source, target = divmod(instances["key"].iloc[0], len(spellings))
        texts = spellings[source], spellings[target]
        edits.append(
            _edit(instances, texts, "case", int(np.asarray(occurrences)[source]), sources, positions)
        )
    return edits
