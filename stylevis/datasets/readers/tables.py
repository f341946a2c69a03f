"""The second step, for tables: each is a split, a label's texts, a part of the whole, or a lookup table."""

from pathlib import PurePosixPath

import pandas as pd

from stylevis.datasets.dataset import is_reference
from stylevis.datasets.readers import columns, exported, names
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Reading, Table, lacking
from stylevis.datasets.splits import SPLIT_NAMES
from stylevis.errors import StyleVisError, UnclearColumns, listed

# A user's column of one of these names is kept under another.
_OURS = {"source", "target", "references", "text", "label", "group", "split", "file", "line"}
_OURS |= {"jaccard", "levenshtein", "levenshtein_norm", "f1"}
_REQUIRED_ROLES = ("source", "target", "text", "label")  # of pairs, and of labelled texts


def read(tables: list[Table], options: ReadOptions) -> Reading:
    """One table settles the columns' roles, and the others follow it by heading."""
    tables = sorted(tables, key=lambda table: names.split_order(table.split))
    spellings = {column.casefold(): column for table in reversed(tables) for column in table.cells}
    for table in tables:
        if len(set(map(str.casefold, table.cells))) == table.width:
            table.cells = table.cells.rename(columns=lambda column: spellings[column.casefold()])
    tables, choices = _with_lookups(tables, options)
    main = max(tables, key=lambda table: (table.split == "train", table.width, len(table.cells)))
    if main.cells.empty:
        raise StyleVisError(
            f"{main.file} has a header and no rows. Add rows, or turn --header off (`--no-header`)."
        )
    choices |= _label_by_file(tables, main, options)
    roles = columns.roles(main, options)
    if "text" in roles:
        options.refuse(["realign"], "to labelled texts")
    choices = roles | choices
    parts = []
    skipped = [skip for table in tables for skip in table.skipped]
    kept: dict[str, str] = {}
    for table in tables:
        own = roles if table is main else _own_roles(table, roles, main, options)
        if absent := [role for role in _REQUIRED_ROLES if role in roles and role not in own]:
            skipped.append(lacking(table, absent[0]))
            continue
        if any(own[role] != roles[role] for role in own.keys() & roles.keys()):
            choices[table.file] = listed(f"{role} is {column}" for role, column in own.items())
        without_role = [column for column in table.cells if column not in own.values()]
        others = {_kept_name(column): column for column in without_role if table.cells[column].ne("").any()}
        kept |= others
        rows = pd.DataFrame({name: table.cells[column] for name, column in (own | others).items()})
        rows["split"] = _splits(rows["split"], table.file) if "split" in own else table.split
        parts.append(rows.assign(file=table.file, line=rows.index))
    if "text" in roles:
        _check_references(parts, tables, options)
    if kept:
        choices["kept"] = listed(kept.values())
    styles = _styles(roles["source"], roles["target"]) if "source" in roles and main.named else ()
    return Reading(pd.concat(parts), styles, choices, tuple(main.cells), skipped, kept)


def _check_references(parts: list[pd.DataFrame], tables: list[Table], options: ReadOptions) -> None:
    """Any one of the labelled tables may hold them."""
    wanted = len(options.reference or ())
    if wanted and not any(f"reference_{wanted}" in rows for rows in parts):
        known = dict.fromkeys(column for table in tables for column in table.cells)
        raise UnclearColumns(
            f"No table has {listed(options.reference or ())}. Give --reference some of: {listed(known)}.",
            columns=known,
        )


def _kept_name(column: str) -> str:
    return f"{column} (own)" if column in _OURS or is_reference(column) else column


def _with_lookups(tables: list[Table], options: ReadOptions) -> tuple[list[Table], dict[str, str]]:
    """Return the tables of texts, each joined with any table that says more of its authors or rows."""
    choices = {}
    for lookup in sorted(tables, key=columns.text_length):
        others = [table for table in tables if table is not lookup]
        if not others or (key := _key(lookup, others)) is None:
            continue
        known = lookup.cells.drop_duplicates()
        known.index = known.pop(key).str.strip()
        if known.index.has_duplicates:
            raise StyleVisError(
                f"{lookup.file} has different rows for the {key} {known.index[known.index.duplicated()][0]!r}, so "
                f"it cannot be joined with {others[0].file}. Keep one of them."
            )
        for table in others:
            found = known.reindex(table.cells[key].str.strip()).set_axis(table.cells.index)
            table.cells = pd.concat([table.cells, found.fillna("")], axis="columns")
        choices[lookup.file] = f"joined by {key}"
        tables = others
    return tables, choices


def _key(lookup: Table, others: list[Table]) -> str | None:
    """Return the one column that a table shares with all the others, if it has more to give and that is no text."""
    shared = [column for column in lookup.cells if any(column in other.cells for other in others)]
    if len(shared) != 1 or lookup.width == 1 or not lookup.named or columns.is_prose(lookup.cells[shared[0]]):
        return None
    if all(shared[0] in other.cells and other.width > 1 for other in others):
        return str(shared[0])
    return None


def _label_by_file(tables: list[Table], main: Table, options: ReadOptions) -> dict[str, str]:
    """Tables of texts with no label column take their label from their name, or else from their folder."""
    paths = [PurePosixPath(table.file) for table in tables]
    labels = names.distinctive([str(path.parent) for path in paths])
    if len(set(labels)) == 1:
        labels = names.distinctive([path.name for path in paths])
    if len(set(labels)) == 1:
        options.refuse(
            ["labelled"],
            "where the files' names do not differ by label; --label names a column",
        )
        return {}
    if options.labelled:
        options.refuse(
            ["label"],
            "with --labelled, which takes the labels from the files' names",
        )
    elif options.given("source", "target", "label") or not columns.lacks_label(main):
        return {}
    elif any(names.denotes(label, names.SOURCE) for label in labels):
        raise StyleVisError(
            f"{listed(paths)} could be the sides of pairs, or each hold one label. For pairs, put both texts in "
            "one table, or give their columns different headings. Otherwise use --labelled."
        )
    for table, label in zip(tables, labels, strict=True):
        table.cells = table.cells.rename(columns={"label": _kept_name("label")}).assign(label=label)
    return {"label": f"from the names of the files or folders: {listed(dict.fromkeys(labels))}"}


def _own_roles(table: Table, usual: dict[str, str], main: Table, options: ReadOptions) -> dict[str, str]:
    """Return another table's roles. Test often has more references than train, and may lack its targets or labels."""
    ours = exported.roles(list(table.cells))
    if (
        ours
        and exported.roles(list(main.cells))
        and not options.given(*columns.OPTIONS)
        and ("source" in ours) == ("source" in usual)
    ):
        return ours if table.is_export else columns.with_later_roles(table, ours, options)
    present = {role: column for role, column in usual.items() if column in table.cells}
    lacks_a_side = len(present.keys() & _REQUIRED_ROLES) < 2
    if lacks_a_side and (table.width == 1 or set(table.cells) < set(main.cells)):
        if not table.split:
            raise StyleVisError(
                f"{table.file} lacks columns that {main.file} has. Give them the same columns, or leave it out. If "
                "each line is one text, set --separator to none."
            )
        if table.width > 1:
            return present
        first = "source" if "source" in usual else "text"
        return {first: table.cells.columns[0]}
    if lacks_a_side or table.named != main.named:
        present = columns.roles(table, options)
        target_is_source = usual.get("target", "") == present.get("source")
        source_is_target = usual.get("source", "") == present.get("target")
        if target_is_source or source_is_target or ("source" in present) != ("source" in usual):
            raise StyleVisError(
                f"{table.file} and {main.file} have different columns. Give them the same headings."
            )
    return columns.with_references(table, present, options)


def _styles(source: str, target: str) -> tuple[str, ...]:
    """Return the columns' names, in the shortest form that keeps them apart."""
    for shorten in (lambda column: names.stem(column).rpartition(".")[2], str.casefold):
        if len({shorten(source), shorten(target)} - {""}) == 2:
            return shorten(source), shorten(target)
    return source, target


def _splits(values: pd.Series, file: str) -> pd.Series:
    splits = values.str.strip().str.casefold().map(SPLIT_NAMES)
    if splits.isna().any():
        first = splits.isna().argmax()
        raise StyleVisError(
            f"{file}, line {values.index[first]}: {values.iloc[first]!r} is not a split. Write train, dev or test "
            "there, or use --resplit."
        )
    return splits
