"""A dataset: its rows, and what is known about them."""

import hashlib
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from stylevis.errors import StyleVisError, listed
from stylevis.version import SEED

Kind = Literal["paired", "labelled"]
SPLITS = ("train", "dev", "test")
_HASHED_AT_ONCE = 50_000  # rows. Changing it changes the fingerprints of large datasets


@dataclass(frozen=True)
class Skipped:
    """A line of the user's file that gave no row."""

    line: int
    reason: str
    file: str = ""
    split: str | None = None
    # Of a pair with a blank side: its source and references. Realigning may find their partners elsewhere.
    texts: tuple[str, ...] = ()

    def place(self) -> dict[str, Any]:
        return {"line": self.line, "reason": self.reason, "file": self.file}


@dataclass(frozen=True)
class Credit:
    licence: str = ""
    citation: str = ""
    url: str = ""


@dataclass(frozen=True)
class Info:
    """All that can be said of a dataset without reading its rows."""

    name: str
    kind: Kind
    language: str
    styles: tuple[str, ...]  # source and target, or every label, the commonest first
    splits: dict[str, int] = field(default_factory=dict)
    fingerprint: str = ""
    credit: Credit = Credit()
    notes: tuple[str, ...] = ()
    offensive: bool = False
    choices: dict[str, str] = field(default_factory=dict)  # what the reader worked out
    columns: tuple[str, ...] = ()  # the columns or files that it chose among
    skipped: tuple[Skipped, ...] = ()
    kept: dict[str, str] = field(default_factory=dict)  # columns with no role: the name here, and in the file
    left_out: tuple[str, ...] = ()  # the other labels, where two were picked
    language_column: str = ""  # where the language is `mul`: the kept column that has each row's code
    scores: dict[str, str] = field(
        default_factory=dict
    )  # the kept columns that `score` made, with their settings
    where: tuple[str, ...] = ()  # the conditions that picked these rows from a larger dataset
    description: str = ""
    corpus: str = ""  # its name in the catalogue, if it has been renamed since it was fetched
    id: str = ""  # given when it is first saved, and kept through every edit and replacement

    @property
    def size(self) -> int:
        return sum(self.splits.values())

    @property
    def usual_styles(self) -> tuple[str, ...]:
        """Return the two that are compared unless the user picks others: the commonest."""
        return self.styles[:2]

    @property
    def own_columns(self) -> list[str]:
        """Return the kept columns that came from the user's files."""
        return [name for name in self.kept if name not in self.scores]

    @property
    def unit(self) -> str:
        return "pair" if self.kind == "paired" else "text"


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows in file order.

    A paired dataset has the columns `source`, `target` and perhaps `reference_2` onwards; a labelled
    one has `text`, `label`, `group` and perhaps `reference_1` onwards, which rewrite the text in the other
    style. Both have `split`, the `file` and `line` of each row, and the columns with no role, which
    `info.kept` names.
    """

    info: Info
    rows: pd.DataFrame

    @classmethod
    def build(cls, info: Info, rows: pd.DataFrame) -> "Dataset":
        """Complete `info` with what follows from the rows."""
        rows = rows.reset_index(drop=True)
        sizes = rows["split"].value_counts()
        splits = {split: int(sizes.get(split, 0)) for split in SPLITS}
        return cls(replace(info, splits=splits, fingerprint=_fingerprint(rows, info)), rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}: {len(self):,} {self.info.unit}s, {listed(self.info.styles, 4)}>"

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def paired(self) -> bool:
        return self.info.kind == "paired"

    @property
    def has_groups(self) -> bool:
        return not self.paired and bool(self.rows["group"].notna().any())

    @property
    def reference_columns(self) -> list[str]:
        return [column for column in ("target", *filter(is_reference, self.rows)) if column in self.rows]

    @property
    def text_columns(self) -> list[str]:
        return ["source", "target"] if self.paired else ["text"]

    @property
    def all_text_columns(self) -> list[str]:
        return [self.text_columns[0], *self.reference_columns]

    def select(self, split: str | None = None, limit: int | None = None) -> pd.DataFrame:
        if split not in (None, *SPLITS):
            raise StyleVisError(f"There is no split {split!r}. Choose from: {listed(SPLITS)}.")
        rows = self.rows
        if split:
            rows = rows[rows["split"] == split]
        return rows.iloc[:limit]

    def references(self, rows: pd.DataFrame) -> list[list[str]]:
        """Return every reference of each row, the target first."""
        cells = rows[self.reference_columns].to_numpy(object).tolist()
        return [[text for text in row if isinstance(text, str)] for row in cells]

    def records(self, split: str | None = None, limit: int | None = None) -> list[dict[str, Any]]:
        rows = self.select(split, limit)
        if self.paired:
            shown = rows[["source", "target"]].assign(references=self.references(rows), split=rows["split"])
        else:
            shown = rows[["text", "label", "group", "split"]].astype(object)
            if self.reference_columns:
                shown["references"] = self.references(rows)
        shown = shown.join(rows[list(self.info.kept)])
        return shown.where(shown.notna(), None).to_dict("records")

    def part(self, mask: np.ndarray, info: Info | None = None) -> "Dataset":
        """Return some rows as a dataset, with only the labels and the languages that they have."""
        info, rows = replace(info or self.info, skipped=()), self.rows[mask]
        if len(info.styles) > 2:
            present = set(rows["label"])
            absent_last = sorted(info.styles, key=lambda style: style not in present)
            info = replace(info, styles=tuple(absent_last[: max(2, len(present))]))
        if info.language_column and len(languages := rows[info.language_column].unique()) == 1:
            info = replace(info, language=languages[0], language_column="")
        return Dataset.build(info, rows)

    @property
    def languages(self) -> pd.Series:
        """Return each row's language."""
        column = self.info.language_column
        return self.rows[column] if column else pd.Series(self.info.language, self.rows.index)

    def sample(self, size: int | None) -> "Dataset":
        """Return a seeded sample of the rows, in file order, or the dataset itself if it is no larger."""
        if size is None or size >= len(self):
            return self
        if size < 1:
            raise StyleVisError(f"A sample of {size} rows is empty. Ask for at least 1.")
        return Dataset.build(self.info, self.rows.iloc[self.sample_positions(len(self), size)])

    @staticmethod
    def sample_positions(rows: int, size: int) -> np.ndarray:
        """Return seeded positions. A larger sample contains a smaller one, so their texts are parsed once."""
        return np.sort(np.random.default_rng(SEED).permutation(rows)[:size])

    @cached_property
    def places(self) -> int:
        """Return a hash of the files and lines that the rows came from, and of those that gave none."""
        lines = pd.util.hash_pandas_object(self.rows[["file", "line"]]).sum()
        return int(lines) + zlib.crc32(repr(self.info.skipped).encode())

    def renamed(self, name: str) -> "Dataset":
        return Dataset(replace(self.info, name=name, corpus=""), self.rows)

    def marked_offensive(self, offensive: bool) -> "Dataset":
        return Dataset(replace(self.info, offensive=offensive), self.rows)

    def two_sided(self) -> "Dataset":
        """Return the dataset, or its two commonest labels if it has more."""
        return self if self.paired else self.with_labels(self.info.usual_styles)

    def with_labels(self, labels: Sequence[str] | None) -> "Dataset":
        """Return the rows of two labels, which become the two sides."""
        known = self.info.styles
        if not labels:
            if len(known) > 2:
                raise StyleVisError(
                    f"{self.name} has {len(known)} labels: {listed(known)}. Pick two with --labels."
                )
            return self
        if self.paired:
            raise StyleVisError(f"{self.name} is paired and has no labels. Leave out --labels.")
        if len(labels) != 2 or labels[0] == labels[1] or not set(labels) <= set(known):
            raise StyleVisError(f"Pick two different labels of {self.name}: {listed(known)}.")
        if tuple(labels) == known:
            return self
        rows = self.rows[self.rows["label"].isin(labels)]
        left_out = tuple(label for label in known if label not in labels)
        return Dataset.build(replace(self.info, styles=tuple(labels), left_out=left_out), rows)


def paired_columns(count: int) -> list[str]:
    """Return the names of that many text columns: the source, the target, and any further references."""
    return ["source", "target", *(f"reference_{number}" for number in range(2, count))]


def is_reference(column: str) -> bool:
    return bool(re.fullmatch(r"reference_\d+", column))


def _fingerprint(rows: pd.DataFrame, info: Info) -> str:
    """Return a hash of all that a measure can depend on. Names and line numbers are not part of it."""
    sides = info.styles if info.kind == "labelled" else ()
    digest = hashlib.sha256(json.dumps([info.language, sides]).encode())
    ignored = {"file", "line", *info.kept} - {info.language_column}
    for column in sorted(set(rows.columns) - ignored):
        for start in range(0, len(rows), _HASHED_AT_ONCE):
            digest.update(json.dumps(rows[column].iloc[start : start + _HASHED_AT_ONCE].tolist()).encode())
    return digest.hexdigest()[:16]
