"""Rating studies: making one, and its results."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stylevis import ratings
from stylevis.api.datasets import Data, Pair, two_styles
from stylevis.api.result import Part, Result
from stylevis.api.transfer import Trained, as_model
from stylevis.datasets.readers import read_pairs
from stylevis.errors import StyleVisError, listed
from stylevis.options import flag
from stylevis.progress import showing_progress
from stylevis.ratings import Study, making
from stylevis.ratings.against_metrics import QUESTIONS, RoomAndMetrics, StudyCorrelating
from stylevis.ratings.agreement import Results

log = logging.getLogger(__name__)


@dataclass(repr=False)
class StudyResult(Result):
    study: Study
    tables: Results
    _metrics: RoomAndMetrics | None

    def document(self) -> dict[str, Any]:
        document = {"study": vars(self.study)} | {
            key: table.to_dict("records") for key, table in vars(self.tables).items()
        }
        if self._metrics:
            document["correlations"] = {
                facet: found.to_dict() for facet, found in self._metrics.by_facet.items()
            }
        return document

    def parts(self) -> Iterator[Part]:
        yield f"{self.study.name}: {self.study.origin}. People rate it on the Rating page."
        titled = {
            "Progress": self.tables.progress,
            "Kappa": self.tables.kappa,
            "Majority votes": self.tables.majority,
        }
        for title, table in titled.items():
            if len(table):
                yield from (title, table)
        for facet, found in self._metrics.by_facet.items() if self._metrics else ():
            yield from (f"{QUESTIONS[facet]}. {found.verdict}", found.table)


def study(
    name: str,
    *,
    model: str | Trained | None = None,
    dataset: Data = None,
    file: str | os.PathLike[str] | None = None,
    styles: tuple[str, str] | None = None,
    offensive: bool = False,
    texts: int = ratings.TEXTS,
    decks: int = ratings.DECKS,
    labels: Pair | None = None,
    correlate: bool = False,
    **options: Any,
) -> StudyResult:
    """Make a study for the Rating page, or give its results.

    The `options` are the model's.

    Args:
        name: The study.
        model: Make it from this model's outputs.
        dataset: Where the model's originals come from. By default, its own dataset.
        file: Make it from a table of originals and outputs.
        styles: For a file: the originals' style and the outputs'.
        offensive: For a file: hide the study unless the host allows such text.
        texts: How many texts each person rates.
        decks: How many different sets of texts the teams get.
        correlate: Also correlate each metric with the ratings.
    """
    if model and file:
        raise StyleVisError(
            "A study rates the outputs of one model or one file. Give either --model or --file."
        )
    for_a_model = {"dataset": dataset, "labels": labels, **options}
    for_a_file = {"styles": styles, "offensive": offensive or None}
    for origin, is_given, its_options in (("--model", model, for_a_model), ("--file", file, for_a_file)):
        if not is_given and (idle := [flag(key) for key, value in its_options.items() if value is not None]):
            log.warning("Without %s, this has no effect: %s.", origin, listed(idle))
    metrics = None
    with showing_progress() as progress:
        if model:
            chosen = as_model(model)
            rows = two_styles(chosen.card.dataset if dataset is None else dataset, labels)
            making.StudyMaking(name, chosen.folder, rows, options, texts, decks).run(progress)
        elif file:
            if not styles:
                raise StyleVisError("Raters are asked which style a text is in. Name the two with --styles.")
            table = read_pairs(Path(file).expanduser()).marked_offensive(offensive)
            making.of_table(name, table, styles, texts, decks)
        if correlate:
            metrics = StudyCorrelating(name).run(progress)
    found = ratings.get(name)
    return StudyResult(found, Results.of(found), metrics)
