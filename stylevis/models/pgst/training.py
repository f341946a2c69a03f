"""A PGST model on disk: training one on a dataset's train split and scoring its classifier, and loading one."""

import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from stylevis import models
from stylevis.datasets.dataset import SPLITS, Credit, Dataset
from stylevis.errors import StyleVisError
from stylevis.evaluation.accuracy import SCORED_ROWS, Accuracies, Labelled
from stylevis.language import taggers
from stylevis.models.pgst.card import PgstCard
from stylevis.models.pgst.recipe import Recipe
from stylevis.progress import Progress, silent

if TYPE_CHECKING:
    from stylevis.models.pgst.engine import Engine


def engine(model: models.PgstModel) -> "Engine":
    """The loaded model. It is loaded again when it is replaced, or when a tagger has been installed."""
    card = model.card
    return _engine(model.folder, model.digest, card.language, card.styles, taggers.default(card.language))


@lru_cache(maxsize=4)
def _engine(
    folder: Path, digest: str, language: str, styles: tuple[str, str], tagger: taggers.Tagger | None
) -> "Engine":
    from stylevis.models.pgst import model
    from stylevis.models.pgst.engine import Engine

    return Engine(model.load(folder, language, styles), tagger)


def check(dataset: Dataset) -> None:
    """Refuse a dataset that a classifier cannot be trained and scored on."""
    for split in SPLITS:
        if len(set(Labelled.of(dataset, split).sides)) < 2:
            raise StyleVisError(
                f"The {split} split of {dataset.name} lacks one of the two styles, and all three splits need "
                "both. Add its files again with `stylevis add --resplit`, with more rows if there are few."
            )


def train(
    dataset: Dataset,
    recipe: Recipe,
    name: str,
    credit: Credit,
    into: Path | None,
    overwrite: bool,
    progress: Progress = silent,
) -> PgstCard:
    from stylevis.models.pgst import model

    began, info = time.monotonic(), dataset.info
    check(dataset)
    if not (tagger := taggers.obtain(info.language, progress=progress)):
        raise StyleVisError(f"PGST needs parts of speech. {taggers.how_to_get(info.language)}")
    styles = (info.styles[0], info.styles[1])
    rows = Labelled.of(dataset, "train", recipe.rows)
    trained = model.train(rows, Labelled.of(dataset, "dev", SCORED_ROWS), styles, tagger, recipe, progress)
    progress("Saving and scoring")
    with models.saving(name, into, overwrite) as folder:
        model.save(trained, folder)
        saved = model.load(folder, info.language, styles)  # the scores are of the weights as users get them
        card = PgstCard(
            name, "pgst", styles, info.language, info.name, info.fingerprint, credit, info.offensive,
            replace(recipe, vectors_file=Path(recipe.vectors_file).name), len(rows.texts),
            dataset.select("train")["group"].nunique() if dataset.has_groups else 0,
            Accuracies.measure(saved.classifier.probabilities, dataset), round(time.monotonic() - began),
        )  # fmt: skip
        models.write_card(card, folder)
    return card
