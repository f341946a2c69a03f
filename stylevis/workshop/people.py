"""Who has joined, and the signed cookie by which the server knows them again."""

import sqlite3
from dataclasses import dataclass

from itsdangerous import BadData, URLSafeSerializer

from stylevis import database
from stylevis.errors import StyleVisError
from stylevis.taxonomy import tags
from stylevis.taxonomy.tags import names
from stylevis.workshop.room import Room

COOKIE = "stylevis_pass"
MOST_PEOPLE, LONGEST_NAME = 500, 40
_RELEASED = "released"  # in place of a form's token, which is stored after a colon


@dataclass(frozen=True)
class Person:
    name: str
    is_host: bool = False


def join(room: Room, name: str, is_host: bool = False, returning: str = "") -> Person:
    """Tags and ratings go by name, so a participant cannot take one that has any, or that is here.

    `returning` is a token from the browser's form: the same form sent twice, as on bad wifi, joins once.
    """
    name = _tidied(name)
    folded = names.folded(name)
    with database.transaction(write=True) as connection:
        query = "SELECT folded, name, is_host, token FROM people WHERE room = ?"
        known = {row[0]: row[1:] for row in connection.execute(query, (room.identity,))}
        own, was_host, token = known.get(folded, (name, False, None))
        is_taken = folded in known or (not is_host and _has_tags_or_ratings(connection, folded))
        is_returning = (is_host and was_host) or (bool(returning) and token == f":{returning}")
        if is_taken and not is_returning and token != _RELEASED:
            raise StyleVisError(
                f"The name {own} is taken. Add an initial or a number; or if it is yours, ask the host to free it."
            )
        if len(known) >= MOST_PEOPLE and not (is_host or folded in known):
            raise StyleVisError(f"The room is full, at {MOST_PEOPLE} people. Ask the host.")
        _record(connection, room, own, is_host, f":{returning}")
    return Person(own, is_host)


def release(room: Room, name: str) -> None:
    """Let the next person who gives this name have it, with its tags and ratings: for one who has changed device."""
    with database.transaction(write=True) as connection:
        _record(connection, room, _tidied(name), is_host=False, token=_RELEASED)


def _has_tags_or_ratings(connection: sqlite3.Connection, folded: str) -> bool:
    earlier = connection.execute("SELECT author FROM tag_saves UNION SELECT rater FROM seats").fetchall()
    return any(names.folded(name) == folded for (name,) in earlier)


def _tidied(typed: str) -> str:
    # Persian names hold zero-width non-joiners.
    visible = "".join(character for character in typed if character.isprintable() or character == "\u200c")
    name = " ".join(visible.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise StyleVisError(
            f"Give a name of 1 to {LONGEST_NAME} characters. Tags and ratings are kept under it."
        )
    return tags.check_author(name)


def _record(connection: sqlite3.Connection, room: Room, name: str, is_host: bool, token: str) -> None:
    connection.execute(
        "INSERT INTO people VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET token = excluded.token",
        (room.identity, names.folded(name), name, is_host, token, database.now()),
    )


def present(room: Room) -> list[str]:
    with database.transaction() as connection:
        query = "SELECT name FROM people WHERE room = ? AND NOT is_host ORDER BY rowid"
        return [name for (name,) in connection.execute(query, (room.identity,))]


def cookie(room: Room, person: Person) -> str:
    return URLSafeSerializer(room.key).dumps([person.name, person.is_host])


def recognise(room: Room, value: str | None) -> Person | None:
    try:
        return Person(*URLSafeSerializer(room.key).loads(value or ""))
    except BadData:
        return None
