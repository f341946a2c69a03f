"""A table with a row for each output, as shared tasks and rating studies release them, or of sources alone."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from stylevis.datasets.archives import read_files
from stylevis.datasets.assembly import other_spellings
from stylevis.datasets.conditions import Columns, Where, as_list, as_numbers
from stylevis.datasets.dataset import Dataset, Info, paired_columns
from stylevis.datasets.readers import ReadOptions, formats
from stylevis.datasets.readers.formats import structured
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation.outputs import cleaning
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System, check_name
from stylevis.language import codes
from stylevis.language.identify import TEXTS_READ, check_language, identify
from stylevis.language.tokens import normalise
from stylevis.options import Names, Options, flag, option

# The headings that give a column its role, the likeliest first.
HEADINGS = {
    "source": ("source", "input", "original", "src"),
    "output": ("output", "prediction", "hypothesis", "generation"),
    "system": ("system", "model", "team"),
    "reference": (r"(reference|ref)s?_?\d*", "target"),
    "target_style": ("target_style",),
    "language": ("language", "lang"),
}
UNNAMED_STYLES = ("source", "target")
# An annotation tool may write a rating as JSON with one value, such as [{"rating": 3}].
_NUMBER_IN_JSON = r'^\s*\[?\s*\{\s*"[^"]*"\s*:\s*([-+.\deE]+)\s*\}\s*\]?\s*$'
log = logging.getLogger(__name__)


class TableOptions(Options):
    """A column that is not named is looked for under its usual headings."""

    source: str | None = option(None, "Source", "For a table: the column of sources.")
    system: str | None = option(None, "System", "For a table: the column of systems.")
    reference: Names = option([], "Reference", "For a table: a column of references.", on_page=False)
    target_style: str | None = option(
        None, "Target style", "For a table: the column of the styles that were meant, or the one style."
    )
    language: str | None = option(
        None, "Language", "For a table: a code such as en. By default it is worked out."
    )
    encoding: str | None = option(None, "Encoding", "For a table: such as utf-8 or cp1252.", on_page=False)
    separator: str | None = option(None, "Separator", "For a table: one character, or tab.", on_page=False)
    sheet: str | None = option(None, "Sheet", "For a table: the sheet of a workbook.", on_page=False)


def tables(
    data: str | os.PathLike[str] | pd.DataFrame, options: TableOptions, header: bool | None = None
) -> list[Table]:
    if isinstance(data, pd.DataFrame) or not isinstance(data, str | os.PathLike):
        return [structured.from_memory(data, "the table")]
    reading = ReadOptions(
        encoding=options.encoding, separator=options.separator, sheet=options.sheet, header=header
    )
    contents = read_files(Path(data).expanduser())
    return [table for name, content in contents.items() for table in formats.read(content, name, reading)]


def only_table(
    data: str | os.PathLike[str] | pd.DataFrame, options: TableOptions, header: bool | None = None
) -> Table:
    found = tables(data, options, header)
    if len(found) != 1:
        name = Path(str(data)).name
        raise StyleVisError(f"{name} holds {len(found)} tables. Give one file with a row for each output.")
    return found[0]


def columns_of(table: Table, role: str, given: Sequence[str | None] = ()) -> list[str]:
    """Return the columns that the user gave for a role, by name or by number, or else those with its heading."""
    columns = list(map(str, table.cells))
    if names := list(filter(None, given)):
        return [_column(table, name, role) for name in names]
    for pattern in HEADINGS[role]:
        if found := [
            each for each in columns if re.fullmatch(pattern, re.sub(r"[ -]", "_", each.strip().casefold()))
        ]:
            return found
    return []


def _column(table: Table, name: str, role: str) -> str:
    columns = list(map(str, table.cells))
    for spelling in (str, str.casefold):
        if found := [column for column in columns if spelling(column) == spelling(name)]:
            return found[0]
    if name.isdecimal() and 0 < int(name) <= len(columns):
        return columns[int(name) - 1]
    raise StyleVisError(f"{table.file} has no column {name!r}. Give {flag(role)} one of: {listed(columns)}.")


def numbers(table: Table, name: str, role: str) -> pd.Series:
    """Return a numeric column, with NaN where a cell is blank."""
    column = _column(table, name, role)
    cells = table.cells[column]
    values, wrong = as_numbers(cells.str.replace(_NUMBER_IN_JSON, r"\1", regex=True))
    if wrong.any():
        line = wrong.idxmax()
        raise StyleVisError(
            f"{table.file}, line {line}: {cells[line]!r} in {column} is not a number. "
            "Write one there, or leave it blank."
        )
    return values.astype(float)


def as_dataset(
    name: str,
    sources: Sequence[str],
    references: pd.DataFrame,
    targets: Sequence[str],
    styles: Sequence[str],
    languages: str | Sequence[str],
) -> Dataset:
    """Return a test split. It is paired if it goes one way and every source has a reference."""
    texts, sources = references.reset_index(drop=True), list(sources)
    first = texts.iloc[:, 0] if texts.shape[1] else pd.Series([None])
    if len(set(targets)) == 1 and first.notna().all() and list(first) != sources:
        target_last = sorted(styles, key=lambda style: style == targets[0])
        info = Info(name, "paired", "mul", tuple(target_last))
        rows = texts.set_axis(paired_columns(1 + texts.shape[1])[1:], axis="columns").assign(source=sources)
    else:
        info = Info(name, "labelled", "mul", tuple(styles))
        labels = [styles[target == styles[0]] for target in targets]
        rows = texts.set_axis([f"reference_{at + 1}" for at in range(texts.shape[1])], axis="columns")
        rows = rows.assign(text=sources, label=labels, group=None)
    rows = rows.assign(split="test", file=name, line=references.index, language=languages)
    info = replace(info, kept={"language": "language"}, language_column="language")
    return Dataset(info, rows).part(np.ones(len(rows), bool))


@dataclass(frozen=True)
class OutputTable:
    """A table's texts by their roles, indexed by line. A row whose source, system or style is blank is left out."""

    table: Table
    roles: pd.DataFrame  # `source`, `target_style`, and perhaps `output` and `system`
    references: pd.DataFrame  # a column for each, with NaN where a row has fewer
    language_option: str | None
    where: tuple[str, ...] = ()  # the conditions that picked these rows

    @classmethod
    def of(cls, table: Table, options: TableOptions, output: str | None) -> "OutputTable":
        for skip in table.skipped:
            log.warning("Skipped %s, line %s: %s", skip.file, skip.line, skip.reason)
        style = options.target_style
        given = {"source": options.source, "output": output, "system": options.system}
        if style and style.casefold() in map(str.casefold, table.cells.columns.astype(str)):
            given["target_style"], style = style, None
        found = {
            role: columns_of(table, role, [given.get(role)])
            for role in ("source", "output", "system", "target_style")
        }
        if not found["source"] and table.width > 1:
            raise StyleVisError(
                f"{table.file} has no column 'source'. Give --source one of: {listed(table.cells)}."
            )
        found["source"] = found["source"] or list(table.cells)
        cells = table.cells.map(str.strip)
        roles = pd.DataFrame({role: cells[columns[0]] for role, columns in found.items() if columns})
        if style or "target_style" not in roles:
            roles["target_style"] = style or UNNAMED_STYLES[1]
        is_blank = (roles.drop(columns="output", errors="ignore") == "").any(axis="columns")
        if is_blank.all():
            raise StyleVisError(f"{table.file} has no row with a source. Check the file, and --source.")
        if is_blank.any():
            log.warning(
                "Left out, for a blank source, system or style: lines %s.", listed(cells.index[is_blank], 10)
            )
        roles = roles[~is_blank]
        roles = roles.assign(
            **{
                role: roles[role].replace(other_spellings(roles[role]))
                for role in ("system", "target_style")
                if role in roles
            }
        )
        references = cells.loc[roles.index, columns_of(table, "reference", options.reference)]
        references = references.mask(references == "")
        if references.shape[1]:  # a source's references may stand only in the first of its rows
            references = references.fillna(
                references.groupby([roles["source"], roles["target_style"]]).transform("first")
            )
        return cls(table, roles, references, options.language)

    @property
    def target_styles(self) -> list[str]:
        return sorted(set(self.roles["target_style"]))

    @cached_property
    def languages(self) -> list[str]:
        """Return each row's language: by the option, else by a column of codes, else by what the sources seem."""
        for column in columns_of(self.table, "language"):
            cells = self.table.cells.loc[self.roles.index, column]
            found = cells.map({cell: codes.code(cell) for cell in cells.unique()})
            if not found.fillna("").all():
                continue
            if not self.language_option:
                return list(found)
            if found.nunique() > 1:
                raise StyleVisError(
                    f"{self.table.file} has several languages. Leave out --language, or pick one with --where "
                    f"{column}={cells.iloc[0]}."
                )
        given = self.language_option and check_language(self.language_option)
        return [given or identify(self.roles["source"].drop_duplicates().tolist()[:TEXTS_READ])] * len(
            self.roles
        )

    @property
    def columns(self) -> Columns:
        cells = self.table.cells.loc[self.roles.index]
        return Columns(self.table.file, len(cells), {str(name): partial(cells.get, name) for name in cells})

    def select(self, where: Where) -> "OutputTable":
        lines = self.roles.index[self.columns.filter(where)[0]]
        return replace(self.only(lines), where=(*self.where, *as_list(where)))

    def only(self, lines: pd.Index) -> "OutputTable":
        return replace(self, roles=self.roles.loc[lines], references=self.references.loc[lines])

    def dataset(self, judge: str | None, lender: Info | None) -> Dataset:
        """Return a row for each of the table's, with the styles named as the judge's dataset names them."""
        spellings = {normalise(style): style for style in (lender.styles if lender else ())}
        targets = [spellings.get(normalise(style), style) for style in self.roles["target_style"]]
        styles = sorted(set(targets))
        is_unnamed = styles == [UNNAMED_STYLES[1]]
        if judge and (len(styles) > 2 or (is_unnamed and lender and lender.kind == "labelled")):
            raise StyleVisError(
                f"A judge must know which of two styles each output was meant to be in. Give {self.table.file} a "
                "column target_style with one or two values, or give --target-style, or leave out --judge."
            )
        if len(styles) > 2:
            styles, targets = list(UNNAMED_STYLES), [UNNAMED_STYLES[1]] * len(targets)
        elif (
            len(styles) == 1
            and lender
            and len(lender.styles) == 2
            and (is_unnamed or styles[0] in lender.styles)
        ):
            styles = list(lender.styles)
            targets = [styles[1]] * len(targets) if is_unnamed else targets
        elif len(styles) == 1:
            styles.insert(0, UNNAMED_STYLES[styles[0] == UNNAMED_STYLES[0]])
        sources = self.roles["source"].tolist()
        dataset = as_dataset(self.table.file, sources, self.references, targets, styles, self.languages)
        return Dataset(replace(dataset.info, where=self.where), dataset.rows)

    def test_set(self) -> "OutputTable":
        """Return one row for each input. A source that a system has twice is two inputs."""
        return self.only(self.roles.index[~self.input_numbers().duplicated()])

    def systems(self, rows: Rows, columns: Sequence[str]) -> list[System]:
        """Return the table's systems on some rows of its test set, each with its values in those numeric columns."""
        if "output" not in self.roles:
            return []
        inputs = self.input_numbers()
        wanted = inputs[rows.chosen["line"]].to_numpy()
        values = {column: numbers(self.table, column, "metrics") for column in columns}
        found = []
        for name, lines in inputs.groupby(self._system_names(), sort=False):
            places = pd.Series(lines.index, lines.to_numpy()).reindex(wanted)
            system = System(
                check_name(str(name)),
                self.roles["output"].reindex(places).fillna("").tolist(),
                failed=tuple(np.flatnonzero(places.isna()).tolist()),
                columns={column: each.reindex(places).tolist() for column, each in values.items()},
            )
            found.append(cleaning.cleaned(system, rows))
        return found

    def _system_names(self) -> pd.Series:
        return self.roles.get("system", pd.Series("output", self.roles.index))

    def input_numbers(self) -> pd.Series:
        """Return for each line the number of its input."""
        key = [self.roles["source"], self.roles["target_style"]]
        repeat = self.roles.groupby([*key, self._system_names()]).cumcount()
        return self.roles.groupby([*key, repeat], sort=False).ngroup()
