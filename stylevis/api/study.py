"""Rating studies: making one, and its results."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stylevis import models, progress, ratings
from stylevis.api.datasets import Data, Pair, filtered, two_styles
from stylevis.api.result import Part, Result
from stylevis.api.transfer import Trained, as_model
from stylevis.datasets.conditions import Where
from stylevis.datasets.readers import read_pairs
from stylevis.errors import StyleVisError, listed
from stylevis.options import flag
from stylevis.ratings import Study, making
from stylevis.ratings.against_metrics import QUESTIONS, correlations
from stylevis.ratings.agreement import Results

log = logging.getLogger(__name__)


@dataclass(repr=False)
class StudyResult(Result):
    study: Study
    tables: Results


@progress.shown()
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
    where: Where = (),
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
    if model:
        chosen = as_model(model)
        [settings] = models.settings_for([chosen], options)
        originals = two_styles(chosen.card.dataset if dataset is None else dataset, labels, where)
        making.of_model(name, chosen, settings, originals, texts, decks)
    elif file:
        if not styles:
            raise StyleVisError("Raters are asked which style a text is in. Name the two with --styles.")
        table = filtered(read_pairs(Path(file).expanduser()), where).marked_offensive(offensive)
        making.of_table(name, table, styles, texts, decks)
    found = ratings.get(name)
    tables = Results.of(found)
    document = {"study": found, **vars(tables)}
    parts: list[Part] = [f"{found.name}: {found.origin}. People rate it on the Rating page."]
    for title, frame in (
        ("Progress", tables.progress),
        ("Kappa", tables.kappa),
        ("Majority votes", tables.majority),
    ):
        if len(frame):
            parts += [title, frame]
    if correlate:
        by_facet = correlations(name)
        document["correlations"] = {facet: measured.to_dict() for facet, measured in by_facet.items()}
        for facet, measured in by_facet.items():
            parts += [f"{QUESTIONS[facet]}. {measured.verdict}", measured.table]
    return StudyResult(document, parts, found, tables)
