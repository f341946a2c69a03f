"""The user's SQLite file. Answers are only ever appended, and a write is on disk before it is acknowledged."""

import json
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import product, starmap
from pathlib import Path
from typing import Any

from filelock import FileLock

from stylevis import files, paths
from stylevis.errors import StyleVisError


def _join_spellings(connection: sqlite3.Connection) -> None:
    """Merge raters whose names differ only in spelling. Of two seats, keep the one with more ratings."""
    people: dict[tuple[str, str], dict[str, int | None]] = {}
    for study, rater, group in connection.execute(
        "SELECT study, rater, rater_group FROM seats ORDER BY rowid"
    ):
        people.setdefault((study, unicodedata.normalize("NFKC", rater).casefold()), {})[rater] = group
    for (study, _), seats in people.items():
        first, *others = seats
        for table, other in product(("seats", "ratings"), others):
            connection.execute(
                f"UPDATE {table} SET rater = ? WHERE study = ? AND rater = ?", (first, study, other)
            )
        if others and (groups := [group for group in seats.values() if group is not None]):
            query = (
                "SELECT COUNT(DISTINCT item) FROM ratings WHERE study = ? AND rater = ? AND rater_group = ?"
            )
            rated = {group: connection.execute(query, (study, first, group)).fetchone() for group in groups}
            kept = max(groups, key=rated.__getitem__)
            connection.execute("INSERT INTO seats VALUES (?, ?, ?, ?)", (study, first, kept, now()))


# The statements and functions that take the file from each version to the next. Add to the end; change none.
MIGRATIONS: tuple[tuple[str | Callable[[sqlite3.Connection], None], ...], ...] = (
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
    ("ALTER TABLE study_items ADD COLUMN source TEXT",),
    (_join_spellings,),
    (
        "ALTER TABLE studies ADD COLUMN design TEXT NOT NULL DEFAULT 'pgst'",
        "ALTER TABLE studies ADD COLUMN systems TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE studies ADD COLUMN questions TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE studies ADD COLUMN texts INTEGER",
        "ALTER TABLE studies ADD COLUMN stage TEXT NOT NULL DEFAULT 'rating'",
        "ALTER TABLE studies ADD COLUMN salt TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE study_items ADD COLUMN system TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE study_items ADD COLUMN other_text TEXT",
        "ALTER TABLE study_items ADD COLUMN other_system TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE study_items ADD COLUMN kind TEXT NOT NULL DEFAULT 'rated'",
        "ALTER TABLE study_items ADD COLUMN rewrite INTEGER",
        # A value has no declared type, so that a number stays a number and a rewrite such as "007" stays text.
        """CREATE TABLE answers (
            id INTEGER PRIMARY KEY, study TEXT NOT NULL REFERENCES studies, rater TEXT NOT NULL,
            item INTEGER NOT NULL, question TEXT NOT NULL, value NOT NULL, rater_group INTEGER NOT NULL,
            time TEXT NOT NULL)""",
        "CREATE INDEX answers_by_study ON answers (study, question)",
        """INSERT INTO answers (study, rater, item, question, value, rater_group, time)
            SELECT study, rater, item, column2, CASE column1 WHEN 1 THEN fluent WHEN 2 THEN meaningful
                WHEN 3 THEN altered ELSE style END, rater_group, time
            FROM ratings, (VALUES (1, 'fluent'), (2, 'meaningful'), (3, 'altered'), (4, 'style'))
            ORDER BY ratings.rowid, column1""",
        "DROP TABLE ratings",
        """CREATE TABLE deals (
            study TEXT NOT NULL REFERENCES studies, rater TEXT NOT NULL, item INTEGER NOT NULL,
            is_swapped INTEGER NOT NULL, time TEXT NOT NULL)""",
        "CREATE INDEX deals_by_study ON deals (study)",
        """CREATE TABLE exclusions (
            study TEXT NOT NULL REFERENCES studies, rater TEXT NOT NULL, is_excluded INTEGER NOT NULL,
            time TEXT NOT NULL)""",
        """CREATE TABLE reviews (
            answer INTEGER NOT NULL REFERENCES answers, is_approved INTEGER NOT NULL, time TEXT NOT NULL)""",
    ),
)


@contextmanager
def transaction(write: bool = False) -> Iterator[sqlite3.Connection]:
    """Yield a connection in one transaction. Writers take turns; a reader waits for nobody."""
    file = _file()
    try:
        if not file.exists():
            _create(file)
        if not file.stat().st_size:  # checked first, as SQLite would delete the log beside an empty file
            raise _emptied(file)
        with closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = FULL")
            version = _version(connection)
            if version == 0:
                raise _emptied(file)
            if version != len(MIGRATIONS):
                with _lock(file):
                    _migrate(connection)
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")
    except (sqlite3.DatabaseError, OSError) as error:
        raise StyleVisError(
            f"{file} cannot be used ({error}), and nothing was changed. If the disk is full or the folder is "
            "read-only, put that right and try again. If the file is damaged, restore it from a backup."
        ) from error


def _row(*values: Any) -> Any:
    return values


def select(
    connection: sqlite3.Connection,
    columns: str,
    query: str,
    *parameters: object,
    into: Callable[..., Any] = _row,
) -> list[Any]:
    """Return those columns of the query's rows, each made `into` an immutable record.

    SQLite hands them over at once, as JSON. A cursor gives up the interpreter lock for every row, and in a full room
    must queue to get it back.
    """
    whole = f"SELECT json_group_array(json_array({columns})) FROM ({query})"
    return list(_records(connection.execute(whole, parameters).fetchone()[0], into))


@lru_cache(maxsize=16)  # a page reads the same rows several times, and so does the rest of the room
def _records(rows: str, into: Callable[..., Any]) -> list[Any]:
    return list(starmap(into, json.loads(rows)))


@contextmanager
def kept_open() -> Iterator[None]:
    """Keep a connection open. SQLite then keeps its index file, so that reading works on a full disk."""
    with ExitStack() as stack:
        # The pages will say what is wrong.
        with suppress(StyleVisError, sqlite3.DatabaseError), transaction():
            _version(stack.enter_context(closing(sqlite3.connect(_file()))))
        yield


def _file() -> Path:
    return paths.home() / "stylevis.sqlite3"


def _lock(file: Path) -> FileLock:
    """Return the lock that is held to make the file or to change its schema."""
    return FileLock(file.with_suffix(".lock"))


def _create(file: Path) -> None:
    """Create the file atomically with its tables, so that one without tables is known to be damaged."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with _lock(file):
        if file.exists():
            return
        for ending in ("-wal", "-shm"):  # SQLite would replay a removed database's log into the new one
            Path(f"{file}{ending}").unlink(missing_ok=True)
        with files.new_file(file) as scratch, closing(sqlite3.connect(scratch, isolation_level=None)) as new:
            _migrate(new)


def _emptied(file: Path) -> StyleVisError:
    return StyleVisError(
        f"{file} is damaged: it is empty or has lost its tables, so the tags and ratings cannot be read. Restore "
        "it from a backup. To start again without them, stop any StyleVis server and move the file elsewhere."
    )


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
        connection.execute("BEGIN IMMEDIATE")
        for step in MIGRATIONS[version:]:
            for statement in step:
                if isinstance(statement, str):
                    connection.execute(statement)
                else:
                    statement(connection)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("COMMIT")
        # Last, so that a new file's tables are in the file itself when it is renamed, and not in its log.
        connection.execute("PRAGMA journal_mode = WAL")
