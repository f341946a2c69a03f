"""The user's SQLite file. Rows are only ever appended, and a write is on disk before it is acknowledged."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from stylevis import paths
from stylevis.errors import StyleVisError

# The statements that take the schema from each version to the next. Add to the end; change none.
MIGRATIONS = (
    (
        """CREATE TABLE tag_saves (
            id INTEGER PRIMARY KEY, dataset TEXT NOT NULL, author TEXT NOT NULL, time TEXT NOT NULL,
            undoes INTEGER REFERENCES tag_saves)""",
        """CREATE TABLE tag_edits (
            save INTEGER NOT NULL REFERENCES tag_saves, property TEXT NOT NULL, value TEXT, note TEXT NOT NULL,
            PRIMARY KEY (save, property))""",
        "CREATE INDEX tag_saves_by_dataset ON tag_saves (dataset, author)",
    ),
    (
        """CREATE TABLE people (
            room TEXT NOT NULL, folded TEXT NOT NULL, name TEXT NOT NULL, is_host INTEGER NOT NULL,
            token TEXT NOT NULL, time TEXT NOT NULL, PRIMARY KEY (room, folded))""",
        """CREATE TABLE studies (
            name TEXT PRIMARY KEY, first_style TEXT NOT NULL, second_style TEXT NOT NULL, origin TEXT NOT NULL,
            decks INTEGER NOT NULL, offensive INTEGER NOT NULL, dataset TEXT NOT NULL, is_open INTEGER NOT NULL,
            time TEXT NOT NULL)""",
        """CREATE TABLE study_items (
            study TEXT NOT NULL REFERENCES studies, number INTEGER NOT NULL, deck INTEGER NOT NULL,
            text TEXT NOT NULL, is_output INTEGER NOT NULL, side INTEGER NOT NULL, PRIMARY KEY (study, number))""",
        """CREATE TABLE seats (
            study TEXT NOT NULL REFERENCES studies, rater TEXT NOT NULL, rater_group INTEGER, time TEXT NOT NULL)""",
        """CREATE TABLE ratings (
            study TEXT NOT NULL REFERENCES studies, item INTEGER NOT NULL, rater TEXT NOT NULL,
            rater_group INTEGER NOT NULL, fluent INTEGER NOT NULL, meaningful INTEGER NOT NULL,
            altered INTEGER NOT NULL, style INTEGER NOT NULL, time TEXT NOT NULL)""",
        "CREATE INDEX ratings_by_study ON ratings (study, rater)",
    ),
)


@contextmanager
def transaction(write: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection in one transaction. Writers take turns; a reader waits for nobody."""
    file = _file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = FULL")
            if _version(connection) != len(MIGRATIONS):
                with FileLock(
                    file.with_suffix(".lock")
                ):  # SQLite does not wait its turn to change journal mode
                    _migrate(connection)
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")
    except (sqlite3.DatabaseError, OSError) as error:
        raise StyleVisError(
            f"{file} cannot be used ({error}), and nothing was changed. If the disk is full or the folder is "
            "read-only, put that right and try again. If the file is damaged, restore it from a backup."
        ) from error


@contextmanager
def held_open() -> Iterator[None]:
    """For a server. While one connection is open SQLite keeps its index file, so reading works on a full disk."""
    with ExitStack() as stack:
        with (
            suppress(StyleVisError, sqlite3.DatabaseError),
            transaction(),
        ):  # the pages will say what is wrong
            _version(stack.enter_context(closing(sqlite3.connect(_file()))))
        yield


def _file() -> Path:
    return paths.home() / "stylevis.sqlite3"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection) -> None:
    if (version := _version(connection)) > len(MIGRATIONS):
        raise StyleVisError(
            f"The tags and ratings in {paths.home()} were saved by a newer StyleVis. Upgrade to open them."
        )
    if version < len(MIGRATIONS):
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("BEGIN IMMEDIATE")
        for statement in (statement for step in MIGRATIONS[version:] for statement in step):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("COMMIT")
