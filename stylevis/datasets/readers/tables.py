"""One table, or one for each split or label, to a dataset's rows."""

import pandas as pd

from stylevis.datasets.dataset import Info
from stylevis.datasets.readers import columns, names
from stylevis.datasets.readers.table import Options, Table
from stylevis.datasets.readers.text_files import roles_of, split_of, split_order
from stylevis.datasets.splits import SPLIT_NAMES
from stylevis.errors import StyleVisError, listed


def combine(name: str, tables: list[Table], options: Options) -> tuple[Info, pd.DataFrame]:
    """The largest table settles the columns' roles, and the others follow it by heading."""
    tables = sorted(tables, key=lambda table: split_order(split_of(table.file)))
    largest = max(tables, key=lambda table: len(table.cells))
    if largest.cells.empty:
        raise StyleVisError(f"{largest.file} has a header and no rows. Add rows, or pass --no-header.")
    labels = roles_of([table.file for table in tables])
    if len(set(labels)) > 1 and (options.labelled or columns.lacks_label(largest)):
        for table, label in zip(tables, labels, strict=True):
            table.cells["label"] = label
    roles, spellings = (
        columns.roles(largest, options),
        {column.casefold(): column for column in largest.cells},
    )
    choices, parts = largest.choices | roles, []
    several_splits = len({split_of(table.file) for table in tables}) > 1
    for table in tables:
        own = roles
        if table is not largest:
            table.cells = table.cells.rename(columns=lambda column: spellings.get(column.casefold(), column))
            if not {column for role, column in roles.items() if "reference" not in role} <= set(table.cells):
                own = _own_roles(table, roles, largest.file, options)
                choices[table.file] = listed(f"{role} is {column}" for role, column in own.items())
            own = columns.with_references(table, own, options)
        rows = pd.DataFrame({role: table.cells[column] for role, column in own.items()})
        if "split" in rows:
            rows["split"] = _splits(rows["split"], table.file)
        elif several_splits:
            rows["split"] = split_of(table.file)
        parts.append(rows.assign(file=table.file, line=rows.index))
    styles = (
        _styles(roles["source"], roles["target"])
        if "source" in roles and largest.named
        else ("source", "target")
    )
    skipped = tuple(skip for table in tables for skip in table.skipped)
    info = Info(
        name, "paired", "", styles, choices=choices, columns=tuple(largest.cells.columns), skipped=skipped
    )
    return info, pd.concat(parts)


def _own_roles(table: Table, usual: dict[str, str], other: str, options: Options) -> dict[str, str]:
    own = columns.roles(table, options)
    crossed = "source" in own and (
        own["source"] == usual.get("target") or own["target"] == usual.get("source")
    )
    if crossed or ("source" in own) != ("source" in usual):
        raise StyleVisError(f"{table.file} and {other} have different columns. Give them the same headings.")
    return own


def _styles(source: str, target: str) -> tuple[str, ...]:
    for shorten in (lambda column: names.stem(column).rpartition(".")[2], str.casefold):
        if len({shorten(source), shorten(target)} - {""}) == 2:
            return shorten(source), shorten(target)
    return source, target


def _splits(values: pd.Series, file: str) -> pd.Series:
    splits = values.str.strip().str.casefold().map(SPLIT_NAMES)
    if splits.isna().any():
        first = splits.isna().argmax()
        raise StyleVisError(
            f"{file}, line {values.index[first]}: {values.iloc[first]!r} is not a split. Write train, dev or "
            "test there, or pass --resplit to draw new splits."
        )
    return splits
