"""Hints for the taxonomy, partners for training, and reports."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go

from stylevis import files, progress
from stylevis.analysis import comparison
from stylevis.analysis.comparison import Partner
from stylevis.analysis.hints import content_change, meaning_similarity
from stylevis.analysis.measuring import measure
from stylevis.api.datasets import Data, Pair, filtered, load, paths_among, two_styles
from stylevis.api.result import Result
from stylevis.charts import comparison as charts
from stylevis.charts import tables
from stylevis.datasets import library
from stylevis.datasets.conditions import Where
from stylevis.errors import StyleVisError
from stylevis.reports import dataset_report
from stylevis.reports.contents import Contents


@progress.shown()
def hints(data: Data, *, where: Where = ()) -> Result:
    """Measure what bears on the taxonomy's two entanglement questions."""
    dataset = filtered(data, where)
    if not dataset.paired:
        raise StyleVisError(
            f"The hints compare the sides of pairs, and {dataset.name} is unpaired. Choose a paired dataset."
        )
    meaning = meaning_similarity(dataset)
    found = {"content_entanglement": content_change(dataset), "meaning_entanglement": str(meaning)}
    return Result({"hints": found}, [f"{question}: {hint}" for question, hint in found.items()])


@dataclass(repr=False)
class Partners(Result):
    table: pd.DataFrame  # the likeliest partner first
    _ranked: list[Partner]

    def figure(self) -> go.Figure:
        return charts.distances(self._ranked)


@progress.shown()
def compare(data: Data, *others: Data, where: Where = (), labels: Pair | None = None) -> Partners:
    """Rank other datasets as partners for multi-task training.

    Args:
        others: The candidates. By default, all your other datasets.
    """
    dataset = two_styles(data, labels, where) if labels else filtered(data, where).two_sided()
    every = [load(other) for other in others or [info.name for info in library.infos()]]
    distinct = {(other.name, other.info.fingerprint): other for other in every}
    distinct.pop((dataset.name, load(data).info.fingerprint), None)
    if not distinct:
        raise StyleVisError(
            f"There is nothing to compare {dataset.name} with. Add or fetch another dataset first."
        )
    ranked = comparison.rank_partners(dataset, *(other.two_sided() for other in distinct.values()))
    parts = [f"{comparison.advice(dataset.name, ranked[0])} {comparison.TRACK_RECORD}"]
    for partner in ranked:
        parts.append("\n  ".join([f"\n{partner.name}, distance {partner.distance:.2f}", *partner.reasons]))
    return Partners({"dataset": dataset.name, "neighbours": ranked}, parts, tables.partners(ranked), ranked)


@progress.shown()
def report(
    data: Data,
    output: str | os.PathLike[str],
    *,
    sample: int | None = None,
    tagger: str | None = None,
    where: Where = (),
    labels: Pair | None = None,
    overwrite: bool = False,
) -> Result:
    """Write an HTML report, a Hugging Face dataset card, LaTeX tables or JSON.

    Args:
        output: A file ending in .html, .md, .tex or .json.
    """
    file = Path(output).expanduser()
    render = dataset_report.renderer(file.suffix)
    files.check_writable([file], overwrite, paths_among(data))
    dataset = two_styles(data, labels, where)
    measured = measure(dataset, sample=sample, tagger_name=tagger)
    files.write_text(file, render(Contents.of(dataset, measured)))
    return Result({"file": str(file), "signature": str(measured.signature)}, [f"Wrote {file}."])
