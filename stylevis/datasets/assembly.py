"""The last step of every reader: raw rows become a `Dataset`, with a record of what was left out."""

from dataclasses import replace

import pandas as pd

from stylevis.datasets import limits
from stylevis.datasets.dataset import SPLITS, Dataset, Info, Skipped, is_reference
from stylevis.datasets.splits import seeded_splits
from stylevis.errors import StyleVisError, counted, listed
from stylevis.language.identify import TEXTS_READ, identify_dataset

# Whatever Python's `str.split` takes for white space, so that a text that remains has a token.
_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))
# What shared tasks write where they keep a label to themselves.
_WITHHELD = ("-1", "-1.0", "-100", "?", "-", "_", "none", "null", "nan", "n/a", "na", "unknown")


def assemble(info: Info, rows: pd.DataFrame) -> Dataset:
    """Trim the texts, skip the rows that lack a side or a label, and fill in splits, labels and language."""
    limits.check_rows(len(rows), info.name)
    paired = info.kind == "paired"
    rows = rows.reset_index(drop=True)
    choices = dict(info.choices)
    if not paired and "group" not in rows:
        rows["group"] = None
    if trimmed := _trim(rows, info):
        choices["trimmed"] = f"white space around {counted(trimmed, 'cell')}"
    rows = rows.drop(columns=[name for name in filter(is_reference, rows) if rows[name].isna().all()])
    reasons = _reasons_to_skip(rows, paired)
    skipped = _skipped(rows.loc[reasons.index], reasons)
    rows = rows.drop(reasons.index).reset_index(drop=True)
    if rows.empty:
        why = f": {skipped[0].reason} on line {skipped[0].line}" if skipped else ""
        raise StyleVisError(f"{info.name} has no usable rows{why}. Give files with text on both sides.")
    if not paired:
        if respelt := other_spellings(rows["label"]):
            rows["label"] = rows["label"].replace(respelt)
            choices["labels joined"] = listed(f"{typed} is {usual}" for typed, usual in respelt.items())
        info = replace(info, styles=_labels(info, rows))
    if "split" not in rows:
        rows["split"] = seeded_splits(rows)
        shares = rows["split"].value_counts(normalize=True)
        choices["splits"] = "drawn at random: " + listed(
            f"{shares.get(split, 0):.0%} {split}" for split in SPLITS
        )
    texts = rows["source" if paired else "text"]
    language = info.language or identify_dataset(texts.iloc[:: max(1, len(rows) // TEXTS_READ)].tolist())
    every = tuple(sorted((*info.skipped, *skipped), key=lambda skip: (skip.file, skip.line)))
    info = replace(info, language=language, choices=choices, skipped=every)
    return Dataset.build(info, rows.astype({"split": "str", "file": "str", "line": "int64"}))


def _trim(rows: pd.DataFrame, info: Info) -> int:
    """Trim each cell that has a role, and make a blank one missing. Returns how many were trimmed."""
    trimmed = 0
    for column in rows.columns.difference(["split", "file", "line", *info.kept]):
        typed = rows[column].astype("str")
        cells = typed.str.strip(_SPACE)
        lengths = cells.str.len()
        trimmed += int(((lengths < typed.str.len()) & (lengths > 0)).sum())
        if (lengths > limits.TEXT_CHARACTERS).any():
            row = rows.loc[lengths.idxmax()]
            raise limits.text_too_long(row["file"], row["line"])
        rows[column] = cells.mask(lengths == 0)
    return trimmed


def _reasons_to_skip(rows: pd.DataFrame, paired: bool) -> pd.Series:
    first, second = ("source", "target") if paired else ("text", "label")
    lacks_first, lacks_second = rows[first].isna(), rows[second].isna()
    reasons = pd.Series(None, rows.index, object)
    if not paired and "split" in rows:
        in_test = rows["split"] == "test"
        labels = rows["label"][in_test].dropna().unique()
        if (
            len(labels) == 1
            and labels[0].casefold() in _WITHHELD
            and labels[0] not in set(rows["label"][~in_test])
        ):
            reasons[in_test] = f"its label is withheld: every test row has {labels[0]}"
    reasons[lacks_first] = f"blank {first}"
    reasons[lacks_second] = f"blank {second}"
    reasons[lacks_first & lacks_second] = f"blank {first} and {second}"
    return reasons.dropna()


def _skipped(rows: pd.DataFrame, reasons: pd.Series) -> list[Skipped]:
    sides = ["source", "target", *filter(is_reference, rows)] if "source" in rows else []
    texts = rows[sides].fillna("").to_numpy().tolist()
    splits = rows["split"] if "split" in rows else [None] * len(rows)
    fields = zip(rows["line"], reasons, rows["file"], splits, texts, strict=True)
    return [Skipped(int(line), reason, file, split, tuple(row)) for line, reason, file, split, row in fields]


def other_spellings(labels: pd.Series) -> dict[str, str]:
    """Map labels that differ only in case, or in how an accent is typed, to their commonest spelling."""
    spellings = labels.value_counts(sort=False).sort_values(ascending=False, kind="stable").index.to_series()
    usual = spellings.groupby(spellings.str.normalize("NFC").str.casefold()).transform("first")
    return dict(usual[usual != spellings])


def _labels(info: Info, rows: pd.DataFrame) -> tuple[str, ...]:
    sizes = rows["label"].value_counts()
    if len(sizes) < 2:
        raise StyleVisError(
            f"Every row of {info.name} has the label {sizes.index[0]!r}, so there is nothing to compare it with. "
            "Add rows with a second label, or choose another column with --label."
        )
    if set(info.styles) == set(sizes.index):
        return info.styles
    if len(sizes) == 2:
        return tuple(sorted(sizes.index))
    return tuple(sorted(sizes.index, key=lambda label: (-sizes[label], label)))
