"""Measuring a dataset or one text, and placing datasets on a map."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from stylevis.analysis import features as groups
from stylevis.analysis import measuring
from stylevis.analysis.maps import Map
from stylevis.analysis.measuring import Measuring
from stylevis.analysis.projection import Projection
from stylevis.analysis.similarity import MEASURES
from stylevis.api.datasets import Data, Pair, load, two_styles
from stylevis.api.result import Part, Plain, Result
from stylevis.charts import ablation, divergence, projection, similarity, tables
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted, listed
from stylevis.language import taggers
from stylevis.language.identify import check_language, identify
from stylevis.options import comma_separated
from stylevis.progress import showing_progress

log = logging.getLogger(__name__)


class Analysis(Result):
    """The result of `analyze`. A part that was not asked for, or does not apply, is None."""

    def __init__(self, dataset: Dataset, measurements: measuring.Measurements) -> None:
        self._dataset = dataset
        self._measured = measurements
        self._published = measuring.published_for(dataset.info)
        self.signature = str(measurements.signature)
        self.ceiling = measurements.ceiling
        self.missing = measurements.missing

    @property
    def similarity(self) -> pd.DataFrame | None:
        """Return the four measures and the share of identical pairs, by split."""
        return tables.similarity(self._measured.similarity) if self._measured.similarity else None

    @property
    def ablation(self) -> pd.DataFrame | None:
        """Return each feature group's balanced accuracy, with its 95% interval."""
        return tables.ablation(self._measured.ablation) if self._measured.ablation else None

    @property
    def divergence(self) -> pd.DataFrame | None:
        """Return each feature group's Jensen-Shannon distance, with its noise floor."""
        found = self._measured.divergence
        return tables.divergence(found).filter(["value", "noise_floor"]) if found else None

    @property
    def strongest(self) -> pd.DataFrame | None:
        """Return the same for each group's three strongest features, by which groups of any size can be compared."""
        found = self._measured.divergence
        return tables.divergence(found).filter(["strongest", "strongest_floor"]) if found else None

    def pairs(self) -> pd.DataFrame:
        """Return each pair with its similarity."""
        self._part("similarity")
        rows = self._dataset.sample(self._measured.signature.sample)
        return rows.rows[["source", "target", "split"]].join(measuring.scores(rows))

    def similarity_figure(self, measure: str = "jaccard") -> go.Figure:
        if measure not in MEASURES:
            raise StyleVisError(f"There is no measure {measure!r}. Choose from: {listed(MEASURES)}.")
        counts = self._part("similarity").histograms["all"][measure]
        return similarity.histogram(MEASURES[measure], {self._dataset.name: counts})

    def ablation_figure(self) -> go.Figure:
        return ablation.bars(self._part("ablation"), self._published.ablation if self._published else None)

    def divergence_figure(self) -> go.Figure:
        name = self._dataset.name
        return divergence.heatmap(
            {name: self._part("divergence")}, {name: self._published.divergence} if self._published else {}
        )

    def document(self) -> dict[str, Any]:
        return self._measured.to_json()

    def parts(self) -> Iterator[Part]:
        measured, info = self._measured, self._dataset.info
        size = counted(info.size, info.unit)
        if measured.signature.sample:
            size = f"a sample of {measured.signature.sample:,} of {size}"
        yield f"{info.name}: {tables.styles(info)}, {size}\n"
        if measured.similarity:
            yield "Similarity"
            yield tables.similarity(measured.similarity, self._published)
        if measured.ablation:
            yield f"Ablation: balanced accuracy with one group kept. {measured.ablation.method}"
        if measured.ablation and measured.ablation.groups:
            ceiling = f" Identical pairs set a ceiling of {measured.ceiling:.3f}." if measured.ceiling else ""
            yield f"Chance is 0.500.{ceiling}"
            yield tables.ablation(measured.ablation, self._published)
        if measured.divergence:
            yield f"Jensen-Shannon distance. {measured.divergence.method}"
            yield tables.divergence(measured.divergence, self._published)
        yield f"Signature: {measured.signature}"

    def _part(self, name: str) -> Any:
        part = getattr(self._measured, name)
        if part is None:
            raise StyleVisError(
                f"This analysis has no {name}. Include it in `only`; similarity also needs pairs."
            )
        if not getattr(part, "groups", True):
            raise StyleVisError(part.method)
        return part


def analyze(
    data: Data,
    *,
    only: str | Iterable[str] = measuring.PARTS,
    sample: int | None = None,
    tagger: str | None = None,
    labels: Pair | None = None,
    scheduler: str | None = None,
) -> Analysis:
    """Measure similarity, feature ablation and divergence.

    Args:
        only: Which of similarity, ablation and divergence to compute.
        scheduler: Parse on the Dask cluster at this address.
    """
    dataset = two_styles(data, labels)
    with showing_progress() as progress:
        measured = Measuring(dataset, tuple(comma_separated(only)), sample, tagger, scheduler).run(progress)
    for note in measured.missing_notes:
        log.warning(note)
    return Analysis(dataset, measured)


def features(text: str, *, language: str | None = None, tagger: str | None = None) -> Result:
    """Measure every feature of one text.

    Args:
        text: The text.
        language: A code such as en. By default it is worked out.
    """
    if not text.strip():
        raise StyleVisError('The text is empty. Give one in quotes: stylevis features "The dog ran."')
    language = check_language(language) if language else identify([text])
    with showing_progress() as progress:
        chosen = taggers.obtain(language, tagger, progress)
    lacking = groups.shortfalls(language, chosen)
    values = groups.features_of(
        text, language, chosen.parse([text])[0] if chosen else groups.NO_PARSE, lacking
    )
    for note in groups.missing_notes(groups.missing(lacking)):
        log.warning(note)
    rows = [(group, feature, float(value)) for group, own in values.items() for feature, value in own.items()]
    return Plain(values, [pd.DataFrame(rows, columns=["group", "feature", "value"])])


@dataclass(repr=False)
class Mapped(Result):
    _map: Map
    _projection: Projection

    @property
    def points(self) -> pd.DataFrame:
        return self._map.rows(self._projection)[["dataset", "row", "style", "x", "y", "text"]]

    def figure(self) -> go.Figure:
        points = self._map.rows(self._projection).reset_index(drop=True)
        return projection.scatter(points, len(self._map.datasets) > 1, False)

    def document(self) -> dict[str, Any]:
        points = self.points.to_dict("records")
        return {"method": self._projection.method, "signature": str(self._map.signature), "points": points}

    def parts(self) -> Iterator[Part]:
        yield f"{counted(len(self.points), 'point')}, by {self._projection.method}. The first are:"
        yield self.points.head(10)


def map(data: Data, *others: Data, space: str = "features", labels: Pair | None = None) -> Mapped:
    """Place a seeded sample on a plane, with UMAP.

    Args:
        others: More datasets for the same map.
        space: Either features or embeddings.
    """
    every = [two_styles(data, labels), *(load(other) for other in others)]
    chart = Map(list({(each.name, each.info.fingerprint): each for each in every}.values()), space)
    with showing_progress() as progress:
        return Mapped(chart, chart.run(progress))
