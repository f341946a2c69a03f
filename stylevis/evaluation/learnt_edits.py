"""A system's edits beside the references': which it learnt, missed and invented."""

from collections import Counter

import pandas as pd

from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.diff import edits

OUTCOMES = ("learnt", "missed", "invented")


def compare(rows: Rows, system: System) -> pd.DataFrame:
    """A row for each edit of each input, with its outcome.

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
        for outcome, own in zip(OUTCOMES, (made & allowed, wanted[0] - made, made - allowed), strict=True):
            found += [(row, *edit, outcome) for edit in own.elements()]
    return pd.DataFrame(found, columns=["row", "source", "target", "outcome"])


def by_edit(compared: pd.DataFrame) -> pd.DataFrame:
    """How often each edit had each outcome."""
    counts = compared.groupby(["source", "target", "outcome"]).size().unstack(fill_value=0)
    return counts.reindex(columns=list(OUTCOMES), fill_value=0).rename_axis(columns=None).reset_index()
