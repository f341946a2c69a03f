"""The map of one or more datasets: a seeded sample, placed by style features or by sentence embeddings."""

import os
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis import files, paths
from stylevis.analysis.examples import Examples
from stylevis.analysis.extraction import feature_table
from stylevis.analysis.features import GROUPS, VARIANT
from stylevis.analysis.profile import style_columns
from stylevis.analysis.projection import Point, Projection, project
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.library import SavedDataset
from stylevis.errors import StyleVisError, listed
from stylevis.language import taggers
from stylevis.language.embeddings import embed
from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained
from stylevis.runtime.computation import CachedComputation
from stylevis.runtime.results import Signature

POINTS = 3000
SPACES = {"features": "Style features", "embeddings": "Sentence embeddings"}


@dataclass(frozen=True)
class Map(CachedComputation[Projection]):
    datasets: list[SavedDataset]
    space: str = "features"

    result = Projection

    def __post_init__(self) -> None:
        if self.space not in SPACES:
            raise StyleVisError(f"There is no space {self.space!r}. Choose from: {listed(SPACES)}.")

    @property
    def _encoder(self) -> str:
        languages = {dataset.info.language for dataset in self.datasets}
        return pretrained.encoder_for(languages.pop() if len(languages) == 1 else "")

    @property
    def signature(self) -> Signature:
        defaults = (taggers.default(dataset.info.language) for dataset in self.datasets)
        models = [self._encoder] if self.space == "embeddings" else [t.signature for t in defaults if t]
        data = files.digest(" ".join(dataset.info.fingerprint for dataset in self.datasets))
        return Signature(data, POINTS, "+".join(dict.fromkeys(models)))

    @property
    def variant(self) -> str:
        return f"-{self.space}{VARIANT}"

    @property
    def title(self) -> str:
        return f"Mapping {listed(dataset.name for dataset in self.datasets)}"

    def run(self, progress: Progress = silent) -> Projection:
        if self.space == "features":  # first, since the signature names the taggers
            for language in {dataset.info.language for dataset in self.datasets}:
                taggers.obtain(language, progress=progress)
        return super().run(progress)

    def compute(self, progress: Progress) -> Projection:
        places, samples = [], []
        for number, dataset in enumerate(self.datasets):
            rows = Dataset.sample_positions(
                len(dataset), POINTS // len(self.datasets) // len(dataset.text_columns)
            )
            samples.append(examples := Examples.of(Dataset(dataset.info, dataset.rows.iloc[rows])))
            sides = examples.side
            if not dataset.paired:  # each label has a number of its own, also where there are over two
                sides = dataset.rows["label"].iloc[rows].map(dataset.info.styles.index).to_numpy()
            places += [
                (number, int(rows[row]), int(side)) for row, side in zip(examples.row, sides, strict=True)
            ]
        if self.space == "embeddings":
            vectors = embed(
                [text for examples in samples for text in examples.texts], self._encoder, progress
            )
        else:
            vectors = self._style_vectors(samples, progress)
        progress("Placing the points (UMAP takes a minute to start)")
        os.environ.setdefault("NUMBA_CACHE_DIR", str(paths.cache() / "numba"))
        flat, method = project(vectors, "cosine" if self.space == "embeddings" else "euclidean")
        return Projection(
            method, [Point(*place, x, y) for place, (x, y) in zip(places, flat.tolist(), strict=True)]
        )

    def _style_vectors(self, samples: list[Examples], progress: Progress) -> np.ndarray:
        languages = (dataset.info.language for dataset in self.datasets)
        parts = [
            style_columns(feature_table(examples.texts, language, taggers.default(language), progress))
            for examples, language in zip(samples, languages, strict=True)
        ]
        # A tag that one tagged sample never has is 0 there. Anything else that it lacks is missing.
        tags = {name: 0.0 for part in parts for name in part if GROUPS[name.partition(":")[0]].counts}
        columns = pd.concat(
            pd.DataFrame(tags | dict(part.items())) if tags.keys() & set(part) else part for part in parts
        )
        # Clipped, or one rare tag would fling its few texts far from all the others.
        return (
            ((columns - columns.mean()) / columns.std().replace(0, np.nan)).fillna(0).clip(-3, 3).to_numpy()
        )

    def rows(self, projection: Projection) -> pd.DataFrame:
        """Return the points, with their texts."""
        points = pd.DataFrame(map(vars, projection.points))
        parts = []
        for number, dataset in enumerate(self.datasets):
            own = points[points["dataset"] == number]
            rows, columns = dataset.rows.iloc[own["row"]], dataset.text_columns
            texts = np.where(own["side"] == 0, rows[columns[0]], rows[columns[-1]])
            styles = np.array(dataset.info.styles, object)[own["side"]]
            parts.append(own.assign(dataset=dataset.name, style=styles, text=texts, paired=dataset.paired))
        return pd.concat(parts)
