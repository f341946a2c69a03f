"""Who has joined, and the signed cookie by which the server knows them again."""

import sqlite3
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache

from itsdangerous import BadData, URLSafeSerializer

from stylevis import database
from stylevis.errors import StyleVisError
from stylevis.taxonomy import tags
from stylevis.workshop.room import Room

COOKIE = "stylevis_pass"
MOST_PEOPLE, LONGEST_NAME = 500, 40
_NAME_COLUMNS = {
    "tag_saves": "author",
    "seats": "rater",
    "answers": "rater",
    "deals": "rater",
    "exclusions": "rater",
}
_RELEASED = "released"  # in place of a form's token, which is stored after a colon


@dataclass(frozen=True)
class Person:
    name: str
    is_host: bool = False
    # When the name was first taken or last freed. A cookie may lack it.
    since: str = field(default="", compare=False)


def join(room: Room, name: str, is_host: bool = False, returning: str = "") -> Person:
    """Add a person to the room. A participant cannot take a name that is present, or has tags or ratings.

    `returning` is a token from the browser's form: the same form sent twice, as on bad wifi, joins once.
    """
    name = _tidied(name)
    folded = tags.folded(name)
    with database.transaction(write=True) as connection:
        query = "SELECT folded, name, is_host, token FROM people WHERE room = ?"
        known = {row[0]: row[1:] for row in connection.execute(query, (room.identity,))}
        stored_name, was_host, token = known.get(folded, (name, False, None))
        is_taken = folded in known or (not is_host and folded in _with_tags_or_ratings(connection))
        is_returning = (is_host and was_host) or (bool(returning) and token == f":{returning}")
        if is_taken and not is_returning and token != _RELEASED:
            raise StyleVisError(
                f"The name {stored_name} is taken. Add an initial or a number; or if it is yours, ask the host to "
                "free it."
            )
        if len(known) >= MOST_PEOPLE and not (is_host or folded in known):
            raise StyleVisError(f"The room is full, at {MOST_PEOPLE} people. Ask the host.")
        connection.execute(
            "INSERT INTO people VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET token = excluded.token",
            (room.identity, folded, stored_name, is_host, f":{returning}", database.now()),
        )
        return Person(stored_name, is_host, _since(connection, room, stored_name))


def release(room: Room, name: str) -> None:
    """Let the next person who gives this name have it, with its tags and ratings: for one who has changed device."""
    if name not in taken(room):
        raise StyleVisError(f"Nobody holds the name {name}, so it is free already.")
    with database.transaction(write=True) as connection:
        _set_token(connection, room, name, _RELEASED)


def _set_token(connection: sqlite3.Connection, room: Room, name: str, token: str) -> None:
    # The time is finer than a second, so that it differs from the one in the old device's cookie.
    connection.execute(
        "INSERT INTO people VALUES (?, ?, ?, FALSE, ?, ?) "
        "ON CONFLICT DO UPDATE SET name = excluded.name, token = excluded.token, time = excluded.time",
        (room.identity, tags.folded(name), name, token, datetime.now(UTC).isoformat()),
    )


def rename(room: Room, person: Person, name: str) -> Person:
    """Correct a participant's name, under which their tags, ratings and rewrites then stand."""
    name, old = _tidied(name), tags.folded(person.name)
    with database.transaction(write=True) as connection:
        query = "SELECT folded FROM people WHERE room = ? AND token != ?"
        others = {folded for (folded,) in connection.execute(query, (room.identity, _RELEASED))}
        others |= {
            tags.folded(rater) for (rater,) in connection.execute("SELECT DISTINCT rater FROM answers")
        }
        if tags.folded(name) in (others | set(_with_tags_or_ratings(connection))) - {old}:
            raise StyleVisError(f"The name {name} is taken. Add an initial or a number.")
        connection.create_function("folded", 1, tags.folded)
        for table, column in _NAME_COLUMNS.items():
            connection.execute(f"UPDATE {table} SET {column} = ? WHERE folded({column}) = ?", (name, old))
        _set_token(connection, room, person.name, _RELEASED)
        _set_token(connection, room, name, ":")
        return Person(name, since=_since(connection, room, name))


def taken(room: Room) -> list[str]:
    """Return the names that the host can free: the participants', and those with tags or ratings from before."""
    with database.transaction() as connection:
        names = _with_tags_or_ratings(connection)
        query = "SELECT folded, name, is_host, token FROM people WHERE room = ?"
        for folded, name, is_host, token in connection.execute(query, (room.identity,)).fetchall():
            if is_host or token == _RELEASED:
                names.pop(folded, None)
            else:
                names[folded] = name
    return [names[folded] for folded in sorted(names)]


def was_freed(room: Room, person: Person) -> bool:
    """Say whether the host has freed their name since this device joined."""
    if not person.since:
        return False
    with database.transaction() as connection:
        return _since(connection, room, person.name) not in (person.since, "")


def _since(connection: sqlite3.Connection, room: Room, name: str) -> str:
    query = "SELECT time FROM people WHERE room = ? AND folded = ?"
    found = connection.execute(query, (room.identity, tags.folded(name))).fetchone()
    return found[0] if found else ""


def _with_tags_or_ratings(connection: sqlite3.Connection) -> dict[str, str]:
    earlier = connection.execute(
        "SELECT author FROM tag_saves UNION SELECT rater FROM seats UNION SELECT rater FROM deals"
    ).fetchall()
    return {tags.folded(name): name for (name,) in earlier}


def _tidied(typed: str) -> str:
    # Persian names hold zero-width non-joiners.
    visible = "".join(character for character in typed if character.isprintable() or character == "\u200c")
    name = " ".join(visible.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise StyleVisError(
            f"Give a name of 1 to {LONGEST_NAME} characters. Tags and ratings are kept under it."
        )
    return tags.check_author(name)


def present(room: Room) -> list[str]:
    with database.transaction() as connection:
        query = "SELECT name FROM people WHERE room = ? AND NOT is_host AND token != ? ORDER BY rowid"
        return [name for (name,) in connection.execute(query, (room.identity, _RELEASED))]


def cookie(room: Room, person: Person) -> str:
    return URLSafeSerializer(room.key).dumps([person.name, person.is_host, person.since])


@lru_cache(maxsize=MOST_PEOPLE)  # a page asks a dozen times
def recognise(room: Room, value: str | None) -> Person | None:
    try:
        return Person(*URLSafeSerializer(room.key).loads(value or ""))
    except BadData:
        return None
