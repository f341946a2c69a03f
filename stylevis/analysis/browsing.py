"""Finding the rows behind a figure, and marking what was searched for. A query is plain text, never a pattern."""

import re
from collections.abc import Sequence
from itertools import islice

import pandas as pd

from stylevis.analysis.columns import similarities
from stylevis.analysis.similarity import Measure
from stylevis.datasets.dataset import Dataset
from stylevis.language.diff import Piece
from stylevis.language.tokens import spelling_pattern, tokenize


def _containing(rows: pd.DataFrame, columns: Sequence[str], query: str) -> pd.DataFrame:
    """Return the rows that hold every word of the query, or part of a word."""
    for pattern in map(spelling_pattern, query.split()):
        hits = [rows[column].str.contains(pattern, case=False) for column in columns]
        rows = rows[pd.concat(hits, axis=1).any(axis=1)]
    return rows


def hits(text: str, query: str) -> list[Piece]:
    """Cut the text into pieces, with the query's matches marked as changed."""
    patterns = map(spelling_pattern, sorted(query.split(), key=len, reverse=True))
    parts = re.split(f"({'|'.join(patterns)})", text, flags=re.IGNORECASE)
    return [Piece(part, bool(number % 2)) for number, part in enumerate(parts) if part]


def in_bin(dataset: Dataset, split: str, measure: Measure, index: int) -> pd.DataFrame:
    """Return the pairs behind one bar of a histogram."""
    scores = similarities(dataset)
    chosen = measure.bin_of(scores[measure.name]) == index
    if split != "all":
        chosen &= (dataset.rows["split"] == split).to_numpy()
    return dataset.rows[chosen].join(scores)


def with_phrase(dataset: Dataset, phrase: str, side: int, split: str | None, most: int) -> pd.DataFrame:
    """Return the first rows whose text in that style contains the phrase, token for token."""
    rows = dataset.select(split)
    column = dataset.text_columns[side] if dataset.paired else "text"
    if not dataset.paired:
        rows = rows[rows["label"] == dataset.info.styles[side]]
    # Folding can change a word's letters, and then no pattern finds it.
    likely = _containing(rows, [column], max(phrase.split(), key=len))
    texts = (rows if likely.empty else likely)[column]
    having = (at for at, text in texts.items() if f" {phrase} " in f" {' '.join(tokenize(text))} ")
    return rows.loc[list(islice(having, most))]
