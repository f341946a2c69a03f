"""A dataset's columns: its own, its scores, and the similarity and lengths that are always there."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from stylevis.analysis.similarity import MEASURES, pair_scores
from stylevis.datasets.conditions import Columns, Where, as_list
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.language.tokens import words
from stylevis.runtime import results


def similarities(dataset: Dataset) -> pd.DataFrame:
    """Return each pair's similarity."""
    key = results.key(dataset.info.fingerprint, "pairs", list(MEASURES))
    table = results.cached_array(key, lambda: pair_scores(dataset.rows).to_numpy())
    return pd.DataFrame(table, columns=list(MEASURES))


def _lengths(dataset: Dataset, column: str) -> pd.Series:
    def count() -> np.ndarray:
        return np.array([[len(words(text))] for text in dataset.rows[column]])

    return pd.Series(
        results.cached_array(results.key(dataset.info.fingerprint, "words", column), count)[:, 0]
    )


def columns_of(dataset: Dataset) -> Columns:
    """Return the columns. One of the user's hides a built-in one of its name."""
    about = ["split", *([] if dataset.paired else ["label"]), *["group"] * dataset.has_groups]
    stored = [*dataset.info.scores, *dataset.info.kept, *about]
    sources: dict[str, Callable[[], pd.Series]] = {name: partial(dataset.rows.get, name) for name in stored}
    if dataset.paired:
        table = cache(partial(similarities, dataset))
        for name in MEASURES:
            sources.setdefault(name, partial(lambda measure: table()[measure], name))
    for side in dataset.text_columns:
        sources.setdefault(f"{side}_words".removeprefix("text_"), partial(_lengths, dataset, side))
    sources |= {side: partial(dataset.rows.get, side) for side in dataset.text_columns}
    either = {} if "text" in sources else {"text": dataset.text_columns}
    return Columns(dataset.name, len(dataset), sources, either)


def select(dataset: Dataset, where: Where | None, columns: Columns | None = None) -> Dataset:
    """Return the rows that meet all the conditions, as a dataset whose notes say what each removed."""
    if not (conditions := as_list(where)):
        return dataset
    mask, removals = (columns or columns_of(dataset)).filter(conditions)
    info = dataset.info
    note = f"Filtered from {counted(len(dataset), info.unit)} of {info.name} to {mask.sum():,}: {'; '.join(removals)}."
    return dataset.part(mask, replace(info, where=(*info.where, *conditions), notes=(*info.notes, note)))


def slices(
    dataset: Dataset, column: str, columns: Columns | None = None
) -> dict[str, tuple[np.ndarray, Dataset]]:
    """Return for each value of a column the positions of its rows, and those rows as a dataset."""
    columns = columns or columns_of(dataset)
    return {
        value: (np.flatnonzero(columns.filter(conditions)[0]), select(dataset, conditions, columns))
        for value, conditions in columns.slices(column, np.ones(len(dataset), bool)).items()
    }
