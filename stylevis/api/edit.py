"""Changing a dataset's details, so that its tags, systems, studies and models follow it."""

from dataclasses import replace

from stylevis import database, files, migration, models, ratings
from stylevis.api.datasets import Pair, summary
from stylevis.api.result import Result
from stylevis.charts import tables
from stylevis.datasets import details, library
from stylevis.datasets.catalogue import corpus_of
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError
from stylevis.taxonomy import tags


def edit(
    name: str,
    *,
    rename: str | None = None,
    styles: Pair | None = None,
    swap: bool = False,
    licence: str | None = None,
    citation: str | None = None,
    description: str | None = None,
) -> Result:
    """Change a dataset's details. Its tags, systems, studies and models follow it.

    Args:
        name: The dataset.
        rename: Its new name.
        styles: New names for its styles, in their order before any swap.
        swap: Make the targets the sources.
        licence: Such as CC BY 4.0.
        citation: Whom to credit.
        description: For its card and its reports.
    """
    if name == library.BUILT_IN:
        raise StyleVisError(
            f"{name} is built in, and cannot be edited. Export it, add it again, and edit that copy."
        )
    if not swap and all(given is None for given in (rename, styles, licence, citation, description)):
        raise StyleVisError("Nothing to change was given. See `stylevis edit --help`.")
    migration.run()
    with library.changing():
        old = library.load(name)
        new = old if styles is None else details.with_styles(old, styles)
        new_styles = dict(zip(old.info.styles, new.info.styles, strict=True))
        if swap:
            new = details.swapped(new)
        info = new.info
        credit = {
            key: text.strip()
            for key, text in (("licence", licence), ("citation", citation))
            if text is not None
        }
        info = replace(info, credit=replace(info.credit, **credit))
        if description is not None:
            info = replace(info, description=description.strip())
        if rename not in (None, name):
            _check_free(str(rename))
            info = replace(info, name=str(rename), corpus=corpus_of(old.info) or "")
        # Within the transaction, so that a save that fails leaves the tags and the studies where they were.
        with database.transaction(write=True) as connection:
            tags.follow(connection, name, info.name)
            ratings.follow(connection, name, info.name, new_styles)
            library.save(Dataset(info, new.rows), overwrite=info.name == name, was_called=name)
        models.follow(old.info, library.info(info.name), new_styles)
    sentence = f"{info.name}: {tables.styles(info)}. Licence: {info.credit.licence or 'not stated'}."
    return Result(summary(info), [sentence])


def _check_free(name: str) -> None:
    files.check_name(name)
    if library.exists(name):
        raise StyleVisError(f"There is already a dataset {name!r}. Choose another name.")
    if tags.history(name):
        raise StyleVisError(f"{name!r} has tags of its own, which would mix with these. Choose another name.")
