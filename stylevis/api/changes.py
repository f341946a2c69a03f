"""What changes between a dataset's styles."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from stylevis.analysis.changes import TOP, Changes, FindingChanges
from stylevis.api.datasets import Data, Pair, two_styles
from stylevis.api.result import Part, Result
from stylevis.charts import change_tables
from stylevis.datasets.dataset import Info
from stylevis.errors import StyleVisError
from stylevis.progress import showing_progress

if TYPE_CHECKING:
    import plotly.graph_objects as go

SHOWN = 15


@dataclass(repr=False)
class ChangesResult(Result):
    _info: Info
    _changes: Changes
    _top: int | None
    signature: str

    @property
    def coverage(self) -> float | None:
        """Return the share of all edits that the hundred commonest make up."""
        return self._changes.inventory.coverage if self._changes.inventory else None

    @property
    def edits(self) -> pd.DataFrame:
        """Return the edits of words and punctuation, the commonest first. Unpaired data has none."""
        inventory = self._changes.inventory
        return change_tables.edits(
            inventory.of("words", "punctuation")[: self._top or TOP] if inventory else []
        )

    @property
    def case(self) -> pd.DataFrame:
        """Return words that stay, and are typed differently."""
        inventory = self._changes.inventory
        return change_tables.edits(inventory.of("case")[: self._top or TOP] if inventory else [])

    @property
    def words(self) -> pd.DataFrame:
        """Return each style's words and phrases, the strongest first."""
        table = change_tables.markers(self._changes.markers.ranked, self._info.styles)
        return table.groupby("style").head(self._top or TOP).reset_index(drop=True)

    @property
    def words_of_one_group(self) -> pd.DataFrame:
        """Return those that would mark a style by their counts, but are mostly one author's."""
        return change_tables.markers(
            self._changes.markers.of_one_group[: self._top or TOP], self._info.styles
        )

    def coverage_figure(self) -> "go.Figure":
        from stylevis.charts import changes

        if not self._changes.inventory:
            raise StyleVisError(f"{self._info.name} is unpaired, so it has no edits. Ask for words_figure.")
        return changes.coverage({self._info.name: self._changes.inventory.curve})

    def words_figure(self) -> "go.Figure":
        from stylevis.charts import changes

        return changes.frequencies(self._changes.markers, self._info.styles)

    def document(self) -> dict[str, Any]:
        inventory = self._changes.inventory
        return {
            "dataset": self._info.name,
            "rows": self._changes.rows,
            "edits": self.edits.to_dict("records"),
            "total_edits": inventory.total if inventory else None,
            "coverage": self.coverage,
            "case": self.case.to_dict("records"),
            "words": self.words.to_dict("records"),
            "words_of_one_group": self.words_of_one_group.to_dict("records"),
            "signature": self.signature,
        }

    def parts(self) -> Iterator[Part]:
        changes, shown = self._changes, self._top or SHOWN
        yield f"{changes.headline(self._info.styles)} {changes.coverage_sentence()}\n"
        if changes.inventory:
            for kind, title in change_tables.KINDS.items():
                if edits := changes.inventory.of(kind)[: shown if kind == "words" else min(shown, 5)]:
                    yield from (title, change_tables.readable_edits(edits))
        yield "Words and phrases that mark each style"
        yield change_tables.readable_markers(self.words.groupby("style").head(shown), self._info.styles)
        if personal := changes.markers.of_one_group[:shown]:
            yield f"Mostly one author's, and so no style: {', '.join(each.word for each in personal)}."
        yield f"Signature: {self.signature}"


def changes(
    data: Data, *, split: str | None = None, top: int | None = None, labels: Pair | None = None
) -> ChangesResult:
    """List the commonest edits, and the words that mark each style.

    Args:
        split: One of train, dev and test. By default, all rows.
        top: How many to list. By default 100, of which 15 are printed.
    """
    if top is not None and top < 1:
        raise StyleVisError(f"The top {top} is empty. Ask for at least 1.")
    dataset = two_styles(data, labels)
    finding = FindingChanges(dataset, None if split == "all" else split, max(top or TOP, TOP))
    with showing_progress() as progress:
        found = finding.run(progress)
    return ChangesResult(dataset.info, found, top, f"{finding.signature}|split:{split or 'all'}")
