"""The teams of three in which a `pgst` study is rated, as in the PGST paper's section 4.4."""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from stylevis import database
from stylevis.errors import StyleVisError, listed
from stylevis.ratings import Study, Value, append, check_open, items, read_answers
from stylevis.taxonomy import tags
from stylevis.taxonomy.tags import first_spelling

FACETS = ("fluent", "meaningful", "altered", "style")  # for style, yes is the second of the study's two
GROUP_SIZE = 3


@dataclass(frozen=True)
class Rating:
    item: int
    rater: str
    group: int
    answers: dict[str, bool]
    time: str


def _seat_changes(connection: sqlite3.Connection, study: Study) -> list[tuple[str, int | None]]:
    """Return each place that was taken, with its group, or freed, with None."""
    query = "SELECT * FROM seats WHERE study = ? ORDER BY rowid"
    return database.select(connection, "rater, rater_group", query, study.name)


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
        check_open(connection, study, "nobody can start rating it")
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


def rate(study: Study, rater: str, item: int, answers: Mapping[str, Value | None]) -> None:
    if any(answers.get(facet) is None for facet in FACETS):
        raise StyleVisError("Answer all four questions. If you are unsure, give your best guess.")
    with database.transaction(write=True) as connection:
        check_open(connection, study, "this answer was not saved")
        rater = _as_stored(connection, study, rater)
        group = _seats(connection, study).get(rater)
        query = "SELECT deck FROM study_items WHERE study = ? AND number = ?"
        deck = connection.execute(query, (study.name, item)).fetchone()
        if group is None or deck != (group % study.decks,):
            raise StyleVisError("That text is not among yours to rate. Reload the page.")
        given = [(rater, item, facet, bool(answers[facet])) for facet in FACETS]
        append(connection, study, given, group)


def ratings(study: Study, rater: str | None = None) -> list[Rating]:
    """Return each person's latest answers to each item, in each group that they have been in."""
    with database.transaction() as connection:
        wanted = None if rater is None else _as_stored(connection, study, rater)
        answers = read_answers(connection, study, wanted)
    latest: dict[tuple[int, str, int], Rating] = {}
    for answer in answers:
        key = (answer.item, answer.rater, answer.group)
        rating = latest.setdefault(key, Rating(*key, {}, answer.time))
        rating.answers[answer.question] = bool(answer.value)
    return list(latest.values())


def left_to_rate(study: Study, rater: str) -> list[int]:
    """Return the numbers of the items that the rater has still to rate; none for somebody who has no place."""
    group = group_of(study, rater)
    if group is None:
        return []
    done = {each.item for each in ratings(study, rater) if each.group == group}
    deck = group % study.decks
    return [number for number, item in enumerate(items(study)) if item.deck == deck and number not in done]
