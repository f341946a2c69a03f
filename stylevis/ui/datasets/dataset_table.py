"""The table of every dataset, with the published six for reference."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from stylevis.analysis.similarity import MEASURES
from stylevis.charts import tables
from stylevis.datasets.dataset import SPLITS, Info
from stylevis.language import direction
from stylevis.published import PUBLISHED
from stylevis.ui.common import measurements, show, state, text


def _explained(measure: str) -> str:
    return f"{MEASURES[measure].title}. {MEASURES[measure].summary}"


ALIKE = 0.02  # a difference in Jaccard similarity that is not worth a headline
KEY = (
    "“In common” is the share of words and marks on both sides of a pair (Jaccard), and F1 is another way to count "
    "that. “Edits” counts those that change (Levenshtein), and “edited” is that as a share of the text. These are "
    "of the train rows, where a dataset has any."
)
COLUMNS = {
    **{split: show.number(split, "localized") for split in SPLITS},
    "jaccard": show.number("in common", "%.3f", _explained("jaccard")),
    "levenshtein": show.number("Levenshtein", "%.2f", _explained("levenshtein")),
    "levenshtein_norm": show.number("edited", "%.3f", _explained("levenshtein_norm")),
    "f1": show.number("F1", "%.3f", MEASURES["f1"].summary),
    "identical": show.number("identical", "%.3f", "The share of pairs with the same tokens on both sides."),
    "accuracy": show.number(
        "accuracy", "%.3f", "How well a classifier with all features tells the sides apart."
    ),
}


def _measured(info: Info) -> dict[str, Any]:
    row: dict[str, Any] = {
        "dataset": info.name,
        "styles": direction.left_to_right(tables.styles(info)),
        "language": info.language,
        **info.splits,
    }
    with text.explaining():  # a damaged dataset keeps its row, and hides no other
        if info.kind == "paired":
            row |= vars(measurements.similarity(info).usual)
        compared = state.two_sided(info)
        found = measurements.cached(compared)
        if found and found.ablation and found.ablation.groups:
            scope = [" and ".join(compared.styles)] if compared.left_out else []
            if found.signature.sample:
                scope.append("sample")
            row["accuracy"] = found.ablation.groups["FF"].score.accuracy
            row["accuracy on"] = ", ".join(scope) or None
    return row


def measured(infos: Sequence[Info]) -> pd.DataFrame:
    columns = ["dataset", "styles", "language", *COLUMNS, "accuracy on"]
    return pd.DataFrame(map(_measured, infos), columns=columns).dropna(axis="columns", how="all")


def published() -> pd.DataFrame:
    return pd.DataFrame(
        {
            "dataset": name,
            "styles": " → ".join(row.styles),
            "annotation": row.annotation,
            **row.splits,
            **row.similarity,
        }
        | {"accuracy": row.ablation["FF"], "domain": row.domain}
        for name, row in PUBLISHED.items()
    )
