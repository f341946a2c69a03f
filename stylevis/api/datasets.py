"""Opening, adding, listing and removing datasets."""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from stylevis import migration, progress
from stylevis.api.result import Part, Result
from stylevis.charts import tables
from stylevis.datasets import details, library
from stylevis.datasets.catalogue import CATALOGUE
from stylevis.datasets.conditions import Where
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError, counted, listed
from stylevis.options import refuse_unknown

SKIPS_SHOWN = 10
Data = Any  # a `Dataset`, or whatever `load` takes
Pair = tuple[str, str] | Sequence[str]
log = logging.getLogger(__name__)


def load(
    data: Data,
    second: str | os.PathLike[str] | None = None,
    *,
    name: str | None = None,
    where: Where = (),
    **options: Any,
) -> Dataset:
    """Return a dataset by name, from files, or from a table in memory. Nothing is saved.

    `data` is a name, a path, a DataFrame, a Hugging Face `Dataset`, or a mapping of splits to tables.
    Two paths are line-aligned source and target files. `options` are those of `stylevis add`, such as
    `source=`, `target=`, `text=`, `label=`, `group=` and `language=`. What the reader chose is in the
    result's `info.choices`, and the lines that it left out are in `info.skipped`.
    """
    if where:
        return filtered(load(data, second, name=name, **options), where)
    migration.run()
    if isinstance(data, Added):
        data = data.dataset
    if isinstance(data, str) and second is None and _is_name(data):
        data = library.load(data)
    if isinstance(data, Dataset):
        if options:
            raise StyleVisError(
                f"{data.name} is read already, and {listed(options)} only applies when reading files."
            )
        return data
    dataset = _read(name, [data] if second is None else [data, second], options)
    if skipped := dataset.info.skipped:
        first = skipped[0]
        log.warning(
            "Skipped %s, first line %d (%s). See `info.skipped`.",
            counted(len(skipped), "line"),
            first.line,
            first.reason,
        )
    return dataset


def _is_saved(data: Data) -> bool:
    return isinstance(data, str) and library.exists(data) and not Path(data).exists()


def paths_among(*data: Data) -> list[Path]:
    """Return those that name files or folders, which nothing may be written over."""
    given = (each for each in data if isinstance(each, str | os.PathLike))
    return [Path(each).expanduser() for each in given if not (isinstance(each, str) and _is_name(each))]


def filtered(data: Data, where: Where) -> Dataset:
    if not where:
        return load(data)
    from stylevis.analysis.columns import select

    return select(load(data), where)


def two_styles(data: Data, labels: Pair | None, where: Where = ()) -> Dataset:
    return filtered(data, where).with_labels(labels)


def _is_name(text: str) -> bool:
    path = Path(text)
    return library.exists(text) or not (path.suffix or len(path.parts) > 1 or path.exists())


def _read(name: str | None, inputs: Sequence[Data], given: dict[str, Any]) -> Dataset:
    from stylevis.datasets import hub
    from stylevis.datasets.readers import ReadOptions, read_memory

    given = {"reference" if option == "references" else option: value for option, value in given.items()}
    refuse_unknown(given, ReadOptions.model_fields)
    options = ReadOptions(**ReadOptions.settings(given))
    if any(map(hub.is_address, inputs)):
        if len(inputs) > 1:
            raise StyleVisError(
                "A dataset on the Hugging Face Hub is read by itself. Give its address alone."
            )
        return hub.read(name, inputs[0], options)
    if inputs and all(isinstance(each, str | os.PathLike) for each in inputs):
        from stylevis.analysis.audit import read_files

        paths = [Path(path).expanduser() for path in inputs]
        return read_files(name or paths[0].name.partition(".")[0] or "dataset", paths, options)
    if len(inputs) == 1 and (isinstance(inputs[0], Iterable) or hasattr(inputs[0], "features")):
        return read_memory(name or "dataset", inputs[0], options)
    kinds = listed(type(each).__name__ for each in inputs) or "nothing"
    raise StyleVisError(f"StyleVis cannot read a dataset from {kinds}. Give a name, paths or one DataFrame.")


@dataclass(repr=False)
class Added(Result):
    dataset: Dataset


@progress.shown()
def add(
    name: str,
    *data: Data,
    where: Where = (),
    offensive: bool = False,
    dry_run: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> Added:
    """Add your own files as a dataset. Whatever you leave out is worked out, and shown.

    In Python, the data may be anything that `load` takes, with the same `options`.

    Args:
        name: What to call the dataset.
        data: Tables, a folder, an archive, or line-aligned files, source first; or one of your datasets, to copy.
        offensive: Warn before showing its text, and hide it from a workshop.
        dry_run: Show how the files are read, and save nothing.
        overwrite: Replace the dataset of that name. Its systems stay, and any details that are not given anew.
    """
    library.check_free(name, overwrite or dry_run)
    progress.report("Reading")
    if len(data) == 1 and (isinstance(data[0], Dataset) or _is_saved(data[0])):
        dataset = filtered(load(data[0], **options), where).renamed(name)
    else:
        dataset = filtered(_read(name, data, options), where)
    if not dataset.paired and dataset.rows["label"].nunique() < 2:
        raise StyleVisError("Those rows have one label, and a dataset needs two. Export them, or keep more.")
    dataset = dataset.marked_offensive(offensive or dataset.info.offensive)
    if not dry_run:
        dataset = save(dataset, overwrite, keeps_styles=not options.get("styles"))
    info = dataset.info
    for skip in info.skipped[:SKIPS_SHOWN]:
        log.warning("Skipped %s, line %s: %s", skip.file, skip.line, skip.reason)
    if len(info.skipped) > SKIPS_SHOWN:
        log.warning("Skipped %s more. --json lists them all.", f"{len(info.skipped) - SKIPS_SHOWN:,}")
    sizes = ", ".join(f"{size:,} {split}" for split, size in info.splits.items())
    verb = "Would add" if dry_run else "Added"
    parts = [
        f"{verb} {info.name}: {counted(info.size, info.unit)} ({sizes}), {tables.styles(info)}",
        *(f"  {what}: {chosen}" for what, chosen in (info.choices | {"language": info.language}).items()),
        tables.readable(dataset.rows.head(3)),
        "If that is wrong, `stylevis add --help` has an option for each choice. Next: `stylevis audit`.",
    ]
    skipped = [skip.place() for skip in info.skipped]
    return Added(
        summary(info) | {"splits": info.splits, "skipped": skipped, "choices": info.choices}, parts, dataset
    )


def save(dataset: Dataset, overwrite: bool, keeps_styles: bool) -> Dataset:
    """Save a dataset that has just been read, with the details of any that it replaces."""
    migration.run()
    with library.changing():
        with suppress(StyleVisError):  # there is none, or it is damaged
            dataset = details.inheriting(dataset, library.load(dataset.name), keeps_styles)
        library.save(dataset, overwrite)
    return Dataset(replace(dataset.info, where=()), dataset.rows)


def show(data: str, *, where: Where = (), split: str | None = None, limit: int | None = None) -> Result:
    """Print a dataset's rows, in file order.

    Args:
        limit: At most this many rows. By default 20, or all with --json.
    """
    if limit is not None and limit < 0:
        raise StyleVisError("--limit cannot be negative. Give a number of rows.")
    dataset = filtered(library.load(data), where)
    if dataset.info.offensive:
        log.warning("Warning: %s holds offensive text.", data)
    rows = dataset.select(split)
    shown = rows.iloc[: 20 if limit is None else limit]
    heading = f"{dataset.name}: {len(shown):,} of {counted(len(rows), 'row')}"
    return Result({"rows": lambda: dataset.records(split, limit)}, [heading, tables.readable(shown)])


def summary(info: Info) -> dict[str, Any]:
    return {
        "name": info.name,
        "kind": info.kind,
        "language": info.language,
        "rows": info.size,
        "styles": info.styles,
        "licence": info.credit.licence or None,
        "citation": info.credit.citation or None,
        "description": info.description or None,
    }


def available() -> Result:
    """List your datasets and models."""
    from stylevis import models

    infos = library.infos()
    cards = [model.card for model in models.every().values()]
    parts: list[Part] = [
        "Datasets",
        pd.DataFrame(summary(info) | {"styles": tables.styles(info)} for info in infos).loc[:, :"styles"],
        "Models",
        pd.DataFrame(
            {"name": card.name, "kind": card.kind, "styles": " → ".join(card.styles)} for card in cards
        ),
    ]
    if more := [name for name in CATALOGUE if not library.exists(name)]:
        parts.append(f"`stylevis fetch` can bring in: {', '.join(more)}")
    listed_models = [{"name": card.name, "kind": card.kind, "styles": card.styles} for card in cards]
    return Result({"datasets": list(map(summary, infos)), "models": listed_models}, parts)


def remove(name: str, *, model: bool = False) -> Result:
    """Remove a dataset with its systems, or a model. A dataset's tags stay.

    Args:
        name: The dataset or the model.
        model: The name is that of a model of yours.
    """
    if model:
        from stylevis.models import store

        store.remove(name)
    else:
        migration.run()
        library.remove(name)
    return Result({"removed": name}, [f"Removed {name}."])
