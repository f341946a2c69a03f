"""A dataset with its styles renamed, its direction swapped, or the details of the one that it replaces."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from stylevis.datasets.dataset import Dataset, is_reference
from stylevis.errors import StyleVisError, listed


def _check_two_styles(dataset: Dataset) -> None:
    if len(styles := dataset.info.styles) > 2:
        raise StyleVisError(
            f"{dataset.name} has {len(styles)} labels ({listed(styles)}), and only two can be renamed or swapped. "
            "Change them in your files, and add those again."
        )


def with_styles(dataset: Dataset, styles: Sequence[str]) -> Dataset:
    """Rename the two styles, in their present order."""
    _check_two_styles(dataset)
    names = tuple(" ".join(style.split()) for style in styles)
    if isinstance(styles, str) or len(names) != 2 or len({name.casefold() for name in names} - {""}) != 2:
        raise StyleVisError("The styles need two different names. Give one for each.")
    rows = dataset.rows
    if not dataset.paired:
        rows = rows.assign(label=rows["label"].map(dict(zip(dataset.info.styles, names, strict=True))))
    return Dataset.build(replace(dataset.info, styles=names), rows)


def without_scores(dataset: Dataset) -> Dataset:
    info = dataset.info
    kept = {name: heading for name, heading in info.kept.items() if name not in info.scores}
    return Dataset(replace(info, kept=kept, scores={}), dataset.rows.drop(columns=list(info.scores)))


def swapped(dataset: Dataset) -> Dataset:
    """Swap the direction. Further references rewrite the old source, so they lose their role until a swap back."""
    _check_two_styles(dataset)
    info = replace(dataset.info, styles=dataset.info.styles[::-1])
    if not dataset.paired:
        return Dataset.build(info, dataset.rows)
    dataset = without_scores(dataset)
    info = replace(dataset.info, styles=info.styles)
    parked = {f"{column} before the swap": column for column in filter(is_reference, dataset.rows)}
    restored = {name: was for name, was in info.kept.items() if name == f"{was} before the swap"}
    kept = {name: was for name, was in info.kept.items() if name not in restored} | parked
    rows = dataset.rows.assign(source=dataset.rows["target"], target=dataset.rows["source"])
    rows = rows.rename(columns={was: name for name, was in parked.items()} | restored)
    skipped = tuple(replace(skip, texts=skip.texts[1::-1]) for skip in info.skipped)
    return Dataset.build(replace(info, kept=kept, skipped=skipped), rows)


def inheriting(new: Dataset, old: Dataset, keeps_styles: bool) -> Dataset:
    """Give a dataset the details of the one that it replaces, wherever it has none of its own."""
    credit, old_credit = new.info.credit, old.info.credit
    info = replace(
        new.info,
        credit=replace(
            credit,
            licence=credit.licence or old_credit.licence,
            citation=credit.citation or old_credit.citation,
        ),
        description=new.info.description or old.info.description,
        offensive=new.info.offensive or old.info.offensive,
    )
    new = Dataset(info, new.rows)
    if not keeps_styles or new.paired != old.paired or {len(info.styles), len(old.info.styles)} != {2}:
        return new
    # A name goes with its texts, since the old dataset may have been swapped, or the new one read the other way.
    new_texts, old_texts = _texts_by_style(new), _texts_by_style(old)
    straight, crossed = (
        sum(texts.isin(others).sum() for texts, others in zip(new_texts, order, strict=True))
        for order in (old_texts, old_texts[::-1])
    )
    has_same_columns = new.paired and all(
        info.choices.get(side) == old.info.choices.get(side) for side in new.text_columns
    )
    if straight == crossed and not has_same_columns:
        return new
    return with_styles(new, old.info.styles[::-1] if crossed > straight else old.info.styles)


def _texts_by_style(dataset: Dataset) -> list[pd.Series]:
    rows = dataset.rows
    if dataset.paired:
        return [rows["source"], rows["target"]]
    return [rows["text"][rows["label"] == style] for style in dataset.info.styles]
