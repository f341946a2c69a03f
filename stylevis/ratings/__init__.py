"""Rating studies, as in the PGST paper's section 4.4, and people's answers. Like tags, answers are only appended."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stylevis import database, files, tags
from stylevis.errors import StyleVisError, listed

FACETS = ("fluent", "meaningful", "altered", "style")  # for style, yes is the second of the study's two
GROUP_SIZE = 3
TEXTS, DECKS = 20, 3  # unless the host says otherwise


@dataclass(frozen=True)
class Study:
    name: str
    styles: tuple[str, str]
    origin: str  # the model or the file
    decks: int  # group n rates deck n; with more groups than decks, the decks are dealt again
    offensive: bool = False
    dataset: str = ""  # where the originals came from, unless from a file
    is_open: bool = True


@dataclass(frozen=True)
class Item:
    deck: int
    text: str
    is_output: bool
    side: int  # the style that it is in, or was meant to be put into


@dataclass(frozen=True)
class Rating:
    item: int
    rater: str
    group: int
    answers: dict[str, bool]
    time: str


def create(study: Study, items: Sequence[Item]) -> None:
    with database.transaction(write=True) as connection:
        _check_free(connection, study.name)
        row = (
            study.name,
            *study.styles,
            study.origin,
            study.decks,
            study.offensive,
            study.dataset,
            study.is_open,
            database.now(),
        )
        connection.execute("INSERT INTO studies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        rows = [
            (study.name, at, each.deck, each.text, each.is_output, each.side) for at, each in enumerate(items)
        ]
        connection.executemany("INSERT INTO study_items VALUES (?, ?, ?, ?, ?, ?)", rows)


def check_free(name: str) -> None:
    with database.transaction() as connection:
        _check_free(connection, name)


def _check_free(connection: sqlite3.Connection, name: str) -> None:
    if connection.execute("SELECT 1 FROM studies WHERE name = ?", (files.check_name(name),)).fetchone():
        raise StyleVisError(
            f"There is already a study {name!r}, and its ratings are kept. Choose another name."
        )


def studies() -> dict[str, Study]:
    """The newest first."""
    with database.transaction() as connection:
        rows = connection.execute("SELECT * FROM studies ORDER BY rowid DESC").fetchall()
    return {
        name: Study(name, (first, second), origin, decks, bool(offensive), dataset, bool(is_open))
        for name, first, second, origin, decks, offensive, dataset, is_open, _ in rows
    }


def set_open(study: Study, is_open: bool) -> None:
    """A closed study keeps its ratings, and participants no longer see it."""
    with database.transaction(write=True) as connection:
        connection.execute("UPDATE studies SET is_open = ? WHERE name = ?", (is_open, study.name))


def get(name: str) -> Study:
    if name not in (known := studies()):
        have = f"Choose from: {listed(known)}; or make" if known else "Make"
        raise StyleVisError(f"There is no study {name!r}. {have} one with --model or --file.")
    return known[name]


def items(study: Study) -> list[Item]:
    with database.transaction() as connection:
        query = "SELECT deck, text, is_output, side FROM study_items WHERE study = ? ORDER BY number"
        return [
            Item(deck, text, bool(new), side)
            for deck, text, new, side in connection.execute(query, (study.name,))
        ]


def _seats(connection: sqlite3.Connection, study: Study) -> dict[str, int]:
    query = "SELECT rater, rater_group FROM seats WHERE study = ? ORDER BY rowid"
    latest = dict(connection.execute(query, (study.name,)).fetchall())
    return {rater: group for rater, group in latest.items() if group is not None}


def seats(study: Study) -> dict[str, int]:
    """Each rater's group."""
    with database.transaction() as connection:
        return _seats(connection, study)


def take_seat(study: Study, rater: str) -> int:
    """The rater's group: the one they have, or else the first that lacks somebody."""
    rater = tags.check_author(rater)
    with database.transaction(write=True) as connection:
        taken = _seats(connection, study)
        if rater not in taken:
            groups = list(taken.values())
            taken[rater] = next(group for group in range(len(groups) + 1) if groups.count(group) < GROUP_SIZE)
            connection.execute(
                "INSERT INTO seats VALUES (?, ?, ?, ?)", (study.name, rater, taken[rater], database.now())
            )
    return taken[rater]


def free_seat(study: Study, rater: str) -> None:
    """For somebody who has left: the next to start takes their place. Their answers are kept, and no longer count."""
    with database.transaction(write=True) as connection:
        connection.execute("INSERT INTO seats VALUES (?, ?, NULL, ?)", (study.name, rater, database.now()))


def rate(study: Study, rater: str, item: int, answers: Mapping[str, bool | None]) -> None:
    if any(answers.get(facet) is None for facet in FACETS):
        raise StyleVisError("Answer all four questions. If you are unsure, give your best guess.")
    with database.transaction(write=True) as connection:
        group = _seats(connection, study).get(rater)
        query = "SELECT deck FROM study_items WHERE study = ? AND number = ?"
        if group is None or connection.execute(query, (study.name, item)).fetchone() != (
            group % study.decks,
        ):
            raise StyleVisError("That text is not among yours to rate. Reload the page.")
        row = (study.name, item, rater, group, *(answers[facet] for facet in FACETS), database.now())
        connection.execute("INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def ratings(study: Study, rater: str | None = None) -> list[Rating]:
    """Each person's latest answers to each item."""
    with database.transaction() as connection:
        query = "SELECT * FROM ratings WHERE study = ?1 AND (rater = ?2 OR ?2 IS NULL) ORDER BY rowid"
        rows = connection.execute(query, (study.name, rater)).fetchall()
    latest = {
        (item, who): Rating(item, who, group, dict(zip(FACETS, map(bool, answers), strict=True)), time)
        for _, item, who, group, *answers, time in rows
    }
    return list(latest.values())
