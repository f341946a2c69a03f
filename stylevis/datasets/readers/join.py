"""The third step: which record of a file goes with which row. They are joined by id, by source or by order.

Lookup tables are joined by id, line-aligned sides and references by order, and a system's outputs by the first of
the three that their file allows.
"""

from collections.abc import Iterable, Sequence

import pandas as pd

from stylevis.errors import StyleVisError, counted
from stylevis.language.tokens import letters_and_digits

Positions = dict[int, int]  # from a row's index to the position of its record in the file


def by_id(row_ids: pd.Series, record_ids: pd.Series) -> Positions:
    """Join each row to the record with its id. A row that has no record is left out."""
    positions = {id_: position for position, id_ in enumerate(record_ids.str.strip())}
    return {row: positions[id_] for row, id_ in row_ids.str.strip().items() if id_ in positions}


def by_source(
    file: str,
    sources: Sequence[str],
    texts: Sequence[str | None],
    wanted: pd.Series,
    row_sets: list[pd.Series],
) -> Positions:
    """Join rows to the records that repeat their source, whatever its case, spacing and punctuation.

    The file has `sources` beside `texts`. Each of `row_sets` has the sources of some rows that it may have been
    written for, the likeliest first. Rows that share a source take its records in order, and those among `wanted`
    are refused if the numbers differ.
    """
    records, required = _grouped(enumerate(sources)), _grouped(wanted.items())
    groups = [_grouped(rows.items()) for rows in row_sets]
    positions = Positions()
    for source in groups[0].keys() & records.keys():
        found, rows = records[source], groups[0][source]
        if as_many := [each[source] for each in groups if len(each.get(source, ())) == len(found)]:
            positions.update(zip(as_many[0], found, strict=True))
        elif len({texts[position] for position in found}) == 1:
            positions |= dict.fromkeys(rows, found[0])
        elif source in required:
            raise StyleVisError(
                f"{file} has {len(found)} outputs for the source {sources[found[0]][:80]!r}, which is in "
                f"{counted(len(rows), 'row')}. Keep one output for each row, and one system in each file."
            )
    return positions


def _grouped(numbered: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    """Group the numbers by normalised text. Within a group, exact spellings stay together."""
    groups: dict[str, list[int]] = {}
    for number, text in sorted(numbered, key=lambda each: each[1]):
        groups.setdefault(letters_and_digits(text), []).append(number)
    return groups


def by_order(rows: Iterable[int | None], order: Iterable[int]) -> Positions:
    """Join rows to the records at the positions `order`. A row of None takes up a record and is left out."""
    return {row: position for row, position in zip(rows, order, strict=True) if row is not None}


def lengths(texts: Sequence[str | None]) -> range:
    """Return how many rows these lines could fill in order, since blank ones at the end may be padding."""
    filled = len(texts)
    while filled and (last := texts[filled - 1]) is not None and not last.strip():
        filled -= 1
    return range(filled, len(texts) + 1)
