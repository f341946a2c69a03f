"""What changes between a dataset's styles."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from stylevis import progress
from stylevis.analysis.changes import TOP, Changes, find_changes
from stylevis.api.datasets import Data, Pair, two_styles
from stylevis.api.result import Part, Result
from stylevis.charts import tables
from stylevis.datasets.conditions import Where
from stylevis.datasets.dataset import Info
from stylevis.errors import StyleVisError
from stylevis.runtime.results import Signature

if TYPE_CHECKING:
    import plotly.graph_objects as go

SHOWN = 15


@dataclass(repr=False)
class ChangesResult(Result):
    edits: pd.DataFrame  # of words and punctuation, the commonest first; unpaired data has none
    case: pd.DataFrame  # words that stay, and are typed differently
    coverage: float | None  # the share of all edits that the hundred commonest make up
    words: pd.DataFrame  # each style's words and phrases, the strongest first
    words_of_one_group: pd.DataFrame  # those that would mark a style, but are mostly one author's
    signature: str
    _info: Info
    _changes: Changes

    def coverage_figure(self) -> "go.Figure":
        from stylevis.charts import changes

        if not self._changes.inventory:
            raise StyleVisError(f"{self._info.name} is unpaired, so it has no edits. Ask for words_figure.")
        return changes.coverage({self._info.name: self._changes.inventory.curve})

    def words_figure(self) -> "go.Figure":
        from stylevis.charts import changes

        return changes.frequencies(self._changes.markers, self._info.styles)


def _summary(found: Changes, styles: tuple[str, ...], words: pd.DataFrame, shown: int) -> Iterator[Part]:
    yield f"{found.headline(styles)} {found.coverage_sentence()}\n"
    if found.inventory:
        for kind, title in tables.EDIT_KINDS.items():
            if edits := found.inventory.of(kind)[: shown if kind == "words" else min(shown, 5)]:
                yield from (title, tables.readable_edits(edits))
    yield "Words and phrases that mark each style"
    yield tables.readable_markers(words.groupby("style").head(shown), styles)
    if personal := found.markers.of_one_group[:shown]:
        yield f"Mostly one author's, and so no style: {', '.join(each.word for each in personal)}."


@progress.shown()
def changes(
    data: Data,
    *,
    split: str | None = None,
    top: int | None = None,
    where: Where = (),
    labels: Pair | None = None,
) -> ChangesResult:
    """List the commonest edits, and the words that mark each style.

    Args:
        split: One of train, dev and test. By default, all rows.
        top: How many to list. By default 100, of which 15 are printed.
    """
    if top is not None and top < 1:
        raise StyleVisError(f"The top {top} is empty. Ask for at least 1.")
    dataset = two_styles(data, labels, where)
    info, most = dataset.info, top or TOP
    found = find_changes(dataset, None if split == "all" else split, max(most, TOP))
    inventory = found.inventory
    ranked = tables.markers(found.markers.ranked, info.styles)
    values: dict[str, Any] = {
        "edits": tables.edits(inventory.of("words", "punctuation")[:most] if inventory else []),
        "coverage": inventory.coverage if inventory else None,
        "case": tables.edits(inventory.of("case")[:most] if inventory else []),
        "words": ranked.groupby("style").head(most).reset_index(drop=True),
        "words_of_one_group": tables.markers(found.markers.of_one_group[:most], info.styles),
        "signature": f"{Signature.of(info)}|split:{split or 'all'}",
    }
    counts = {"dataset": info.name, "rows": found.rows, "total_edits": inventory.total if inventory else None}
    parts = [
        *_summary(found, info.styles, values["words"], top or SHOWN),
        f"Signature: {values['signature']}",
    ]
    return ChangesResult(counts | values, parts, _info=info, _changes=found, **values)
