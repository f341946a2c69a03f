"""Trained models: the starters that ship in the package, and the user's under `STYLEVIS_HOME`.

A model is a folder with `card.json`, its weights and their checksums. `base.py` says what a kind of model is.
"""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from stylevis import files, paths, registry
from stylevis.datasets.dataset import Info
from stylevis.errors import StyleVisError, listed
from stylevis.models.base import Training, TransferModel
from stylevis.models.store import FORMAT, STARTERS
from stylevis.options import Options, Settings, applies, flag, refuse_unknown
from stylevis.runtime.results import adapter

log = logging.getLogger(__name__)


@cache
def kinds() -> dict[str, type[TransferModel]]:
    return registry.subclasses(__name__, TransferModel, "kind")


def training_of(name: str) -> type[Training]:
    trained = {each.kind: each.training for each in kinds().values() if each.training}
    if name not in trained:
        raise StyleVisError(f"There is no kind of model {name!r} to train. Choose from: {listed(trained)}.")
    return trained[name]


def settings_for(
    models: Sequence[TransferModel],
    given: Mapping[str, Any],
    evaluating: bool = False,
    is_scored: bool = False,
) -> list[Settings]:
    """Return each model's settings. An option that none of them has is refused.

    `evaluating` allows the options of an evaluation. Then, or if `is_scored`, the defaults are those for scoring.
    """

    def options(of: TransferModel | type[TransferModel]) -> list[type[Options]]:
        return [of.options, of.evaluation_options] if evaluating else [of.options]

    def names(of: TransferModel | type[TransferModel]) -> list[str]:
        return [name for each in options(of) for name in each.model_fields]

    given = {name: value for name, value in given.items() if value is not None}
    known = [name for model in models for name in names(model)]
    for name in (name for name in given if name not in known):
        if owners := [kind.title for kind in kinds().values() if name in names(kind)]:
            raise StyleVisError(f"{flag(name)} is for {' and '.join(owners)} models only. Leave it out.")
    refuse_unknown(given, known)
    found = []
    for model in models:
        asked = {**(model.scoring_defaults if evaluating or is_scored else {}), **given}
        settings = {name: value for each in options(model) for name, value in each.settings(asked).items()}
        for name, field in model.options.described().items():
            if name in given and not applies(field, settings):
                other, value = field["only_with"]
                log.warning("%s has no effect without %s %s.", flag(name), flag(other), value)
                settings[name] = field["default"]
        found.append(settings)
    return found


def read(folder: Path) -> TransferModel:
    try:
        document = json.loads((folder / "card.json").read_bytes())
        if document["format"] > FORMAT or document["kind"] not in kinds():
            raise StyleVisError(f"The model in {folder} was saved by a newer StyleVis. Upgrade to use it.")
        model_class = kinds()[document["kind"]]
        return model_class(folder, adapter(model_class.card_class).validate_python(document))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StyleVisError(
            f"{folder / 'card.json'} is missing or damaged. Restore it, or train again."
        ) from error


def every(warn: Callable[[str], object] = log.warning) -> dict[str, TransferModel]:
    """Return the starters and the user's models by name, and warn of any that cannot be read."""
    starters = [card.parent for card in sorted(STARTERS.glob("*/card.json"))]
    found = {}
    for folder in (*starters, *files.folders(paths.home() / "models")):
        try:
            model = read(folder)
            found[model.card.name] = model
        except StyleVisError as error:
            warn(str(error))
    return found


def get(name: str) -> TransferModel:
    if name not in (known := every()):
        raise StyleVisError(f"There is no model {name!r}. Choose from: {listed(known)}; or train one.")
    return known[name]


def follow(old: Info, new: Info, labels: Mapping[str, str]) -> None:
    """Update the cards of a dataset's models after it is edited. `labels` maps old style names to new."""
    for model in every().values():
        card = model.card
        if not model.is_starter and (card.dataset, card.fingerprint) == (old.name, old.fingerprint):
            styles = labels.get(card.styles[0], card.styles[0]), labels.get(card.styles[1], card.styles[1])
            card = replace(
                card, dataset=new.name, fingerprint=new.fingerprint, styles=styles, credit=new.credit
            )
            card.write(model.folder)
