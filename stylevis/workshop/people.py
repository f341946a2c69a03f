"""Who has joined, and the signed cookie by which the server knows them again."""

import unicodedata
from dataclasses import dataclass

from itsdangerous import BadData, URLSafeSerializer

from stylevis import database, tags
from stylevis.errors import StyleVisError
from stylevis.workshop.room import Room

COOKIE = "stylevis_pass"
MOST_PEOPLE, LONGEST_NAME = 500, 40


@dataclass(frozen=True)
class Person:
    name: str
    is_host: bool = False


def join(room: Room, name: str, is_host: bool = False, returning: str = "") -> Person:
    """Tags and ratings go by name, so no two participants share one.

    `returning` is a token from the browser's form: the same form sent twice, as on bad wifi, joins once.
    """
    name = " ".join("".join(c for c in name if c.isprintable() or c == "\u200c").split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise StyleVisError(
            f"Give a name of 1 to {LONGEST_NAME} characters. Your tags and ratings are kept under it."
        )
    folded = unicodedata.normalize("NFKC", tags.check_author(name)).casefold()
    with database.transaction(write=True) as connection:
        query = "SELECT folded, name, is_host, token FROM people WHERE room = ?"
        known = {row[0]: row[1:] for row in connection.execute(query, (room.identity,))}
        if folded in known:
            own, was_host, token = known[folded]
            if (is_host and was_host) or (returning and returning == token):
                return Person(own, is_host)
            raise StyleVisError(
                f"Somebody has already joined as {own}. Add an initial or a number to your name."
            )
        if len(known) >= MOST_PEOPLE and not is_host:
            raise StyleVisError(f"The room is full, at {MOST_PEOPLE} people. Ask the host.")
        row = (room.identity, folded, name, is_host, returning, database.now())
        connection.execute("INSERT INTO people VALUES (?, ?, ?, ?, ?, ?)", row)
    return Person(name, is_host)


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
