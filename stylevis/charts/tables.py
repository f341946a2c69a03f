"""Results as DataFrames, for the notebook, the terminal, the pages and the reports alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from stylevis.datasets.dataset import Info
from stylevis.errors import listed
from stylevis.published import Published

if TYPE_CHECKING:
    from stylevis.analysis.ablation import Ablation
    from stylevis.analysis.audit.check import Audit
    from stylevis.analysis.changes.edits import Edit, Kind
    from stylevis.analysis.changes.markers import Marker
    from stylevis.analysis.comparison import Partner
    from stylevis.analysis.divergence import Divergence
    from stylevis.analysis.measuring import Measurements
    from stylevis.analysis.similarity import Similarity
EDIT_KINDS: dict[Kind, str] = {
    "words": "Words",
    "punctuation": "Punctuation",
    "case": "Capitals and spelling",
}


def styles(info: Info) -> str:
    names = (" → " if info.kind == "paired" else " ↔ ").join(info.styles[:4])
    if len(info.styles) > 4:
        return f"{names} …"
    return f"{names} (without {listed(info.left_out, 3)})" if info.left_out else names


def similarity(result: Similarity, published: Published | None = None) -> pd.DataFrame:
    by_split = {split: vars(means) for split, means in result.means.items()}
    if published:
        by_split["train, published"] = published.similarity
    return pd.DataFrame.from_dict(by_split, "index").rename_axis("split")


def ablation(result: Ablation, published: Published | None = None) -> pd.DataFrame:
    rows = {
        name: vars(group.score) | ({"seen_groups": group.seen_groups.accuracy} if group.seen_groups else {})
        for name, group in result.groups.items()
    }
    return _by_group(rows, published.ablation if published else None)


def divergence(result: Divergence, published: Published | None = None) -> pd.DataFrame:
    rows = {
        name: {key: value for key, value in vars(group).items() if key != "features"}
        for name, group in result.groups.items()
    }
    return _by_group(rows, published.divergence if published else None)


def _by_group(rows: Mapping[str, Mapping[str, float]], published: Mapping[str, float] | None) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("group")
    return table.assign(published=table.index.map(published)) if published else table


def findings(audit: Audit) -> pd.DataFrame:
    columns = ["kind", "count", "split", "file", "line", "message", "remedy", "column", "lines"]
    return pd.DataFrame(map(vars, audit.findings), columns=columns)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Return a dataset's rows for display, without the file and empty columns."""
    return table.drop(columns="file").dropna(axis="columns", how="all")


def partners(ranked: Sequence[Partner]) -> pd.DataFrame:
    rows = [
        {
            "partner": each.name,
            "distance": each.distance,
            "can be trained together": "yes" if each.trainable else "no",
            "tags shared": len(each.shared),
            "tags differing": len(each.differing),
            **vars(each.figures),
        }
        for each in ranked
    ]
    return pd.DataFrame(rows).astype(dict.fromkeys(vars(ranked[0].figures), float))


def edits(found: Sequence[Edit]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, found), columns=["source", "target", "count", "rate", "kind", "leading"])


def readable_edits(found: Sequence[Edit]) -> pd.DataFrame:
    """Return the edits for display. An insertion has no rate, since it could stand between any two tokens."""
    rows = [(edit.label, edit.count, f"{edit.rate:.0%}" if edit.source else "–") for edit in found]
    return pd.DataFrame(rows, columns=["edit", "times", "rate"])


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


def slices(column: str, measured: Mapping[str, Measurements]) -> pd.DataFrame:
    """Return a row for each slice: its size, its mean Jaccard similarity, and each feature group's accuracy."""
    rows = {}
    for value, each in measured.items():
        row: dict[str, float] = {"rows": each.info.size}
        if each.similarity:
            row["jaccard"] = each.similarity.means["all"].jaccard
        if each.ablation:
            row |= {group: result.score.accuracy for group, result in each.ablation.groups.items()}
        rows[value] = row
    return pd.DataFrame.from_dict(rows, "index").rename_axis(column)
