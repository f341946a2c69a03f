"""Models that train in seconds, and so are trained on demand and kept in the cache."""

import shutil
from collections.abc import Iterable, Iterator

from filelock import FileLock

from stylevis import models
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError
from stylevis.models import store
from stylevis.models.base import TransferModel
from stylevis.runtime import results


def kinds() -> list[type[TransferModel]]:
    return [kind for kind in models.kinds().values() if kind.instant is not None]


def offered(infos: Iterable[Info]) -> Iterator[tuple[str, type[TransferModel], Info]]:
    """Yield each model that these datasets would give, by the name that it would have."""
    for info in infos:
        if info.kind == "paired":
            for kind in kinds():
                yield f"{info.name[:64]}-{kind.kind}", kind, info


def learn(kind: type[TransferModel], dataset: Dataset, reverse: bool = False) -> TransferModel:
    info, training_class = dataset.info, models.training_of(kind.kind)
    settings = training_class.options.settings({**(kind.instant or {}), "reverse": reverse})
    card_fields = info.name, info.styles, info.credit, info.offensive
    folder = results.key(info.fingerprint, kind.kind, settings, card_fields).path("model")
    training = training_class(dataset, settings, into=folder)
    with FileLock(folder / ".learning"):
        try:
            store.verify_checksums(folder / training.name)
            return models.read(folder / training.name)
        except StyleVisError:
            shutil.rmtree(folder / training.name, ignore_errors=True)
            return models.read(training.run())
