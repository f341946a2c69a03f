"""What changes between two styles: the edits of pairs, and the words that mark each side."""

from dataclasses import dataclass

import numpy as np

from stylevis import progress
from stylevis.analysis.changes import markers
from stylevis.analysis.changes.edits import COVERING, Inventory, inventory
from stylevis.analysis.changes.markers import SIGNIFICANT_Z, Markers, Side
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError, counted
from stylevis.language.coded import encode
from stylevis.runtime import results

TOP = 100
QUICK_ROWS = 50_000  # which take about a second, so that a page need not start a job
WORD_LIST = 0.5  # the coverage above which a style is largely a word list
REWRITING = 0.2  # the coverage below which it is mostly rewriting


@dataclass(frozen=True)
class Changes:
    rows: int
    inventory: Inventory | None  # None for unpaired data
    markers: Markers

    def headline(self, styles: tuple[str, ...]) -> str:
        first, second = styles
        if self.inventory and not self.inventory.total:
            return f"No word or punctuation mark changes from {first} to {second}."
        commonest = self.inventory.of("words")[:3] if self.inventory else []
        if repeated := [edit for edit in commonest if edit.count > 1]:
            return (
                f"From {first} to {second}, most often: {'; '.join(edit.in_headline() for edit in repeated)}."
            )
        parts = []
        for side, style in enumerate(styles):
            if words := [f"“{each.word}”" for each in self.markers.of(side)[:3] if each.z >= SIGNIFICANT_Z]:
                parts.append(f"{style} is marked by {', '.join(words)}")
        if not parts:
            return f"No word is significantly commoner in {first} than in {second}, or the other way round."
        return f"Of the two styles, {', and '.join(parts)}."

    def coverage_sentence(self) -> str:
        if not self.inventory or self.inventory.coverage is None:
            return ""
        total, share = self.inventory.total, self.inventory.coverage
        if self.inventory.distinct <= 2 * COVERING:
            return f"There are {counted(total, 'edit')}, and only {self.inventory.distinct:,} different ones."
        if share >= WORD_LIST:
            reading = "this style is largely a word list"
        elif share <= REWRITING:
            reading = "this style is mostly rewriting"
        else:
            reading = "this style is part word list, part rewriting"
        return f"The {COVERING} commonest edits make up {share:.0%} of all {total:,} edits: {reading}."


def find_changes(dataset: Dataset, split: str | None = None, top: int = TOP) -> Changes:
    key = results.key(dataset.info.fingerprint, split, top)
    return results.cached(Changes, key, lambda: _count(dataset, split, top))


def _count(dataset: Dataset, split: str | None, top: int) -> Changes:
    rows = dataset.select(split)
    if rows.empty:
        raise StyleVisError(f"{dataset.name} has no {split} rows. Choose another split.")
    progress.report("Reading the words")
    if dataset.paired:
        sources, targets = encode(rows["source"], rows["target"])
        edits = inventory(sources, targets, np.asarray(rows.index), top)
        return Changes(len(rows), edits, markers.find([Side(sources), Side(targets)], top))
    halves = [rows[rows["label"] == style] for style in dataset.info.styles]
    if any(half.empty for half in halves):
        raise StyleVisError(f"The {split} rows of {dataset.name} have only one label. Choose another split.")
    coded = encode(*(half["text"] for half in halves))
    sides = [Side(texts, half["group"]) for texts, half in zip(coded, halves, strict=True)]
    return Changes(len(rows), None, markers.find(sides, top))


def quick_changes(dataset: Dataset) -> Changes:
    """Return the changes of all the rows if they are few or cached, and otherwise those of a sample."""
    whole = results.if_cached(lambda: find_changes(dataset))
    return whole or find_changes(dataset.sample(QUICK_ROWS))


def curve(info: Info) -> dict[int, float]:
    """Return the coverage curve of a saved dataset's pairs, which are opened only the first time."""

    def compute() -> dict[int, float]:
        found = quick_changes(library.load(info.name)).inventory
        return found.curve if found else {}

    return results.cached(dict[int, float], results.key(info.fingerprint, "coverage"), compute)
