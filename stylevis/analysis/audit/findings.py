"""What an audit reports."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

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
    positions: list[int]  # of the rows to look at
    lines: list[int]  # the first of those concerned, each in its own file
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
