"""The datasets that the user has: the built-in one, and those saved under `STYLEVIS_HOME`."""

import difflib
import logging
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import BaseFileLock, FileLock

from stylevis import files, paths
from stylevis.datasets import storage
from stylevis.datasets.catalogue import CATALOGUE, corpus_of
from stylevis.datasets.corpora import bible
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError, listed
from stylevis.runtime import results

BUILT_IN = bible.INFO.name
log = logging.getLogger(__name__)


def _root() -> Path:
    return paths.home() / "datasets"


def _folder(name: str) -> Path:
    return _root() / files.folder_name(name)


def exists(name: str) -> bool:
    return name == BUILT_IN or _folder(name) in files.folders(_root())


def corpus_called(name: str) -> str | None:
    """Return the corpus whose published figures and starting tags go with this name.

    The user's own dataset has none.
    """
    return corpus_of(info(name)) if name != BUILT_IN and exists(name) else name


def infos(warn: Callable[[str], object] = log.warning) -> list[Info]:
    """Return every dataset by name, the built-in one first. One that cannot be opened hides no other."""
    found = []
    for folder in files.folders(_root()):
        try:
            found.append(storage.read_info(folder))
        except StyleVisError as error:
            warn(str(error))
    return [info(BUILT_IN), *sorted(found, key=lambda found: found.name.casefold())]


def info(name: str) -> Info:
    if name == BUILT_IN:
        with suppress(StyleVisError):
            return storage.read_info(_built_in_folder())
        return load(name).info
    return storage.read_info(_existing(name))


def load(name: str) -> Dataset:
    if name != BUILT_IN:
        return storage.read(_existing(name))
    with suppress(StyleVisError):
        return storage.read(_built_in_folder())
    dataset = bible.build()
    with suppress(StyleVisError):  # without a cache it is only slower
        storage.write(dataset, _built_in_folder())
    return dataset


def saved_at(name: str) -> int:
    """Return a number that changes when the dataset is replaced."""
    if name == BUILT_IN:
        return len(info(name).scores) and _built_in_folder().stat().st_mtime_ns
    return _existing(name).stat().st_mtime_ns


def check_free(name: str, overwrite: bool) -> None:
    files.check_name(name)
    if name == BUILT_IN:
        raise StyleVisError(f"{name} is the built-in dataset. Choose another name.")
    if exists(name) and not overwrite:
        raise StyleVisError(
            f"There is already a dataset {name!r}. Choose another name, or replace it with --overwrite."
        )


def changing() -> BaseFileLock:
    """Return the lock to hold from reading a dataset to saving its changed form. A thread may take it again."""
    return FileLock(_root() / ".saving", is_singleton=True)


def systems_folder(name: str) -> Path:
    """Return the folder of the systems that a dataset owns."""
    return paths.home() / "systems" / (name if name == BUILT_IN else info(name).id)


def save(dataset: Dataset, overwrite: bool = False, was_called: str | None = None) -> None:
    """Save a dataset. It takes over the id, and so the systems, of one that it replaces or is a renaming of."""
    with changing():
        check_free(dataset.name, overwrite)
        old = replace(dataset.info, id=uuid.uuid4().hex)
        with suppress(StyleVisError):  # there is none, or it is damaged
            old = storage.read_info(_folder(was_called or dataset.name))
        storage.write(
            Dataset(replace(dataset.info, id=old.id, where=()), dataset.rows), _folder(dataset.name)
        )
        if (
            old.fingerprint != dataset.info.fingerprint
        ):  # its results hold texts that nothing would remove later
            shutil.rmtree(results.folder_of(old.fingerprint), ignore_errors=True)
        if was_called not in (None, dataset.name):
            files.remove_folder(_folder(str(was_called)))


def update(dataset: Dataset) -> None:
    """Save a dataset's new columns. Those of the built-in one lie in the cache."""
    if dataset.name == BUILT_IN:
        storage.write(dataset, _built_in_folder())
    else:
        save(dataset, overwrite=True)


def remove(name: str) -> None:
    """Remove a dataset, with its systems and its cached results, which hold its texts too."""
    if name == BUILT_IN:
        raise StyleVisError(
            f"{name} is built in and cannot be removed. It takes no room in your data folder."
        )
    with changing():
        folder, dependents = _existing(name), []
        with suppress(StyleVisError):  # a damaged dataset can be removed too
            dependents = [systems_folder(name), results.folder_of(info(name).fingerprint)]
        for each in filter(Path.exists, [*dependents, folder]):
            files.remove_folder(each)


def holds(dataset: Dataset) -> bool:
    """Say whether these are the rows of a saved dataset, or of two of its labels."""
    if dataset.info.where:
        return False
    with suppress(StyleVisError):
        if not dataset.info.left_out and info(dataset.name).fingerprint == dataset.info.fingerprint:
            return True
        if not dataset.paired and len(dataset.info.styles) == 2:
            saved = load(dataset.name).with_labels(dataset.info.styles)
            return saved.info.fingerprint == dataset.info.fingerprint
    return False


def _built_in_folder() -> Path:
    return paths.cache() / "datasets" / f"{BUILT_IN}-{bible.REVISION}"


def _existing(name: str) -> Path:
    if exists(name):
        return _folder(name)
    if name in CATALOGUE:
        raise StyleVisError(
            f"{name} has not been fetched. Fetch it on the Datasets page, or run `stylevis fetch {name}`."
        )
    names = [found.name for found in infos()]
    close = difflib.get_close_matches(name.lower(), names, 1)
    hint = f"Did you mean {close[0]}? " if close else ""
    raise StyleVisError(f"There is no dataset {name!r}. {hint}You have: {listed(names)}.")
