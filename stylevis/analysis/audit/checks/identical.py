"""Pairs whose target is a copy of the source."""

from collections.abc import Iterator

from stylevis.analysis.audit.check import Audited, Fault, RowCheck
from stylevis.datasets.dataset import Dataset


class Identical(RowCheck):
    kind = "identical"
    title = "Identical pairs"
    remedy = "Drop identical pairs"
    rank = 19

    def applies_to(self, dataset: Dataset) -> bool:
        return dataset.paired

    def faults(self, audited: Audited) -> Iterator[Fault]:
        source, target = audited.hashes.T
        same = source == target
        yield Fault(
            same,
            f"({same.mean():.1%}) with the same tokens on both sides.",
            "They teach a model to copy, and cap a classifier's accuracy. Drop them unless leaving a text alone "
            "is part of the task.",
        )
