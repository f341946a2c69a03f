"""A model as a system: its outputs for a dataset's rows."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from stylevis.datasets.dataset import Info
from stylevis.errors import StyleVisError, counted
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import COPY, System
from stylevis.models import instant
from stylevis.models.base import TransferModel
from stylevis.models.options import Settings, settle
from stylevis.models.requests import Request
from stylevis.progress import Progress, silent
from stylevis.runtime import results
from stylevis.runtime.results import Signature

log = logging.getLogger(__name__)


def suitable(known: Sequence[TransferModel], info: Info) -> list[TransferModel]:
    """The models that can be tried on a dataset, those with its styles first."""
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
        raise StyleVisError(f"{first} and the reversed rows go opposite ways.", "Leave out --reverse.")
    return replace(rows, reverse=True) if backwards else rows


def system(model: TransferModel, rows: Rows, settings: Settings, progress: Progress = silent) -> System:
    settings = {option.name: settings[option.name] for option in model.options}

    def compute() -> System:
        targets: list[int | None] = [None] * len(rows.inputs)
        if model.goes_both_ways:
            targets = [model.card.styles.index(rows.dataset.info.styles[1 - side]) for side in rows.sides]
        rewrites = model.rewrite(list(map(Request, rows.inputs, targets)), settings, progress)
        before = [1 - each.before for each in rewrites if each.before is not None]
        after = [1 - each.after for each in rewrites if each.after is not None]
        outputs = [rewrite.output for rewrite in rewrites]
        # A model with a classifier warns of each text that it leaves alone, which is no news here.
        if not before and (warned := [each.warnings[0] for each in rewrites if each.warnings]):
            log.warning(
                "%s gave a warning for %s. The first: %s",
                model.card.name,
                counted(len(warned), "row"),
                warned[0],
            )
        own = (before, after) if before else None
        return System(model.system_name(settings), outputs, own, signature=model.signature(settings))

    model.prepare(settings, progress)
    variant = results.variant(model.identity(), settings, rows.inputs, rows.sides.tolist())
    return results.cached(System, Signature.of(rows.dataset.info), compute, variant)


def baselines(rows: Rows) -> list[System]:
    """Copying; and for pairs with a train split that is not being scored, what is learnt from it in seconds."""
    dataset, found = rows.dataset, [System(COPY, rows.inputs)]
    if dataset.paired and dataset.info.splits["train"] and rows.split != "train":
        for kind in instant.kinds():
            model = instant.learn(kind, dataset, rows.reverse)
            found.append(replace(system(model, rows, settle(kind.options, {})), name=kind.kind))
    return found
