"""Changing a dataset's details, so that its tags, systems, studies and models follow it."""

from collections.abc import Sequence
from dataclasses import replace

from stylevis import database, files, models, ratings
from stylevis.api.datasets import summary
from stylevis.api.result import Plain, Result
from stylevis.charts import tables
from stylevis.datasets import details, library
from stylevis.datasets.catalogue import corpus_of
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError
from stylevis.evaluation import kept_by_0_1, kept_systems
from stylevis.taxonomy import tags


def edit(
    name: str,
    *,
    rename: str | None = None,
    styles: Sequence[str] | None = None,
    swap: bool = False,
    licence: str | None = None,
    citation: str | None = None,
    description: str | None = None,
) -> Result:
    """Change what is given, and nothing else. `styles` names them in their order before any swap."""
    old = library.load(name)
    if name == library.BUILT_IN:
        raise StyleVisError(
            f"{name} is built in, and cannot be edited. Export it, add it again, and edit that copy."
        )
    if not swap and all(given is None for given in (rename, styles, licence, citation, description)):
        raise StyleVisError("Nothing to change was given.", "See `stylevis edit --help`.")
    new = old if styles is None else details.with_styles(old, styles)
    called = dict(zip(old.info.styles, new.info.styles, strict=True))
    if swap:
        new = details.swapped(new)
    info = new.info
    credit = {"licence": licence, "citation": citation}
    info = replace(
        info, credit=replace(info.credit, **{k: v.strip() for k, v in credit.items() if v is not None})
    )
    if description is not None:
        info = replace(info, description=description.strip())
    if rename not in (None, name):
        _check_free(str(rename))
        info = replace(info, name=str(rename), corpus=corpus_of(old.info) or "")
    _replace(old, Dataset(info, new.rows), called, swap)
    said = f"{info.name}: {tables.styles(info)}. Licence: {info.credit.licence or 'not stated'}."
    return Plain(summary(info), [said])


def _check_free(name: str) -> None:
    files.check_name(name)
    if library.exists(name):
        raise StyleVisError(f"There is already a dataset {name!r}. Choose another name.")
    if tags.history(name):
        raise StyleVisError(f"{name!r} has tags of its own, which would mix with these. Choose another name.")


def _replace(old: Dataset, new: Dataset, called: dict[str, str], swap: bool) -> None:
    """The new is whole before any of the old goes, so a run that is cut short loses nothing."""
    kept_by_0_1.take_over()
    kept_systems.copy(old.info, new, turned=swap and new.paired)
    library.save(new, overwrite=new.name == old.name)
    with database.transaction(write=True) as connection:
        tags.follow(connection, old.name, new.name)
        ratings.follow(connection, old.name, new.name, called)
    models.follow(old.info, new.info, called)
    if new.name != old.name:
        library.remove(old.name)
    if all(info.fingerprint != old.info.fingerprint for info in library.infos()):
        kept_systems.forget(old.info)
