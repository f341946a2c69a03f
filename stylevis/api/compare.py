"""Hints for the taxonomy, partners for training, and reports."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from stylevis import files
from stylevis.analysis import comparison
from stylevis.analysis.comparison import Comparing, Partner, Subject
from stylevis.analysis.hints import MeaningHint, content_change
from stylevis.analysis.measuring import Measuring
from stylevis.api.datasets import Data, Pair, load, paths_among, two_styles
from stylevis.api.result import Plain, Result
from stylevis.charts import comparison as charts
from stylevis.charts import tables
from stylevis.datasets import library
from stylevis.errors import StyleVisError
from stylevis.progress import showing_progress
from stylevis.reports import dataset_report
from stylevis.reports.contents import Contents


def hints(data: Data) -> Result:
    """Measure what bears on the taxonomy's two entanglement questions."""
    dataset = load(data)
    if not dataset.paired:
        raise StyleVisError(
            f"The hints compare the sides of pairs, and {dataset.name} is unpaired. Choose a paired dataset."
        )
    with showing_progress() as progress:
        meaning = MeaningHint(dataset).run(progress)
    found = {"content_entanglement": content_change(dataset), "meaning_entanglement": str(meaning)}
    return Plain({"hints": found}, [f"{question}: {hint}" for question, hint in found.items()])


@dataclass(repr=False)
class Partners(Result):
    name: str
    _ranked: list[Partner]

    @property
    def table(self) -> pd.DataFrame:
        """Return the partners, the likeliest first."""
        return tables.partners(self._ranked)

    def figure(self) -> go.Figure:
        return charts.distances(self._ranked)

    def document(self) -> dict[str, Any]:
        return {"dataset": self.name, "neighbours": list(map(asdict, self._ranked))}

    def parts(self) -> Iterator[str]:
        yield f"{comparison.advice(self.name, self._ranked[0])} {comparison.TRACK_RECORD}"
        for each in self._ranked:
            yield "\n  ".join([f"\n{each.name}, distance {each.distance:.2f}", *each.reasons])


def compare(data: Data, *others: Data, labels: Pair | None = None) -> Partners:
    """Rank other datasets as partners for multi-task training.

    Args:
        others: The candidates. By default, all your other datasets.
    """
    dataset = two_styles(data, labels) if labels else load(data).two_sided()
    every = [load(other) for other in others or [info.name for info in library.infos()]]
    distinct = {(other.name, other.info.fingerprint): other for other in every}
    distinct.pop((dataset.name, load(data).info.fingerprint), None)
    if not distinct:
        raise StyleVisError(
            f"There is nothing to compare {dataset.name} with. Add or fetch another dataset first."
        )
    comparing = Comparing(Subject(dataset), [Subject(other.two_sided()) for other in distinct.values()])
    with showing_progress() as progress:
        return Partners(dataset.name, comparing.run(progress))


def report(
    data: Data,
    output: str | os.PathLike[str],
    *,
    sample: int | None = None,
    tagger: str | None = None,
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
    dataset = two_styles(data, labels)
    with showing_progress() as progress:
        measured = Measuring(dataset, sample=sample, tagger=tagger).run(progress)
    files.write_text(file, render(Contents.of(dataset, measured)))
    return Plain({"file": str(file), "signature": str(measured.signature)}, [f"Wrote {file}."])
