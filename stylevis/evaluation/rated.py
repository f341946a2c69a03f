"""Rated outputs, from a table, as the rows and the system that metrics take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis.datasets.assembly import other_spellings
from stylevis.datasets.dataset import Dataset, Info
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError, listed
from stylevis.language.identify import TEXTS_READ, check_language, identify
from stylevis.language.tokens import normalise

FEWEST = 3
_MISSING = ("", "nan", "n/a", "na", "n.a.", "#n/a", "<na>", "null", "none", "-", "–", "?")


@dataclass(frozen=True)
class Rated:
    dataset: Dataset  # its test split has the sources; each is its own reference, unless the table has one
    outputs: list[str]
    ratings: np.ndarray  # a column for each rater
    systems: list[str] | None
    notes: list[str]


def as_dataset(
    name: str,
    sources: Sequence[str],
    references: Sequence[str],
    targets: Sequence[str] | None,
    styles: Sequence[str],
    language: str | None,
) -> Dataset:
    """With the style that each output was meant to be in, a judge can score it."""
    language = check_language(language) if language else identify(list(sources[:TEXTS_READ]))
    if targets is None:
        info = Info(name, "paired", language, ("source", "target"))
        rows = pd.DataFrame({"source": sources, "target": references})
    else:
        info = Info(name, "labelled", language, tuple(styles))
        own_styles = [styles[1 - list(styles).index(target)] for target in targets]
        rows = pd.DataFrame({"text": sources, "label": own_styles, "group": None, "reference_1": references})
    return Dataset.build(info, rows.assign(split="test", file=name, line=rows.index + 1))


def from_table(
    table: Table,
    raters: Sequence[str],
    columns: dict[str, str | None],
    language: str | None,
    judge_styles: Sequence[str] | None,
) -> Rated:
    """`columns` has the user's column, or None for the usual name, for each role."""
    cells, notes = table.cells, []
    found = {role: _column(table, given, role) for role, given in columns.items()}
    for role in ("source", "output"):
        if found[role] is None:
            raise StyleVisError(
                f"{table.file} has no column {role!r}. Give --{role} one of: {listed(cells)}."
            )
    ratings = pd.concat(
        [_ratings(table, str(_column(table, rater, "human"))) for rater in raters], axis="columns"
    )
    if reference := found["reference"]:  # which may stand only in the first of an output's rows
        cells = cells.copy()
        given = cells[reference].mask(cells[reference].str.strip() == "")
        cells[reference] = given.fillna(given.groupby(cells[found["source"]]).transform("first")).fillna("")
    needed = [column for role, column in found.items() if column and role != "output"]
    is_usable = ratings.notna().any(axis="columns") & (cells[needed].map(str.strip) != "").all(axis="columns")
    if not is_usable.all():
        lines = listed(cells.index[~is_usable], 10)
        notes.append(f"Left out, for a blank rating or a blank in {listed(needed)}: lines {lines}.")
    rows = pd.DataFrame(
        {role: cells.loc[is_usable, column].str.strip() for role, column in found.items() if column}
    )
    for role in rows.columns.intersection(["system", "target_style"]):
        rows[role] = rows[role].replace(other_spellings(rows[role]))
    if judge_styles and "target_style" in rows:
        called = {normalise(style): style for style in judge_styles}
        rows["target_style"] = [called.get(normalise(style), style) for style in rows["target_style"]]
    rows, by_rater = _one_row_for_each_output(rows, ratings[is_usable].to_numpy(float))
    if len(rows) < FEWEST:
        raise StyleVisError(
            f"{table.file} has {len(rows)} rated outputs, and a correlation needs {FEWEST}. Add more."
        )
    if len(rows) < is_usable.sum():
        notes.append(
            f"{is_usable.sum():,} rows rate {len(rows):,} outputs. Each counts once, with its mean rating."
        )
    texts = rows.to_dict("list")
    if "reference" not in texts:
        notes.append("With no column of references, chrF, BLEU and SARI compare an output with its source.")
    targets = texts.get("target_style")
    styles = sorted(set(targets or ()))
    if len(styles) == 1 and judge_styles and styles[0] in judge_styles:
        styles = list(judge_styles)
    if len(styles) != 2:
        targets = None
    dataset = as_dataset(
        table.file, texts["source"], texts.get("reference", texts["source"]), targets, styles, language
    )
    return Rated(dataset, texts["output"], by_rater, texts.get("system"), notes)


def _one_row_for_each_output(rows: pd.DataFrame, ratings: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Where several rows rate one output, set their ratings side by side, as if each were another rater's column."""
    if not rows.duplicated().any():
        return rows, ratings
    groups = rows.groupby(list(rows), sort=False)
    output, turn = groups.ngroup().to_numpy(), groups.cumcount().to_numpy()
    by_rater = np.full((output.max() + 1, turn.max() + 1, ratings.shape[1]), np.nan)
    by_rater[output, turn] = ratings
    return rows.drop_duplicates(), by_rater.reshape(len(by_rater), -1)


def _column(table: Table, given: str | None, role: str) -> str | None:
    columns = list(table.cells)
    for spelling in (str, str.casefold):
        if found := [column for column in columns if spelling(column) == spelling(given or role)]:
            return str(found[0])
    if given is None:
        return None
    if given.isdecimal() and 0 < int(given) <= len(columns):
        return str(columns[int(given) - 1])
    flag = role.replace("_", "-")
    raise StyleVisError(f"{table.file} has no column {given!r}. Give --{flag} one of: {listed(columns)}.")


def _ratings(table: Table, column: str) -> pd.Series:
    cells = table.cells[column].str.strip()
    cells = cells.mask(cells.str.casefold().isin(_MISSING), "")
    numbers = pd.to_numeric(cells.str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-"), errors="coerce")
    if (wrong := ~np.isfinite(numbers) & (cells != "")).any():
        line = wrong.idxmax()
        raise StyleVisError(
            f"{table.file}, line {line}: {cells[line]!r} in {column} is not a number. Write a rating there, or "
            "leave it blank."
        )
    return numbers
