"""A model as a system: its outputs for a dataset's rows."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylevis.datasets import library
from stylevis.datasets.dataset import Info
from stylevis.errors import StyleVisError, counted
from stylevis.evaluation.outputs import cleaning
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoring import joined
from stylevis.evaluation.systems import COPY, System
from stylevis.models import instant, training_texts
from stylevis.models.base import TransferModel
from stylevis.models.requests import Request
from stylevis.options import Settings
from stylevis.runtime import pretrained, results

log = logging.getLogger(__name__)


def suitable(known: Sequence[TransferModel], info: Info) -> list[TransferModel]:
    """Return the models that can be tried on a dataset, those with its styles first."""
    able = [model for model in known if not model.unsuitable(info)]
    return sorted(able, key=lambda model: set(model.card.styles) != set(info.styles))


def rows_for(models: Sequence[TransferModel], rows: Rows) -> Rows:
    """A model that was trained from a dataset's targets to its sources is tried that way round."""
    info = rows.dataset.info
    for model in models:
        if reason := model.unsuitable(info):
            raise StyleVisError(reason)
    one_way = [model for model in models if not model.goes_both_ways]
    backwards = [model for model in one_way if model.card.styles == info.styles[::-1]]
    forwards = [model for model in one_way if model.card.styles == info.styles]
    if forwards and (backwards or rows.reverse):
        first = forwards[0].card.name
        if backwards:
            raise StyleVisError(
                f"{first} and {backwards[0].card.name} go opposite ways. Evaluate one at a time."
            )
        raise StyleVisError(f"{first} and the reversed rows go opposite ways. Leave out --reverse.")
    return replace(rows, reverse=True) if backwards else rows


def unseen_rows(models: Sequence[TransferModel], rows: Rows) -> Rows:
    """Leave out the rows that any of the models was trained on, unless the train split was asked for.

    A text that the model's own version of the dataset has in two splits stays, as in published tables. That is a
    leak in the data, which the audit finds.
    """
    info = rows.dataset.info
    for model in models if rows.split != "train" else ():
        card = model.card
        if card.fingerprint == info.fingerprint and info.splits["train"]:
            continue
        seen = np.flatnonzero(np.isin(training_texts.hashes(rows.inputs), _trained_on(model, info)))
        rows = rows.without(seen.tolist(), f"{card.name} was trained on")
    return rows


def _trained_on(model: TransferModel, info: Info) -> np.ndarray:
    """Return the model's record. One that has none was trained on the first split of the data that its card names."""
    if (recorded := training_texts.read(model.folder)) is not None:
        return recorded
    card = model.card
    for saved in library.infos(lambda _: None):
        if saved.fingerprint == card.fingerprint:
            split = next(split for split, size in saved.splits.items() if size)
            return training_texts.hashes(training_texts.texts_of(library.load(saved.name), split))
    if card.dataset == info.name:
        raise StyleVisError(
            f"{info.name} has changed since {card.name} was trained on it, and that model has no record of its rows, "
            "so some of these may be among them. Train it again, or add the earlier files under another name."
        )
    return np.empty(0, np.int64)


def system(model: TransferModel, rows: Rows, settings: Settings) -> System:
    """Return the model's outputs for the rows. They are cached only if none failed."""
    settings = {name: settings[name] for name in model.options.model_fields}
    model.prepare(settings)
    bases = [f"base:{pretrained.signature(name)}" for name in model.downloads(settings)]
    key = results.key(rows.fingerprint, model.identity(), bases, settings, rows.inputs, rows.sides.tolist())
    if (found := results.read(System, key)) is None:
        found = _run(model, rows, settings)
        found = replace(found, signature=joined([model.signature(settings), *bases]))
        if not found.failed:
            results.write(found, System, key)
    return cleaning.cleaned(found, rows)


def _run(model: TransferModel, rows: Rows, settings: Settings) -> System:
    name, targets = model.card.name, list[int | None]([None] * len(rows.inputs))
    if model.goes_both_ways:
        targets = [model.card.styles.index(rows.dataset.info.styles[1 - side]) for side in rows.sides]
    rewrites = model.rewrite(list(map(Request, rows.inputs, targets)), settings)
    failed = tuple(at for at, rewrite in enumerate(rewrites) if rewrite.failure)
    if len(failed) == len(rewrites):
        raise StyleVisError(f"{name} gave no output for any row. The first failure: {rewrites[0].failure}")
    if failed:
        log.warning(
            "%s failed on %s. The first: %s", name, counted(len(failed), "row"), rewrites[failed[0]].failure
        )
    before = [1 - each.before for each in rewrites if each.before is not None]
    after = [1 - each.after for each in rewrites if each.after is not None]
    # A model with a classifier warns of each text that it leaves alone, which is no news here.
    if not before and (warned := [each.warnings[0] for each in rewrites if each.warnings]):
        log.warning("%s gave a warning for %s. The first: %s", name, counted(len(warned), "row"), warned[0])
    outputs = [rewrite.output for rewrite in rewrites]
    return System(model.system_name(settings), outputs, (before, after) if before else None, failed=failed)


def baselines(rows: Rows) -> list[System]:
    """Return copying; and for pairs with a train split that is not being scored, what is learnt from it in seconds."""
    dataset, found = rows.dataset, [System(COPY, rows.inputs)]
    if dataset.paired and dataset.info.splits["train"] and rows.split != "train":
        for kind in instant.kinds():
            model = instant.learn(kind, dataset, rows.reverse)
            found.append(
                replace(system(model, rows, kind.options.settings(model.scoring_defaults)), name=kind.kind)
            )
    return found
