"""The rows that systems are scored on."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from stylevis import files
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted
from stylevis.language.tokens import words
from stylevis.options import Settings


@dataclass(frozen=True, eq=False)
class Rows:
    dataset: Dataset
    split: str = "test"
    limit: int | None = None
    max_words: int | None = None
    sample: int | None = None
    reverse: bool = False  # from a paired dataset's targets to its sources
    left_out: tuple[int, ...] = ()  # positions in the split of rows that some system cannot be scored on
    why_left_out: tuple[str, ...] = ()
    # How outputs are scored on them:
    settings: Settings = field(default_factory=dict)  # values for the metrics' options
    judge: str | None = None  # another dataset or a pretrained classifier; by default, the dataset's own
    uses_references: bool = True  # False where the references themselves are being scored
    as_is: bool = False  # whether outputs are neither cleaned nor ranked by normalised figures
    rank_by: str | None = None  # the verdict's metric; by default, the dataset's

    def __post_init__(self) -> None:
        if self.limit is not None and self.sample is not None:
            raise StyleVisError(
                "Rows are either the first or a sample. Give either --limit, for the first rows, or --sample, for "
                "a seeded sample."
            )
        for count in (self.limit, self.sample, self.max_words):
            if count is not None and count < 1:
                raise StyleVisError(f"A limit of {count} leaves no rows. Give at least 1.")

    @property
    def language(self) -> str:
        return self.dataset.info.language

    @property
    def fingerprint(self) -> str:
        return self.dataset.info.fingerprint

    @property
    def input_column(self) -> str:
        return "target" if self.reverse else self.dataset.text_columns[0]

    @cached_property
    def in_split(self) -> pd.DataFrame:
        return self.dataset.select(self.split)

    @cached_property
    def eligible(self) -> pd.DataFrame:
        rows = self.in_split
        if self.max_words:
            rows = rows.loc[[len(words(text)) <= self.max_words for text in rows[self.input_column]]]
        if rows.empty:
            short = f" of up to {counted(self.max_words, 'word')}" if self.max_words else ""
            raise StyleVisError(
                f"{self.dataset.name} has no {self.split} rows{short}. Choose another --split, or allow more words."
            )
        return rows

    @cached_property
    def _asked_for(self) -> pd.DataFrame:
        if self.sample:
            return self.eligible.iloc[Dataset.sample_positions(len(self.eligible), self.sample)]
        return self.eligible.iloc[: self.limit]

    @cached_property
    def chosen(self) -> pd.DataFrame:
        return self._asked_for.drop(self.in_split.index[list(self.left_out)])

    def without(self, positions: Collection[int], why: str) -> "Rows":
        """Leave out the chosen rows at those positions. `why` completes "rows that …"."""
        if not positions:
            return self
        if len(positions) == len(self.chosen):
            raise StyleVisError(
                f"Nothing can be scored on {self} of {self.dataset.name}: they are all rows that {why}."
            )
        in_split = self.in_split.index.get_indexer(self.chosen.index[list(positions)]).tolist()
        return replace(
            self,
            left_out=tuple(sorted([*self.left_out, *in_split])),
            why_left_out=(*self.why_left_out, f"{len(positions):,} that {why}"),
        )

    @cached_property
    def by_language(self) -> list[tuple[list[int], "Rows"]]:
        """Where the rows have a language each, return the positions of each language's, and those as rows."""
        if not self.dataset.info.language_column:
            return []
        found, languages = [], self.dataset.languages
        for language in languages[self.chosen.index].unique():
            positions = np.flatnonzero(languages[self.chosen.index] == language)
            is_chosen = self.in_split.index[languages[self.in_split.index] == language].isin(
                self.chosen.index
            )
            dataset, left_out = (
                self.dataset.part((languages == language).to_numpy()),
                np.flatnonzero(~is_chosen),
            )
            rows = replace(
                self,
                dataset=dataset,
                limit=None,
                sample=None,
                left_out=tuple(left_out.tolist()),
                max_words=None,
            )
            found.append((positions.tolist(), rows))
        return found

    @cached_property
    def inputs(self) -> list[str]:
        return list(self.chosen[self.input_column])

    @cached_property
    def sides(self) -> np.ndarray:
        """Return each input's own style. Its target is the other."""
        if self.dataset.paired:
            return np.full(len(self.inputs), int(self.reverse))
        return (self.chosen["label"] == self.dataset.info.styles[1]).to_numpy(int)

    @cached_property
    def directions(self) -> dict[str, np.ndarray]:
        """Return the rows that go each way, as masks."""
        styles = self.dataset.info.styles
        return {f"{styles[side]} → {styles[1 - side]}": self.sides == side for side in np.unique(self.sides)}

    @cached_property
    def references(self) -> list[list[str]] | None:
        """Return each row's references, or None unless every row has one."""
        if not self.uses_references:
            return None
        if self.reverse:
            return [[source] for source in self.chosen["source"]]
        references = self.dataset.references(self.chosen)
        return references if all(references) else None

    @cached_property
    def rewrites(self) -> tuple[np.ndarray, list[str]]:
        """Return the row and the text of every reference that differs from its input."""
        references = enumerate(self.references or ())
        found = [(row, text) for row, texts in references for text in texts if text != self.inputs[row]]
        return np.array([row for row, _ in found], int), [text for _, text in found]

    @cached_property
    def digest(self) -> str:
        """Return a hash of the inputs. Systems with the same one can stand side by side."""
        return files.digest(repr(self.inputs), 8)

    @cached_property
    def answers_digest(self) -> str:
        """Return a hash of the references and the target styles, on which scores depend too."""
        sides = None if self.dataset.paired else (self.sides ^ self.sides[0]).tolist()  # in either order
        return files.digest(repr((self.references, sides)), 8)

    def __str__(self) -> str:
        if len(self._asked_for) == len(self.eligible):
            which = "all"
        else:
            which = "a seeded" if self.sample else "the first"
        described = f"{which} {counted(len(self._asked_for), f'{self.split} row')}"
        if self.dataset.info.where:
            described += f" with {' and '.join(self.dataset.info.where)}"
        if self.max_words:
            described += f" of up to {self.max_words} words"
        if self.reverse:
            described += ", reversed"
        if self.why_left_out:
            described += f" (less {' and '.join(self.why_left_out)})"
        return described
