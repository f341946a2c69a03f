"""What a rewrite changes: a dataset's human ones in summary, and one model output set against them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from stylevis.datasets.dataset import Dataset

SAMPLE = 2000


@dataclass(frozen=True)
class HumanChanges:
    """How a dataset's targets differ from its sources, so that a model can be set against them without it."""

    histograms: dict[str, list[int]]
    features: dict[str, tuple[float, float, float]]  # the source mean, the target mean, and the spread

    @classmethod
    def of(cls, dataset: Dataset, sources: Sequence[str], targets: Sequence[str]) -> "HumanChanges":
        from stylevis.analysis import measuring

        columns = _features([*sources, *targets], dataset.info.language)
        summary = pd.DataFrame(
            [columns[: len(sources)].mean(), columns[len(sources) :].mean(), columns.std()]
        )
        summary = summary.dropna(axis="columns").round(4)
        features = {
            name: (before, after, spread) for name, (before, after, spread) in summary.items() if spread
        }
        return cls(measuring.similarity(dataset).histograms["all"], features)

    def moved(self, source: str, output: str, language: str) -> pd.DataFrame:
        """Return each feature's change in standard deviations, by the model here and by people on average; largest
        first.
        """
        from stylevis.analysis.features import label

        change = _features([source, output], language).diff().iloc[1]
        rows = [
            (label(*name.split(": ", 1)), change[name] / spread, (after - before) / spread)
            for name, (before, after, spread) in self.features.items()
            if abs(change.get(name, 0)) > 1e-6
        ]
        table = pd.DataFrame(rows, columns=["feature", "model", "dataset"])
        return table.sort_values("model", key=abs, ascending=False)


def _features(texts: Sequence[str], language: str) -> pd.DataFrame:
    """Return only the features that need no tagger, so that the playground loads none."""
    from stylevis.analysis.extraction import feature_table
    from stylevis.analysis.profile import style_columns

    return style_columns(feature_table(texts, language, None))
