"""The rows that systems are scored on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stylevis import files
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.library import SavedDataset
from stylevis.errors import StyleVisError, counted, listed
from stylevis.language.tokens import words
from stylevis.taxonomy import PROPERTIES

TOKENIZERS = ("13a", "intl", "char", "zh", "none")


@dataclass(frozen=True, eq=False)
class Rows:
    dataset: SavedDataset
    split: str = "test"
    limit: int | None = None
    max_words: int | None = None
    sample: int | None = None
    reverse: bool = False  # from a paired dataset's targets to its sources
    leading: bool = False  # whether `limit` takes a labelled dataset's first rows too
    # How outputs are scored on them:
    lowercase: bool = False
    tokenize: str | None = None  # one of sacreBLEU's tokenisers; by default, the language's
    judge: str | None = None  # another dataset or a pretrained classifier; by default, the dataset's own
    entanglement: str | None = None  # of style and meaning, as the taxonomy has it

    def __post_init__(self) -> None:
        if self.limit is not None and self.sample is not None:
            raise StyleVisError(
                "Rows are either the first or a sample.",
                "Give either --limit, for the first rows, or --sample, for a seeded sample.",
            )
        for count in (self.limit, self.sample, self.max_words):
            if count is not None and count < 1:
                raise StyleVisError(f"A limit of {count} leaves no rows. Give at least 1.")
        if self.tokenize not in (None, *TOKENIZERS):
            raise StyleVisError(
                f"There is no tokeniser {self.tokenize!r}. Choose from: {listed(TOKENIZERS)}."
            )
        levels = PROPERTIES["meaning_entanglement"].values
        if self.entanglement not in (None, *levels):
            raise StyleVisError(
                f"There is no entanglement {self.entanglement!r}. Choose from: {listed(levels)}."
            )

    @property
    def language(self) -> str:
        return self.dataset.info.language

    @property
    def _column(self) -> str:
        return "target" if self.reverse else self.dataset.text_columns[0]

    @property
    def takes_the_first(self) -> bool:
        """Labelled rows are sampled instead, since their files run label by label or author by author."""
        return self.sample is None and (self.dataset.paired or self.leading)

    @cached_property
    def eligible(self) -> pd.DataFrame:
        rows = self.dataset.select(self.split)
        if self.max_words:
            rows = rows.loc[[len(words(text)) <= self.max_words for text in rows[self._column]]]
        if rows.empty:
            short = f" of up to {counted(self.max_words, 'word')}" if self.max_words else ""
            raise StyleVisError(
                f"{self.dataset.name} has no {self.split} rows{short}.",
                "Choose another --split, or allow more words.",
                "Choose another split, or allow more words.",
            )
        return rows

    @cached_property
    def chosen(self) -> pd.DataFrame:
        count = self.limit or self.sample
        if count is None or self.takes_the_first:
            return self.eligible.iloc[:count]
        return self.eligible.iloc[Dataset.sample_positions(len(self.eligible), count)]

    @cached_property
    def inputs(self) -> list[str]:
        return list(self.chosen[self._column])

    @cached_property
    def sides(self) -> np.ndarray:
        """Each input's own style. Its target is the other."""
        if self.dataset.paired:
            return np.full(len(self.inputs), int(self.reverse))
        return (self.chosen["label"] == self.dataset.info.styles[1]).to_numpy(int)

    @cached_property
    def directions(self) -> dict[str, np.ndarray]:
        """The rows that go each way, as masks."""
        styles = self.dataset.info.styles
        return {f"{styles[side]} → {styles[1 - side]}": self.sides == side for side in np.unique(self.sides)}

    @cached_property
    def references(self) -> list[list[str]] | None:
        """None unless every row has one."""
        if self.reverse:
            return [[source] for source in self.chosen["source"]]
        references = self.dataset.references(self.chosen)
        return references if all(references) else None

    @cached_property
    def digest(self) -> str:
        return files.digest(repr((self.inputs, str(self))), 8)

    def __str__(self) -> str:
        if len(self.chosen) == len(self.eligible):
            which = "all"
        else:
            which = "the first" if self.takes_the_first else "a seeded"
        described = f"{which} {counted(len(self.chosen), f'{self.split} row')}"
        if self.max_words:
            described += f" of up to {self.max_words} words"
        if self.reverse:
            described += ", reversed"
        return described
