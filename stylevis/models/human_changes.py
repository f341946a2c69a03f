"""What a rewrite changes: a dataset's human ones in summary, and one model output set against them."""

from collections.abc import Sequence

import pandas as pd

from stylevis.analysis import measuring
from stylevis.analysis.extraction import feature_table
from stylevis.analysis.profile import style_columns
from stylevis.models.gpt2.card import Card, HumanChanges
from stylevis.models.gpt2.task import Task

SAMPLE = 2000


def _features(texts: Sequence[str], language: str) -> pd.DataFrame:
    """Only the features that need no tagger, so that the playground loads none."""
    return style_columns(feature_table(texts, language, None))


def human_changes(task: Task) -> HumanChanges:
    rows, sides = task.rows("train", SAMPLE), ("target", "source") if task.reverse else ("source", "target")
    columns = _features([text for side in sides for text in rows[side]], task.dataset.info.language)
    summary = pd.DataFrame([columns[: len(rows)].mean(), columns[len(rows) :].mean(), columns.std()]).dropna(
        axis="columns"
    )
    features = {name: (a, b, spread) for name, (a, b, spread) in summary.round(4).items() if spread}
    return HumanChanges(measuring.similarity(task.dataset).histograms["all"], features)


def moved(card: Card, source: str, output: str) -> pd.DataFrame:
    """Each feature's change in standard deviations, by the model here and by people on average; largest first."""
    change = _features([source, output], card.language).diff().iloc[1]
    rows = [
        (name.partition(": ")[2].replace("_", " "), change[name] / spread, (after - before) / spread)
        for name, (before, after, spread) in card.humans.features.items()
        if abs(change.get(name, 0)) > 1e-6
    ]
    return pd.DataFrame(rows, columns=["feature", "model", "dataset"]).sort_values(
        "model", key=abs, ascending=False
    )
