"""What an audit check is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from stylevis.analysis.audit.encoded import digests
from stylevis.analysis.audit.findings import Finding
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted


class Audited:
    """A dataset under audit, whose texts are tokenised once for all the checks."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @cached_property
    def digests(self) -> np.ndarray:
        return digests(self.dataset.rows, self.dataset.text_columns)

    def without(self, dropped: np.ndarray) -> "Audited":
        rest = Audited(Dataset(self.dataset.info, self.dataset.rows[~dropped].reset_index(drop=True)))
        rest.digests = self.digests[~dropped]
        return rest


@dataclass(frozen=True)
class Outcome:
    findings: list[Finding]
    measured: str = ""  # what it found even where nothing is wrong, or why it could not run


class Check(ABC):
    kind: ClassVar[str]
    title: ClassVar[str]
    remedy: ClassVar[str]  # what its repair does, in a few words
    is_usual: ClassVar[bool] = False  # whether it is repaired unless the user says otherwise
    rank: ClassVar[int] = 100  # its place among the findings

    def applies_to(self, dataset: Dataset) -> bool:
        return True

    @abstractmethod
    def find(self, audited: Audited) -> Outcome: ...

    def can_repair(self, dataset: Dataset, finding: Finding) -> bool:
        return True

    @abstractmethod
    def repair(self, audited: Audited) -> tuple[Audited, str]:
        """The dataset without the fault, and what was done, with counts. That is empty if nothing changed."""


class Fault(NamedTuple):
    rows: np.ndarray  # a mask
    what: str  # follows the number of rows
    advice: str
    column: str | None = None


class RowCheck(Check):
    """For a fault that single rows have. Its repair drops them."""

    @abstractmethod
    def faults(self, audited: Audited) -> Iterable[Fault]: ...

    def find(self, audited: Audited) -> Outcome:
        findings = []
        for fault in self.faults(audited):
            if len(where := np.flatnonzero(fault.rows)):
                message = f"{counted(len(where), 'row')} {fault.what}"
                findings.append(
                    Finding.at(self.kind, audited.dataset.rows, where, message, fault.advice, fault.column)
                )
        return Outcome(findings)

    def repair(self, audited: Audited) -> tuple[Audited, str]:
        dropped = np.zeros(len(audited.dataset), bool)
        for fault in self.faults(audited):
            dropped |= fault.rows
        if not dropped.any():
            return audited, ""
        return audited.without(dropped), f"dropped {counted(int(dropped.sum()), 'row')} ({self.kind})"
