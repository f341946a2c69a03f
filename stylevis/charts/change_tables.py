"""Edits and marking words as DataFrames."""

from collections.abc import Sequence

import pandas as pd

from stylevis.analysis.changes.edits import Edit, Kind
from stylevis.analysis.changes.markers import Marker

KINDS: dict[Kind, str] = {"words": "Words", "punctuation": "Punctuation", "case": "Capitals and spelling"}


def edits(found: Sequence[Edit]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, found), columns=["source", "target", "count", "rate", "kind", "leading"])


def readable_edits(found: Sequence[Edit]) -> pd.DataFrame:
    """An insertion could stand between any two tokens, so its rate says nothing."""
    rows = [(edit.label, edit.count, f"{edit.rate:.0%}" if edit.source else "–") for edit in found]
    return pd.DataFrame(rows, columns=["edit", "times", "of its chances"])


def markers(found: Sequence[Marker], styles: Sequence[str]) -> pd.DataFrame:
    rows = [vars(each) | {"style": styles[each.side], "counts": list(each.counts)} for each in found]
    return pd.DataFrame(rows, columns=["word", "style", "z", "counts", "groups", "heaviest", "share"])


def readable_markers(table: pd.DataFrame, styles: Sequence[str]) -> pd.DataFrame:
    shown = table[["word", "style", "z"]].copy()
    for side, style in enumerate(styles):
        shown[f"in {style}"] = [counts[side] for counts in table["counts"]]
    if table["groups"].notna().any():
        shown["authors"] = table["groups"]
    return shown.sort_values("style", key=lambda column: column != styles[0], kind="stable")
