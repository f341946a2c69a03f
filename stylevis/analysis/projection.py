"""Texts as points on a plane, by UMAP."""

import warnings
from dataclasses import dataclass

import numpy as np

from stylevis.version import SEED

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
    with warnings.catch_warnings(action="ignore"):  # that a seed makes it use one thread
        from umap import UMAP

        return UMAP(metric=metric, init="pca", random_state=SEED).fit_transform(distinct)[inverse], "UMAP"
