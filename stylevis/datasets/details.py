"""A dataset with its styles renamed, or its direction turned."""

from collections.abc import Sequence
from dataclasses import replace

from stylevis.datasets.dataset import Dataset, is_reference
from stylevis.errors import StyleVisError, listed


def _check_two_styles(dataset: Dataset) -> None:
    if len(styles := dataset.info.styles) > 2:
        raise StyleVisError(
            f"{dataset.name} has {len(styles)} labels ({listed(styles)}), and only two can be renamed or swapped. "
            "Change them in your files, and add those again."
        )


def with_styles(dataset: Dataset, styles: Sequence[str]) -> Dataset:
    """The names go to the styles in their present order."""
    _check_two_styles(dataset)
    names = tuple(" ".join(style.split()) for style in styles)
    if isinstance(styles, str) or len(names) != 2 or len({name.casefold() for name in names} - {""}) != 2:
        raise StyleVisError("The styles need two different names. Give one for each.")
    rows = dataset.rows
    if not dataset.paired:
        rows = rows.assign(label=rows["label"].map(dict(zip(dataset.info.styles, names, strict=True))))
    return Dataset.build(replace(dataset.info, styles=names), rows)


def swapped(dataset: Dataset) -> Dataset:
    """Further references rewrite the old source, so they wait among the user's columns for a swap back."""
    _check_two_styles(dataset)
    info = replace(dataset.info, styles=dataset.info.styles[::-1])
    if not dataset.paired:
        return Dataset.build(info, dataset.rows)
    parked = {f"{column} before the swap": column for column in filter(is_reference, dataset.rows)}
    restored = {name: was for name, was in info.kept.items() if name == f"{was} before the swap"}
    kept = {name: was for name, was in info.kept.items() if name not in restored} | parked
    rows = dataset.rows.assign(source=dataset.rows["target"], target=dataset.rows["source"])
    rows = rows.rename(columns={was: name for name, was in parked.items()} | restored)
    skipped = tuple(replace(skip, texts=skip.texts[1::-1]) for skip in info.skipped)
    return Dataset.build(replace(info, kept=kept, skipped=skipped), rows)
