"""Measuring a dataset or one text, and placing datasets on a map."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from stylevis import progress
from stylevis.analysis import columns, maps, measuring
from stylevis.analysis import features as groups
from stylevis.analysis.columns import similarities
from stylevis.analysis.measuring import Measurements
from stylevis.analysis.similarity import MEASURES
from stylevis.analysis.slices import ablation_sentence, measure_slices, similarity_sentence
from stylevis.api.datasets import Data, Pair, load, two_styles
from stylevis.api.result import Part, Result
from stylevis.charts import ablation, divergence, projection, similarity, tables
from stylevis.datasets.conditions import Where
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted, listed
from stylevis.language import taggers
from stylevis.language.identify import check_language, identify
from stylevis.options import comma_separated

log = logging.getLogger(__name__)


@dataclass(repr=False)
class Analysis(Result):
    """The result of `analyze`. A part that was not asked for, or does not apply, is None."""

    similarity: pd.DataFrame | None  # the four measures and the share of identical pairs, by split
    ablation: pd.DataFrame | None  # each feature group's balanced accuracy, with its 95% interval
    divergence: pd.DataFrame | None  # each feature group's Jensen-Shannon distance, with its noise floor
    strongest: pd.DataFrame | None  # the same for each group's three strongest features
    signature: str
    ceiling: float | None
    missing: dict[str, str]
    _dataset: Dataset
    _measured: Measurements
    slices: dict[str, "Analysis"]  # with `per`, the same for each value

    def pairs(self) -> pd.DataFrame:
        """Return each pair with its similarity."""
        self._part("similarity")
        rows = self._dataset.sample(self._measured.signature.sample)
        return rows.rows[["source", "target", "split"]].join(similarities(rows))

    def similarity_figure(self, measure: str = "jaccard") -> go.Figure:
        if measure not in MEASURES:
            raise StyleVisError(f"There is no measure {measure!r}. Choose from: {listed(MEASURES)}.")
        counts = self._part("similarity").histograms["all"][measure]
        return similarity.histogram(MEASURES[measure], {self._dataset.name: counts})

    def ablation_figure(self) -> go.Figure:
        published = measuring.published_for(self._dataset.info)
        return ablation.bars(self._part("ablation"), published.ablation if published else None)

    def divergence_figure(self) -> go.Figure:
        name, published = self._dataset.name, measuring.published_for(self._dataset.info)
        return divergence.heatmap(
            {name: self._part("divergence")}, {name: published.divergence} if published else {}
        )

    def _part(self, name: str) -> Any:
        part = getattr(self._measured, name)
        if part is None:
            raise StyleVisError(
                f"This analysis has no {name}. Include it in `only`; similarity also needs pairs."
            )
        if not getattr(part, "groups", True):
            raise StyleVisError(part.method)
        return part


def _summary(measured: Measurements) -> Iterator[Part]:
    info, published = measured.info, measuring.published_for(measured.info)
    size = counted(info.size, info.unit)
    if measured.signature.sample:
        size = f"a sample of {measured.signature.sample:,} of {size}"
    yield f"{info.name}: {tables.styles(info)}, {size}\n"
    if measured.similarity:
        yield "Similarity"
        yield tables.similarity(measured.similarity, published)
    if measured.ablation:
        yield f"Ablation: balanced accuracy with one group kept. {measured.ablation.method}"
    if measured.ablation and measured.ablation.groups:
        ceiling = f" Identical pairs set a ceiling of {measured.ceiling:.3f}." if measured.ceiling else ""
        yield f"Chance is 0.500.{ceiling}"
        yield tables.ablation(measured.ablation, published)
    if measured.divergence:
        yield f"Jensen-Shannon distance. {measured.divergence.method}"
        yield tables.divergence(measured.divergence, published)
    yield f"Signature: {measured.signature}"


@progress.shown()
def analyze(
    data: Data,
    *,
    only: str | Iterable[str] = measuring.PARTS,
    sample: int | None = None,
    tagger: str | None = None,
    where: Where = (),
    per: str | None = None,
    labels: Pair | None = None,
    scheduler: str | None = None,
) -> Analysis:
    """Measure similarity, feature ablation and divergence.

    Args:
        only: Which of similarity, ablation and divergence to compute.
        scheduler: Parse on the Dask cluster at this address.
    """
    dataset = two_styles(data, labels, where)
    settings = comma_separated(only), sample, tagger, scheduler
    measured, slices = (
        measure_slices(dataset, per, *settings) if per else (measuring.measure(dataset, *settings), {})
    )
    for note in dict.fromkeys(note for each in (measured, *slices.values()) for note in each.missing_notes):
        log.warning(note)
    analysis = _analysis(dataset, measured)
    if not per:
        return analysis
    datasets = columns.slices(dataset, per)
    by_value = {value: _analysis(datasets[value][1], each) for value, each in slices.items()}
    sentences = []
    if measured.similarity:
        sentences.append(
            similarity_sentence(
                per, {value: each.similarity for value, each in slices.items() if each.similarity}
            )
        )
    if measured.ablation:
        sentences.append(ablation_sentence(per, slices))
    document = {
        "per": per,
        "differences": sentences,
        "slices": {value: each.to_json() for value, each in slices.items()},
    }
    parts = [*sentences, tables.slices(per, slices), *analysis._parts]
    return replace(analysis, _document={**analysis._document, **document}, _parts=parts, slices=by_value)


def _analysis(dataset: Dataset, measured: Measurements) -> Analysis:
    distances = tables.divergence(measured.divergence) if measured.divergence else None
    return Analysis(
        measured.to_json(),
        list(_summary(measured)),
        similarity=tables.similarity(measured.similarity) if measured.similarity else None,
        ablation=tables.ablation(measured.ablation) if measured.ablation else None,
        divergence=None if distances is None else distances.filter(["value", "noise_floor"]),
        strongest=None if distances is None else distances.filter(["strongest", "strongest_floor"]),
        signature=str(measured.signature),
        ceiling=measured.ceiling,
        missing=measured.missing,
        _dataset=dataset,
        _measured=measured,
        slices={},
    )


@progress.shown()
def features(text: str, *, language: str | None = None, tagger: str | None = None) -> Result:
    """Measure every feature of one text.

    Args:
        text: The text.
        language: A code such as en. By default it is worked out.
    """
    if not text.strip():
        raise StyleVisError('The text is empty. Give one in quotes: stylevis features "The dog ran."')
    language = check_language(language) if language else identify([text])
    chosen = taggers.obtain(language, tagger)
    lacking = groups.missing_resources(language, chosen)
    values = groups.features_of(
        text, language, chosen.parse([text])[0] if chosen else groups.NO_PARSE, lacking
    )
    for note in groups.missing_notes(groups.missing(lacking)):
        log.warning(note)
    rows = [(group, feature, float(value)) for group in values for feature, value in values[group].items()]
    return Result(values, [pd.DataFrame(rows, columns=["group", "feature", "value"])])


@dataclass(repr=False)
class Mapped(Result):
    points: pd.DataFrame
    _drawn: pd.DataFrame

    def figure(self) -> go.Figure:
        return projection.scatter(self._drawn, self.points["dataset"].nunique() > 1, False)


@progress.shown()
def map(
    data: Data, *others: Data, space: str = "features", where: Where = (), labels: Pair | None = None
) -> Mapped:
    """Place a seeded sample on a plane, with UMAP.

    Args:
        others: More datasets for the same map.
        space: Either features or embeddings.
    """
    every = [two_styles(data, labels, where), *(load(other) for other in others)]
    datasets = list({(each.name, each.info.fingerprint): each for each in every}.values())
    placed = maps.make_map(*datasets, space=space)
    drawn = maps.points_with_texts(datasets, placed)
    points = drawn[["dataset", "row", "style", "x", "y", "text"]]
    return Mapped(
        {"method": placed.method, "signature": placed.signature, "points": points},
        [f"{counted(len(points), 'point')}, by {placed.method}. The first are:", points.head(10)],
        points,
        drawn,
    )
