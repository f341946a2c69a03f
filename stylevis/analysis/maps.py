"""The map of one or more datasets: a seeded sample, placed by style features or by sentence embeddings."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis import files, paths, progress
from stylevis.analysis.examples import Examples
from stylevis.analysis.extraction import feature_table
from stylevis.analysis.features import GROUPS
from stylevis.analysis.profile import style_columns
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, listed
from stylevis.language import taggers
from stylevis.language.embeddings import embed
from stylevis.runtime import pretrained, results
from stylevis.runtime.results import Signature
from stylevis.version import SEED

POINTS = 3000
SPACES = {"features": "Style features", "embeddings": "Sentence embeddings"}
FEWEST_FOR_UMAP = 20


@dataclass(frozen=True)
class Point:
    dataset: int  # its place among the datasets on the map
    row: int
    side: int
    x: float
    y: float


@dataclass(frozen=True)
class Projection:
    method: str
    signature: str
    points: list[Point]


def project(vectors: np.ndarray, metric: str) -> tuple[np.ndarray, str]:
    """Return two coordinates for each vector, and the method's name.

    UMAP fails on duplicates and on very few rows. So equal vectors are placed once and share their
    point, and a handful go by principal components.
    """
    distinct, inverse = np.unique(vectors.round(5), axis=0, return_inverse=True)
    if len(distinct) < FEWEST_FOR_UMAP:
        left, scale, _ = np.linalg.svd(distinct - distinct.mean(axis=0), full_matrices=False)
        flat = np.hstack([left * scale, np.zeros((len(distinct), 2))])[:, :2]
        return flat[inverse], f"principal components, since UMAP needs {FEWEST_FOR_UMAP} different texts"
    os.environ.setdefault("NUMBA_CACHE_DIR", str(paths.cache() / "numba"))
    with warnings.catch_warnings(action="ignore"):  # that a seed makes it use one thread
        from umap import UMAP

        return UMAP(metric=metric, init="pca", random_state=SEED).fit_transform(distinct)[inverse], "UMAP"


def make_map(*datasets: Dataset, space: str = "features") -> Projection:
    if space not in SPACES:
        raise StyleVisError(f"There is no space {space!r}. Choose from: {listed(SPACES)}.")
    languages = list(dict.fromkeys(dataset.info.language for dataset in datasets))
    encoder = pretrained.encoder_for(languages[0] if len(languages) == 1 else "")
    models = [encoder]
    if space == "features":
        models = [tagger.signature for tagger in map(taggers.obtain, languages) if tagger]
    data = files.digest(" ".join(dataset.info.fingerprint for dataset in datasets))
    signature = Signature(data, POINTS, "+".join(dict.fromkeys(models)), datasets[0].info.where)

    def compute() -> Projection:
        places, texts = _sample(datasets)
        if space == "embeddings":
            vectors, metric = embed([text for sample in texts for text in sample.texts], encoder), "cosine"
        else:
            vectors, metric = _style_vectors(datasets, texts), "euclidean"
        progress.report("Placing the points (UMAP takes a minute to start)")
        coordinates, method = project(vectors, metric)
        points = [Point(*place, x, y) for place, (x, y) in zip(places, coordinates.tolist(), strict=True)]
        return Projection(method, str(signature), points)

    return results.cached(Projection, results.key(data, signature, space, list(GROUPS)), compute)


def points_with_texts(datasets: Sequence[Dataset], projection: Projection) -> pd.DataFrame:
    every, parts = pd.DataFrame(map(vars, projection.points)), []
    for number, dataset in enumerate(datasets):
        points = every[every["dataset"] == number]
        rows, columns = dataset.rows.iloc[points["row"]], dataset.text_columns
        texts = np.where(points["side"] == 0, rows[columns[0]], rows[columns[-1]])
        styles = np.array(dataset.info.styles, object)[points["side"]]
        parts.append(points.assign(dataset=dataset.name, style=styles, text=texts, paired=dataset.paired))
    return pd.concat(parts, ignore_index=True)


def _sample(datasets: Sequence[Dataset]) -> tuple[list[tuple[int, int, int]], list[Examples]]:
    """Return the dataset, row and side of each sampled text, and each dataset's sampled texts."""
    places, texts = [], []
    for number, dataset in enumerate(datasets):
        rows = Dataset.sample_positions(len(dataset), POINTS // len(datasets) // len(dataset.text_columns))
        examples = Examples.of(Dataset(dataset.info, dataset.rows.iloc[rows]))
        sides = examples.side
        if not dataset.paired:  # a number for each label, also where there are more than two
            sides = dataset.rows["label"].iloc[rows].map(dataset.info.styles.index).to_numpy()
        places += [(number, int(rows[row]), int(side)) for row, side in zip(examples.row, sides, strict=True)]
        texts.append(examples)
    return places, texts


def _style_vectors(datasets: Sequence[Dataset], texts: list[Examples]) -> np.ndarray:
    parts = []
    for dataset, sample in zip(datasets, texts, strict=True):
        language = dataset.info.language
        parts.append(style_columns(feature_table(sample.texts, sample.languages, taggers.default(language))))
    # A tag that one tagged sample never has is 0 there. Anything else that it lacks is missing.
    tags = {name: 0.0 for part in parts for name in part if GROUPS[name.partition(":")[0]].counts}
    columns = pd.concat(
        pd.DataFrame(tags | dict(part.items())) if tags.keys() & set(part) else part for part in parts
    )
    standardised = (columns - columns.mean()) / columns.std().replace(0, np.nan)
    # Without clipping, one rare tag would make outliers of its few texts.
    return standardised.fillna(0).clip(-3, 3).to_numpy()
