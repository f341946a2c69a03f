"""StyleVis in a notebook: `load` a dataset, `analyze` it, and get DataFrames and Plotly figures."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from stylevis.analysis import audits, measuring
from stylevis.analysis.similarity import MEASURES
from stylevis.charts import ablation, divergence, similarity, tables
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import Options, read_memory
from stylevis.errors import StyleVisError, counted, listed

log = logging.getLogger(__name__)


def load(
    data: Any, second: str | os.PathLike[str] | None = None, *, name: str | None = None, **options: Any
) -> Dataset:
    """A dataset by name, from files, or from a table in memory. Nothing is saved.

    `data` is a name, a path, a DataFrame, a Hugging Face `Dataset`, or a mapping of splits to tables.
    Two paths are line-aligned source and target files. `options` are those of `stylevis add`, such as
    `source=`, `target=`, `text=`, `label=`, `group=` and `language=`. What the reader chose is in the
    result's `info.choices`, and the lines that it left out are in `info.skipped`.
    """
    if unknown := options.keys() - vars(Options()).keys():
        raise StyleVisError(
            f"`load` has no option {listed(sorted(unknown))}. Choose from: {listed(vars(Options()))}."
        )
    if isinstance(data, str) and second is None and _is_name(data):
        dataset = library.load(data)
        if options:
            raise StyleVisError(
                f"{data} is a saved dataset, and {listed(options)} only applies when reading files."
            )
        return dataset
    if isinstance(data, str | os.PathLike):
        paths = [Path(path).expanduser() for path in (data, second) if path is not None]
        dataset = audits.read_files(
            name or paths[0].name.partition(".")[0] or "dataset", paths, Options(**options)
        )
    elif isinstance(data, Iterable) or hasattr(data, "features"):
        dataset = read_memory(name or "dataset", data, Options(**options))
    else:
        raise StyleVisError(
            f"`load` cannot read a {type(data).__name__}. Give a name, a path or a DataFrame."
        )
    if skipped := dataset.info.skipped:
        log.warning(
            "Skipped %s, first line %d (%s). See `info.skipped`.",
            counted(len(skipped), "line"),
            skipped[0].line,
            skipped[0].reason,
        )
    return dataset


def _is_name(text: str) -> bool:
    path = Path(text)
    return library.exists(text) or not (path.suffix or len(path.parts) > 1 or path.exists())


class Analysis:
    """The result of `analyze`. A part that was not asked for, or does not apply, is None."""

    def __init__(self, dataset: Dataset, measurements: measuring.Measurements) -> None:
        self._dataset, self._measured = dataset, measurements
        self._published = measuring.published_for(dataset.info)
        self.signature = str(measurements.signature)
        self.ceiling = measurements.ceiling
        self.missing = measurements.missing

    def __repr__(self) -> str:
        return f"<Analysis of {self._dataset.name!r}: {self.signature}>"

    @property
    def similarity(self) -> pd.DataFrame | None:
        """The four measures and the share of identical pairs, by split."""
        return tables.similarity(self._measured.similarity) if self._measured.similarity else None

    @property
    def ablation(self) -> pd.DataFrame | None:
        """Each feature group's balanced accuracy, with its 95% interval."""
        return tables.ablation(self._measured.ablation) if self._measured.ablation else None

    @property
    def divergence(self) -> pd.DataFrame | None:
        """Each feature group's Jensen-Shannon distance, with its noise floor."""
        return tables.divergence(self._measured.divergence) if self._measured.divergence else None

    def pairs(self) -> pd.DataFrame:
        """Each pair with its similarity."""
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

    def to_dict(self) -> dict[str, Any]:
        """What `stylevis analyze --json` prints."""
        return self._measured.to_json()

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
    dataset: Any,
    *,
    only: str | Iterable[str] = measuring.PARTS,
    sample: int | None = None,
    tagger: str | None = None,
    labels: Sequence[str] | None = None,
    scheduler: str | None = None,
) -> Analysis:
    """Similarity, ablation and divergence of a `Dataset`, or of anything that `load` takes. Results are cached."""
    dataset = (dataset if isinstance(dataset, Dataset) else load(dataset)).with_labels(labels)
    return Analysis(dataset, measuring.measure(dataset, only, sample, tagger, scheduler=scheduler))
