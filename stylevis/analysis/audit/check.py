"""What an audit check is, and what it reports."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.language.coded import Coded, encode

MOST_LINES = 1000


@dataclass(frozen=True)
class Finding:
    kind: str
    count: int
    split: str | None  # None where the rows lie in several
    file: str
    line: int
    message: str
    remedy: str
    positions: list[int]  # of the rows to show
    lines: list[int]  # the line numbers of the first affected rows
    offset: int | None = None  # the target that belongs to a source stands this many lines below it
    meets_again: int | None = None
    column: str | None = None  # where the fault lies in just one
    twins: list[int] | None = None  # for each position, that of the row which it repeats
    drops_rows: bool = False  # whether it is repaired by dropping them

    @classmethod
    def at(
        cls,
        kind: str,
        rows: pd.DataFrame,
        where: np.ndarray,
        message: str,
        remedy: str,
        column: str | None = None,
        twins: list[int] | None = None,
    ) -> "Finding":
        """Return a finding about the rows at the positions `where`."""
        splits, first = rows["split"].iloc[where].unique(), rows.iloc[where[0]]
        split = str(splits[0]) if len(splits) == 1 else None
        return cls(
            kind,
            len(where),
            split,
            str(first["file"]),
            int(first["line"]),
            message,
            remedy,
            where.tolist(),
            rows["line"].iloc[where[:MOST_LINES]].tolist(),
            column=column,
            twins=twins,
        )


@dataclass(frozen=True)
class Audit:
    findings: list[Finding] = field(default_factory=list)
    # What the classifier checks measured, or why they could not run, also where they found nothing.
    checks: dict[str, str] = field(default_factory=dict)


class Audited:
    """A dataset under audit, whose texts are tokenised once for all the checks."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @cached_property
    def sides(self) -> list[Coded]:
        """Return the tokenised sources and targets, or the texts of a labelled dataset."""
        return encode(*(self.dataset.rows[column] for column in self.dataset.text_columns))

    @cached_property
    def hashes(self) -> np.ndarray:
        """Return a hash of each row's tokens, with a column for each side."""
        return np.column_stack([np.fromiter(map(hash, side), np.int64) for side in self.sides])

    @cached_property
    def keys(self) -> np.ndarray:
        """Return a key for each row, which rows with the same tokens share."""
        return pd.util.hash_pandas_object(pd.DataFrame(self.hashes), index=False).to_numpy()

    @cached_property
    def languages(self) -> list[tuple[np.ndarray, "Audited"]]:
        """Return each language's positions, and its rows as a dataset in that language."""
        info, rows = self.dataset.info, self.dataset.rows
        if not info.language_column:
            return [(np.arange(len(rows)), self)]
        found = []
        for language, positions in rows.groupby(info.language_column).indices.items():
            part = Dataset(
                replace(info, language=str(language), language_column=""),
                rows.iloc[positions].reset_index(drop=True),
            )
            found.append((positions, Audited(part)))
        return found

    def in_each_language(self, faults: Callable[["Audited"], Iterable["Fault"]]) -> Iterator["Fault"]:
        """Yield the faults of each language's rows by themselves. Faults with the same words become one."""
        merged: dict[tuple[str, str | None], Fault] = {}
        for positions, part in self.languages:
            for fault in faults(part):
                empty = fault._replace(rows=np.zeros(len(self.dataset), bool))
                merged.setdefault((fault.what, fault.column), empty).rows[positions] = fault.rows
        yield from merged.values()

    def matching(
        self, pattern: str, what: str, advice: str, columns: Iterable[str] | None = None
    ) -> Iterator["Fault"]:
        """Yield the rows that match a pattern, as a fault for each column. By default, search the text columns."""
        for column in self.dataset.all_text_columns if columns is None else columns:
            found = matches(self.dataset.rows[column], pattern)
            yield Fault(found, f"with {what} in {column_phrase(column)}.", advice, column)


@dataclass(frozen=True)
class Outcome:
    findings: list[Finding]
    measured: str = ""  # the check's measurement, even with no finding; or why it could not run


class Check(ABC):
    kind: ClassVar[str]
    title: ClassVar[str]
    remedy: ClassVar[str]  # what its repair does, in a few words
    is_usual: ClassVar[bool] = False  # whether it is repaired by default
    rank: ClassVar[int] = 100  # its place among the findings

    def applies_to(self, dataset: Dataset) -> bool:
        return True

    @abstractmethod
    def find(self, audited: Audited) -> Outcome: ...

    def can_repair(self, dataset: Dataset, finding: Finding) -> bool:
        return True

    def repair(self, audited: Audited) -> tuple[Audited, str]:
        """Return the repaired dataset and a summary of the repair, which is empty if nothing changed."""
        return audited, ""


class Fault(NamedTuple):
    rows: np.ndarray  # a mask
    what: str  # completes a sentence that starts "12 rows"
    advice: str
    column: str | None = None
    twins: np.ndarray | None = None  # for each row, the position of the one that it repeats


class RowCheck(Check):
    """A check that flags single rows. Its repair drops them, apart from any that the user keeps."""

    @abstractmethod
    def faults(self, audited: Audited) -> Iterable[Fault]: ...

    def find(self, audited: Audited) -> Outcome:
        return Outcome(self.findings(audited, self.faults(audited)))

    def findings(self, audited: Audited, faults: Iterable[Fault]) -> list[Finding]:
        found, rows = [], audited.dataset.rows
        for fault in faults:
            if len(where := np.flatnonzero(fault.rows)):
                message = f"{counted(len(where), 'row')} {fault.what}"
                twins = None if fault.twins is None else fault.twins[where].tolist()
                finding = Finding.at(self.kind, rows, where, message, fault.advice, fault.column, twins)
                found.append(replace(finding, drops_rows=True))
        return found


class StrippingCheck(RowCheck):
    """A check whose repair strips a fault from a text and keeps the row. Its `faults` are the rows beyond repair."""

    stripped_what: ClassVar[str]  # what it strips, such as "HTML"
    stripped_advice: ClassVar[str]

    @abstractmethod
    def stripped(self, audited: Audited, column: str) -> dict[int, str]:
        """Return the repaired texts of a column by position, for the rows that stripping repairs."""

    def find(self, audited: Audited) -> Outcome:
        faults = []
        for column in audited.dataset.all_text_columns:
            mask = np.zeros(len(audited.dataset), bool)
            mask[list(self.stripped(audited, column))] = True
            what = f"with {self.stripped_what} in {column_phrase(column)}."
            faults.append(Fault(mask, what, self.stripped_advice, column))
        kept = [replace(finding, drops_rows=False) for finding in self.findings(audited, faults)]
        return Outcome([*super().find(audited).findings, *kept])

    def repair(self, audited: Audited) -> tuple[Audited, str]:
        rows, changed = audited.dataset.rows.copy(), set[int]()
        for column in audited.dataset.all_text_columns:
            if texts := self.stripped(audited, column):
                rows.loc[rows.index[list(texts)], column] = list(texts.values())
                changed.update(texts)
        if not changed:
            return audited, ""
        summary = f"stripped {self.stripped_what} from {counted(len(changed), 'row')} ({self.kind})"
        return Audited(Dataset(audited.dataset.info, rows)), summary


def column_phrase(column: str) -> str:
    """Return a column's name, for use within a sentence."""
    return column.replace("_", " ") if column.startswith("reference") else f"the {column}"


def matches(texts: pd.Series, pattern: str) -> np.ndarray:
    """Return a mask of the texts that match a pattern for RE2, whatever their case."""
    # pandas hands some patterns to `re`, which is many times slower.
    cells = pa.array(texts.astype("str").fillna(""), pa.large_string())
    return np.array(pc.match_substring_regex(cells, pattern, ignore_case=True), bool)
