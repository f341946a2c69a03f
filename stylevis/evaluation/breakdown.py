"""Where systems fail: their edits, and their scores by row, by length and by degree of change."""

from collections import Counter

import numpy as np
import pandas as pd

from stylevis.analysis.similarity import compare
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.evaluation.systems import System
from stylevis.language.diff import edits
from stylevis.language.tokens import words

OUTCOMES = ("learnt", "missed", "invented")
PARTS = 4
TRAITS = {"length": "Words in the source", "change": "Share of words that the references change"}


def edits_by_row(rows: Rows, system: System) -> pd.DataFrame:
    """Return a row for each edit of each input, with its outcome.

    One that any reference makes there is learnt, and one that none makes is invented. Only the first reference's
    can be missed.
    """
    assert rows.references
    found = []
    for row, (source, output, references) in enumerate(
        zip(rows.inputs, system.outputs, rows.references, strict=True)
    ):
        made = Counter(edits(source, output))
        wanted = [Counter(edits(source, reference)) for reference in references]
        allowed: Counter[tuple[str, str]] = Counter()
        for each in wanted:
            allowed |= each
        for outcome, counts in zip(OUTCOMES, (made & allowed, wanted[0] - made, made - allowed), strict=True):
            found += [(row, *edit, outcome) for edit in counts.elements()]
    return pd.DataFrame(found, columns=["row", "source", "target", "outcome"])


def by_edit(compared: pd.DataFrame) -> pd.DataFrame:
    """Return how often each edit had each outcome."""
    counts = compared.groupby(["source", "target", "outcome"]).size().unstack(fill_value=0)
    return counts.reindex(columns=list(OUTCOMES), fill_value=0).rename_axis(columns=None).reset_index()


def by_row(board: Scoreboard) -> pd.DataFrame:
    """Return a line for each system and row."""
    if board.slices:
        tables = {value: by_row(part) for value, part in board.slices.items()}
        return pd.concat(tables, names=["slice"]).reset_index("slice").reset_index(drop=True)
    rows, parts = board.rows, []
    common = {"file": rows.chosen["file"].to_numpy(), "line": rows.chosen["line"].to_numpy()}
    if len(rows.directions) > 1:
        common["direction"] = np.array(list(rows.directions))[rows.sides]
    for scored in (*board.systems, *board.baselines):
        texts = {"source": rows.inputs, "output": scored.system.outputs}
        if rows.references:
            texts["reference"] = [references[0] for references in rows.references]
        figures = {
            name: column.metric.by_row(scored.statistics[name])
            for name, column in board.columns.items()
            if name in scored.statistics
        }
        parts.append(
            pd.DataFrame(
                {"system": scored.name, "row": range(1, len(rows.inputs) + 1), **common, **texts, **figures}
            )
        )
    return pd.concat(parts, ignore_index=True)


def traits(board: Scoreboard) -> list[str]:
    return list(TRAITS) if board.rows.references else ["length"]


def by_trait(board: Scoreboard, metric: str, trait: str) -> pd.DataFrame:
    """Return a column for each system, and a line for each quarter of the rows, with its number of rows."""
    rows, column = board.rows, board.columns[metric]
    if trait == "length":
        values, pattern = np.array([len(words(text)) for text in rows.inputs]), ".0f"
    else:
        pairs = zip(rows.inputs, rows.references or (), strict=True)
        values = np.array(
            [1 - np.mean([compare(source, each)[0] for each in references]) for source, references in pairs]
        )
        pattern = ".0%"
    parts = np.digitize(values, np.quantile(values, np.arange(1, PARTS) / PARTS), right=True)
    table = {}
    for part in np.unique(parts):
        mask = parts == part
        label = f"{values[mask].min():{pattern}} to {values[mask].max():{pattern}} ({mask.sum():,} rows)"
        table[label] = {
            scored.name: column.metric.aggregate(scored.statistics[metric][mask].sum(axis=0, keepdims=True))[
                0
            ]
            for scored in board.every
            if scored.name in column.scores
        }
    return pd.DataFrame.from_dict(table, "index").rename_axis(TRAITS[trait])


def most_different(first: list[str], second: list[str]) -> list[int]:
    """Return the rows where two systems differ, by their edit distance in words, the largest first."""
    differing = [at for at, output in enumerate(first) if output != second[at]]
    return sorted(differing, key=lambda at: -compare(first[at], second[at])[1])
