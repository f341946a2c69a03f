"""Rating studies, as in the PGST paper's section 4.4, and people's answers. Like tags, answers are only appended."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stylevis import database, files
from stylevis.errors import StyleVisError, listed
from stylevis.taxonomy import tags
from stylevis.taxonomy.tags import first_spelling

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
    source: str | None = None  # what an output rewrites, if that was recorded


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
            (study.name, at, each.deck, each.text, each.is_output, each.side, each.source)
            for at, each in enumerate(items)
        ]
        connection.executemany("INSERT INTO study_items VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def check_free(name: str) -> None:
    with database.transaction() as connection:
        _check_free(connection, name)


def _check_free(connection: sqlite3.Connection, name: str) -> None:
    if connection.execute("SELECT 1 FROM studies WHERE name = ?", (files.check_name(name),)).fetchone():
        raise StyleVisError(
            f"There is already a study {name!r}, and its ratings are kept. Choose another name."
        )


def studies() -> dict[str, Study]:
    """Return the studies, the newest first."""
    with database.transaction() as connection:
        rows = connection.execute("SELECT * FROM studies ORDER BY rowid DESC").fetchall()
    return {
        name: Study(name, (first, second), origin, decks, bool(offensive), dataset, bool(is_open))
        for name, first, second, origin, decks, offensive, dataset, is_open, _ in rows
    }


def set_open(study: Study, is_open: bool) -> None:
    """Open or close a study. A closed one keeps its ratings, and takes no more."""
    with database.transaction(write=True) as connection:
        connection.execute("UPDATE studies SET is_open = ? WHERE name = ?", (is_open, study.name))


def follow(
    connection: sqlite3.Connection, dataset: str, renamed: str, style_names: Mapping[str, str]
) -> None:
    """Update the studies of a dataset that was renamed, or whose styles were."""
    query = "SELECT name, first_style, second_style FROM studies WHERE dataset = ?"
    for name, *styles in connection.execute(query, (dataset,)).fetchall():
        if set(styles) == set(style_names):
            styles = [style_names[style] for style in styles]
        update = "UPDATE studies SET dataset = ?, first_style = ?, second_style = ? WHERE name = ?"
        connection.execute(update, (renamed, *styles, name))


def get(name: str) -> Study:
    if name not in (known := studies()):
        have = f"Choose from: {listed(known)}; or make" if known else "Make"
        raise StyleVisError(f"There is no study {name!r}. {have} one from a model or a file.")
    return known[name]


def items(study: Study) -> list[Item]:
    with database.transaction() as connection:
        query = "SELECT deck, text, is_output, side, source FROM study_items WHERE study = ? ORDER BY number"
        rows = connection.execute(query, (study.name,)).fetchall()
    return [Item(deck, text, bool(is_output), side, source) for deck, text, is_output, side, source in rows]


def _check_open(connection: sqlite3.Connection, study: Study, consequence: str) -> None:
    """Refuse a closed study. Ask the database, since the host may have closed it after it was read."""
    if connection.execute("SELECT is_open FROM studies WHERE name = ?", (study.name,)).fetchone() != (1,):
        raise StyleVisError(
            f"{study.name} is closed, so {consequence}. Ask the host to open it, and try again."
        )


def _seat_changes(connection: sqlite3.Connection, study: Study) -> list[tuple[str, int | None]]:
    """Return each place that was taken, with its group, or freed, with None."""
    query = "SELECT rater, rater_group FROM seats WHERE study = ? ORDER BY rowid"
    return connection.execute(query, (study.name,)).fetchall()


def _as_stored(connection: sqlite3.Connection, study: Study, rater: str) -> str:
    """Return the rater's name as it was first typed in this study."""
    return first_spelling(rater, dict(_seat_changes(connection, study)))


def _seats(connection: sqlite3.Connection, study: Study) -> dict[str, int]:
    return {
        rater: group for rater, group in dict(_seat_changes(connection, study)).items() if group is not None
    }


def _freed(connection: sqlite3.Connection, study: Study) -> dict[str, int]:
    taken = _seats(connection, study)
    return {
        rater: group
        for rater, group in _seat_changes(connection, study)
        if group is not None and rater not in taken
    }


def _set_seat(connection: sqlite3.Connection, study: Study, rater: str, group: int | None) -> None:
    connection.execute("INSERT INTO seats VALUES (?, ?, ?, ?)", (study.name, rater, group, database.now()))


def seats(study: Study) -> dict[str, int]:
    """Return each rater's group."""
    with database.transaction() as connection:
        return _seats(connection, study)


def freed(study: Study) -> dict[str, int]:
    """Return those whose place was freed, each with the group that they were in."""
    with database.transaction() as connection:
        return _freed(connection, study)


def group_of(study: Study, rater: str) -> int | None:
    taken = seats(study)
    return taken.get(first_spelling(rater, taken))


def take_seat(study: Study, rater: str) -> int:
    """Return the rater's group: their current one, their former one if it has room, or the first with room."""
    rater = tags.check_author(rater)
    with database.transaction(write=True) as connection:
        rater = _as_stored(connection, study, rater)
        taken = _seats(connection, study)
        if rater in taken:
            return taken[rater]
        _check_open(connection, study, "nobody can start rating it")
        sizes = Counter(taken.values())
        group = _freed(connection, study).get(rater)
        if group is None or sizes[group] >= GROUP_SIZE:
            group = next(each for each in range(len(taken) + 1) if sizes[each] < GROUP_SIZE)
        _set_seat(connection, study, rater, group)
    return group


def free_seat(study: Study, rater: str) -> None:
    """Free the place of somebody who has left, for the next to start. Their answers are kept, and no longer count."""
    with database.transaction(write=True) as connection:
        rater = _as_stored(connection, study, rater)
        if rater not in _seats(connection, study):
            raise StyleVisError(f"{rater} has no place in {study.name} to free. Choose somebody who has.")
        _set_seat(connection, study, rater, None)


def restore_seat(study: Study, rater: str) -> None:
    """Undo `free_seat`, so that the rater's answers count again."""
    with database.transaction(write=True) as connection:
        rater = _as_stored(connection, study, rater)
        group = _freed(connection, study).get(rater)
        if group is None:
            raise StyleVisError(f"{rater} has no freed place in {study.name}, so there is nothing to undo.")
        others = [other for other, its_group in _seats(connection, study).items() if its_group == group]
        if len(others) >= GROUP_SIZE:
            raise StyleVisError(
                f"Team {group + 1} is full again, with {listed(others)}. To give {rater} their place back, "
                "first free one of those."
            )
        _set_seat(connection, study, rater, group)


def rate(study: Study, rater: str, item: int, answers: Mapping[str, bool | None]) -> None:
    if any(answers.get(facet) is None for facet in FACETS):
        raise StyleVisError("Answer all four questions. If you are unsure, give your best guess.")
    with database.transaction(write=True) as connection:
        _check_open(connection, study, "this answer was not saved")
        rater = _as_stored(connection, study, rater)
        group = _seats(connection, study).get(rater)
        query = "SELECT deck FROM study_items WHERE study = ? AND number = ?"
        deck = connection.execute(query, (study.name, item)).fetchone()
        if group is None or deck != (group % study.decks,):
            raise StyleVisError("That text is not among yours to rate. Reload the page.")
        row = (study.name, item, rater, group, *(answers[facet] for facet in FACETS), database.now())
        connection.execute("INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def ratings(study: Study, rater: str | None = None) -> list[Rating]:
    """Return each person's latest answers to each item, in each group that they have been in."""
    with database.transaction() as connection:
        wanted = None if rater is None else _as_stored(connection, study, rater)
        query = "SELECT * FROM ratings WHERE study = ? ORDER BY rowid"
        rows = connection.execute(query, (study.name,)).fetchall()
    latest = {}
    for _, item, who, group, *answers, time in rows:
        if wanted in (None, who):
            by_facet = dict(zip(FACETS, map(bool, answers), strict=True))
            latest[item, who, group] = Rating(item, who, group, by_facet, time)
    return list(latest.values())


def left_to_rate(study: Study, rater: str) -> list[int]:
    """Return the numbers of the items that the rater has still to rate; none for somebody who has no place."""
    group = group_of(study, rater)
    if group is None:
        return []
    done = {each.item for each in ratings(study, rater) if each.group == group}
    deck = group % study.decks
    return [number for number, item in enumerate(items(study)) if item.deck == deck and number not in done]
