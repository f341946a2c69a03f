"""Files with several columns. Each is a split, a side, one label's texts, a part of the whole, or a lookup table."""

from pathlib import PurePosixPath

import pandas as pd

from stylevis.datasets.dataset import Skipped, is_reference
from stylevis.datasets.readers import columns, join, names
from stylevis.datasets.readers.columns import REQUIRED, Roles
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Reading, Table
from stylevis.errors import StyleVisError, UnclearColumns, listed

# A column that has one of these names, but not that role, is kept under another name.
_RESERVED = {"source", "target", "references", "text", "label", "group", "split", "file", "line"}
_RESERVED |= {"jaccard", "levenshtein", "levenshtein_norm", "f1"}
_SAMPLE_ROWS = 200


def read(tables: list[Table], options: ReadOptions) -> Reading:
    """Read the tables as one dataset. The main one decides the columns' roles, and the others follow by heading."""
    tables = sorted(tables, key=lambda table: names.split_order(table.split))
    spellings = {column.casefold(): column for table in reversed(tables) for column in table.cells}
    for table in tables:
        if len(set(map(str.casefold, table.cells))) == table.width:
            table.cells = table.cells.rename(columns=lambda column: spellings[column.casefold()])
    tables, options, sides = _join_sides(tables, options)
    tables, choices = _join_lookups(tables)
    choices |= sides
    main = max(tables, key=lambda table: (table.split == "train", table.width, len(table.cells)))
    if main.cells.empty:
        raise StyleVisError(
            f"{main.file} has a header and no rows. Add rows, or turn --header off (`--no-header`)."
        )
    choices |= _label_by_file(tables, main, options)
    main_roles = columns.roles(main, options)
    choices = main_roles | choices
    skipped = [skip for table in tables for skip in table.skipped]
    parts, kept = [], dict[str, str]()
    for table in tables:
        roles = main_roles if table is main else _roles_beside(main, main_roles, table, options)
        if missing := [role for role in REQUIRED if role in main_roles and role not in roles]:
            skipped.append(table.skipped_for_lacking(missing[0]))
            continue
        if any(roles[role] != main_roles[role] for role in roles.keys() & main_roles.keys()):
            choices[table.file] = listed(f"{role} is {column}" for role, column in roles.items())
        without_role = [column for column in table.cells if column not in roles.values()]
        extra = {_kept_name(column): column for column in without_role if table.cells[column].ne("").any()}
        kept |= extra
        rows = pd.DataFrame({name: table.cells[column] for name, column in (roles | extra).items()})
        rows["split"] = _splits(rows["split"], table.file) if "split" in roles else table.split
        parts.append(rows.assign(file=table.file, line=rows.index))
    rows = pd.concat(parts)
    if "text" in rows:
        options.refuse(["realign"], "to labelled texts")
        if options.reference and f"reference_{len(options.reference)}" not in rows:
            known = spellings.values()
            raise UnclearColumns(
                f"No table has {listed(options.reference)}. Give --reference some of: {listed(known)}.", known
            )
    if kept:
        choices["kept"] = listed(kept.values())
    styles = _styles(main_roles["source"], main_roles["target"]) if "source" in rows and main.named else ()
    return Reading(rows, choices, styles, skipped, tuple(main.cells), kept)


def _kept_name(column: str) -> str:
    return f"{column} (own)" if column in _RESERVED or is_reference(column) else column


def _join(table: Table, other: Table, key: str) -> None:
    """Give each row of the table the other's further columns, from the record with the same key."""
    records = other.cells.drop_duplicates().reset_index(drop=True)
    ids = records[key].str.strip()
    if not ids.is_unique:
        raise StyleVisError(
            f"{other.file} has different rows for the {key} {ids[ids.duplicated()].iloc[0]!r}, so it cannot "
            f"be joined with {table.file}. Keep one of them."
        )
    positions = join.by_id(table.cells[key].reset_index(drop=True), ids)
    found = records[[column for column in records if column not in table.cells]].reindex(
        [positions.get(row, -1) for row in range(len(table.cells))], fill_value=""
    )
    table.cells = pd.concat([table.cells, found.set_axis(table.cells.index)], axis="columns")


def _join_sides(tables: list[Table], options: ReadOptions) -> tuple[list[Table], ReadOptions, dict[str, str]]:
    """Join tables that each hold one side under the same ids. Each side's column is named after its file.

    Return the joined tables, the options with the source's column in place of its file, and what was joined.
    """
    shared = [column for column in tables[0].cells if all(column in table.cells for table in tables)]
    key = names.only([column for column in shared if names.field_words(column) & names.vocabulary("id")])
    if len(tables) < 2 or not key or options.given("text", "label", "group", "labelled"):
        return tables, options, {}
    stems = names.distinctive(PurePosixPath(table.file).with_suffix("") for table in tables)
    sides, texts = dict(zip(tables, stems, strict=True)), [columns.only_text(table) for table in tables]
    if len(set(stems) - {""}) < 2 or not all(texts) or len(set(texts)) > 1:
        return tables, options, {}
    by_file = {PurePosixPath(table.file).name: side for table, side in sides.items()}
    given = {role: getattr(options, role) for role in options.given("source", "target")}
    given = {role: by_file.get(PurePosixPath(file).name, file.casefold()) for role, file in given.items()}
    usual = [
        source for source, target in names.STYLE_PAIRS if {source, target} == set(map(names.stem, stems))
    ]
    source = given.get("source") or names.only(names.select(set(stems), "source", "prompt") or usual)
    if source not in stems:
        _refuse_shared_ids(tables, sides, key)
        return tables, options, {}
    for table, side in sides.items():
        table.cells = table.cells.rename(columns={texts[0]: side})
    sources = [table for table in tables if sides[table] == source]
    for other in (table for table in tables if sides[table] != source):
        table, *rivals = [each for each in sources if each.split == other.split] or sources
        if rivals:
            raise StyleVisError(
                f"It is not clear which file has the sources of {other.file}. Name both after a split."
            )
        _join(table, other, key)
        unused = other.cells.index[~other.cells[key].str.strip().isin(table.cells[key].str.strip())]
        table.skipped += [
            *other.skipped,
            *(Skipped(int(line), f"no source has its {key}", other.file) for line in unused),
        ]
    joined = {"joined": f"{listed(table.file for table in tables)}, by {key}"}
    return sources, options.model_copy(update=given | {"source": source}), joined


def _refuse_shared_ids(tables: list[Table], sides: dict[Table, str], key: str) -> None:
    """Refuse two tables with the same ids, unless those are only the numbers of their rows."""
    first = tables[0]
    other = next(table for table in tables if sides[table] != sides[first])
    ids = first.cells[key].str.strip()
    if set(ids) == set(other.cells[key].str.strip()) and not ids.str.isdecimal().all():
        raise UnclearColumns(
            f"{first.file} and {other.file} have the same {key} values, so they could be the sides of pairs, or each "
            f"hold one label. For pairs, set --source to {sides[first]} or {sides[other]}. Otherwise use --labelled.",
            dict.fromkeys(sides.values()),
        )


def _join_lookups(tables: list[Table]) -> tuple[list[Table], dict[str, str]]:
    """Join each lookup table, such as one of authors, to the tables of texts. Return those, and what was joined."""
    choices = {}
    # Of two tables that share a key, the one with the shorter texts is the lookup.
    for lookup in sorted(tables, key=_text_length):
        others = [table for table in tables if table is not lookup]
        if (key := _shared_key(lookup, others)) is None:
            continue
        for table in others:
            _join(table, lookup, key)
        choices[lookup.file] = f"joined by {key}"
        tables = others
    return tables, choices


def _text_length(table: Table) -> float:
    return float(table.cells.head(_SAMPLE_ROWS).map(len).astype(float).mean().max())


def _shared_key(lookup: Table, others: list[Table]) -> str | None:
    """Return the one column that a table shares with all the others, unless that column is prose."""
    key = names.only([column for column in lookup.cells if any(column in other.cells for other in others)])
    if not (key and lookup.named and all(key in each.cells and each.width > 1 for each in (lookup, *others))):
        return None
    values = lookup.cells[key].head(_SAMPLE_ROWS).str.strip()
    is_prose = values.str.count(" ").median() > 2 or values.str.len().median() > 40
    return None if is_prose else key


def _label_by_file(tables: list[Table], main: Table, options: ReadOptions) -> dict[str, str]:
    """Give tables of texts that have no label column one, from their folders' names or else from their own."""
    paths = [PurePosixPath(table.file) for table in tables]
    labels = names.distinctive(path.parent for path in paths)
    if len(set(labels)) == 1:
        labels = names.distinctive(path.name for path in paths)
    if len(set(labels)) == 1:
        options.refuse(["labelled"], "where the files' names do not differ by label; --label names a column")
        return {}
    if options.labelled:
        options.refuse(["label"], "with --labelled, which takes the labels from the files' names")
    elif options.given("source", "target", "label") or not columns.lacks_label(main):
        return {}
    elif names.select(labels, "source"):
        raise StyleVisError(
            f"{listed(paths)} could be the sides of pairs, or each hold one label. For pairs, put both texts in "
            "one table, or give their columns different headings. Otherwise use --labelled."
        )
    for table, label in zip(tables, labels, strict=True):
        table.cells = table.cells.rename(columns={"label": _kept_name("label")}).assign(label=label)
    return {"label": f"from the names of the files or folders: {listed(dict.fromkeys(labels))}"}


def _roles_beside(main: Table, main_roles: Roles, table: Table, options: ReadOptions) -> Roles:
    """Return the roles of another table's columns. A test split may lack its targets or its labels."""
    roles = {role: column for role, column in main_roles.items() if column in table.cells}
    is_complete = len(roles.keys() & REQUIRED) == 2
    if not is_complete and (table.width == 1 or set(table.cells) < set(main.cells)):
        if not table.split:
            raise StyleVisError(
                f"{table.file} lacks columns that {main.file} has. Give them the same columns, or leave it out. If "
                "each line is one text, set --separator to none."
            )
        return roles if table.width > 1 else {next(iter(main_roles)): table.cells.columns[0]}
    are_exports = columns.export_roles(table, options) and columns.export_roles(main, options)
    if is_complete and table.named == main.named and not are_exports:
        return columns.with_references(roles, list(table.cells), options)
    roles = columns.roles(table, options)
    both_paired = "source" in roles and "source" in main_roles
    is_reversed = both_paired and (
        roles["source"] == main_roles["target"] or roles["target"] == main_roles["source"]
    )
    if is_reversed or ("source" in roles) != ("source" in main_roles):
        raise StyleVisError(
            f"{table.file} and {main.file} have different columns. Give them the same headings."
        )
    return roles


def _styles(source: str, target: str) -> tuple[str, ...]:
    """Return the columns' names, in the shortest form in which they differ."""
    for shorten in (lambda column: names.stem(column).rpartition(".")[2], str.casefold):
        if len({shorten(source), shorten(target)} - {""}) == 2:
            return shorten(source), shorten(target)
    return source, target


def _splits(values: pd.Series, file: str) -> pd.Series:
    splits = values.str.strip().str.casefold().map(names.SPLIT_NAMES)
    if not (unknown := values[splits.isna()]).empty:
        raise StyleVisError(
            f"{file}, line {unknown.index[0]}: {unknown.iloc[0]!r} is not a split. Write train, dev or test there, "
            "or use --resplit."
        )
    return splits
