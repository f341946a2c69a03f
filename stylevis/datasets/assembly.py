"""The last step of every reader: raw rows become a `Dataset`, with a record of what was left out."""

from dataclasses import replace

import pandas as pd

from stylevis.datasets import limits
from stylevis.datasets.dataset import Dataset, Info, Skipped
from stylevis.datasets.splits import seeded_splits
from stylevis.errors import StyleVisError, counted
from stylevis.language.identify import identify

# Whatever Python's `str.split` takes for white space, so that a text that remains has a token.
_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))


def assemble(info: Info, rows: pd.DataFrame) -> Dataset:
    """Trim the texts, skip rows with a blank side, and fill in splits, labels and language."""
    limits.check_rows(len(rows), info.name)
    paired = info.kind == "paired"
    rows = rows.reset_index(drop=True)
    if not paired and "group" not in rows:
        rows["group"] = None
    rows, trimmed = _trim(rows)
    rows, skipped = _skip_blanks(rows, ["source", "target"] if paired else ["text", "label"])
    if rows.empty:
        why = f": {skipped[0].reason} on line {skipped[0].line}" if skipped else ""
        raise StyleVisError(f"{info.name} has no usable rows{why}. Give files with text on both sides.")
    styles = info.styles if paired else _labels(info, rows)
    choices = dict(info.choices)
    if trimmed:
        choices["trimmed"] = f"white space around {counted(trimmed, 'cell')}"
    if "split" not in rows:
        rows["split"] = seeded_splits(rows)
        choices["splits"] = "seeded, 80/10/10"
    first = rows["source" if paired else "text"]
    language = info.language or identify(first.iloc[:: max(1, len(rows) // 200)].tolist())
    every = tuple(sorted((*info.skipped, *skipped), key=lambda skip: (skip.file, skip.line)))
    info = replace(info, styles=styles, language=language, choices=choices, skipped=every)
    return Dataset.build(info, rows.astype({"split": "str", "file": "str", "line": "int64"}))


def _trim(rows: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    trimmed = 0
    for column in rows.columns.difference(["split", "file", "line"]):
        typed = rows[column].astype("str")
        cells = typed.str.strip(_SPACE)
        lengths = cells.str.len()
        trimmed += int(((lengths < typed.str.len()) & (lengths > 0)).sum())
        if (lengths > limits.TEXT_CHARACTERS).any():
            row = rows.loc[lengths.idxmax()]
            raise limits.text_too_long(row["file"], row["line"])
        rows[column] = cells.mask(lengths == 0)
    unused = [name for name in rows if name.startswith("reference_") and rows[name].isna().all()]
    return rows.drop(columns=unused), trimmed


def _skip_blanks(rows: pd.DataFrame, needed: list[str]) -> tuple[pd.DataFrame, list[Skipped]]:
    blank = rows[needed].isna()
    gone = blank.any(axis="columns")
    skipped = [
        Skipped(int(line), "blank " + " and ".join(n for n, b in zip(needed, which, strict=True) if b), file)
        for file, line, which in zip(
            rows["file"][gone], rows["line"][gone], blank[gone].to_numpy(), strict=True
        )
    ]
    return rows[~gone].reset_index(drop=True), skipped


def _labels(info: Info, rows: pd.DataFrame) -> tuple[str, ...]:
    sizes = rows["label"].value_counts()
    if len(sizes) < 2:
        raise StyleVisError(
            f"Every row of {info.name} has the label {sizes.index[0]!r}, so there is nothing to compare it "
            "with. Add rows with a second label, or choose another column with --label."
        )
    if set(info.styles) == set(sizes.index):
        return info.styles
    return tuple(sorted(sizes.index, key=lambda label: (-sizes[label] if len(sizes) > 2 else 0, label)))
