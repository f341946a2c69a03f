"""Studies, their items and people's answers. An answer is (rater, item, question, value), and is only appended."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field
from typing import Any, Literal, NamedTuple

from stylevis import database, files
from stylevis.errors import StyleVisError, listed

TEXTS, DECKS = 20, 3  # of a `pgst` study, unless the host says otherwise
Stage = Literal["writing", "rating", "revealed"]
Value = float | str


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    choices: tuple[tuple[float, str], ...] = ()  # each value with its label; with none, the answer is a text
    is_checked: bool = False  # whether an unrelated sentence must do badly on it


@dataclass(frozen=True)
class Study:
    name: str
    styles: tuple[str, str]
    origin: str  # the models or the file
    decks: int = 1  # team n rates deck n; with more teams than decks, the decks are dealt again
    offensive: bool = False
    dataset: str = ""  # where the sources came from, unless from a file
    is_open: bool = True
    design: str = "pgst"
    systems: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    texts: int | None = None  # the most items that one person rates
    stage: Stage = "rating"
    salt: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    def code(self, of: int | str) -> str:
        """Return a name for an item or a system that tells a rater nothing about it."""
        return "x" + files.digest(f"{self.salt}:{of}", 10)


@dataclass(frozen=True)
class Item:
    """What a rater is shown. The kinds `output` and `reference` are only kept, for later items and for metrics."""

    deck: int
    text: str
    is_output: bool
    side: int  # the style that it is in, or was meant to be put into
    source: str | None = None  # what an output rewrites, if that was recorded
    system: str = ""  # none for a planted sentence
    other_text: str | None = None  # the second of a pair
    other_system: str = ""
    kind: Literal["rated", "check", "prompt", "output", "reference"] = "rated"
    rewrite: int | None = None  # the answer whose text it shows, if a participant wrote that


class Answer(NamedTuple):
    id: int
    rater: str
    item: int
    question: str
    value: Value
    group: int
    time: str


def create(study: Study, items: Sequence[Item]) -> None:
    with database.transaction(write=True) as connection:
        insert(connection, study, items)


def insert(connection: sqlite3.Connection, study: Study, items: Sequence[Item]) -> None:
    _check_free(connection, study.name)
    row = (
        *(
            study.name,
            *study.styles,
            study.origin,
            study.decks,
            study.offensive,
            study.dataset,
            study.is_open,
        ),
        *(
            database.now(),
            study.design,
            json.dumps(study.systems),
            json.dumps(list(map(asdict, study.questions))),
        ),
        *(study.texts, study.stage, study.salt),
    )
    connection.execute("INSERT INTO studies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    add_items(connection, study, items)


def add_items(connection: sqlite3.Connection, study: Study, items: Sequence[Item]) -> None:
    [count] = connection.execute("SELECT COUNT(*) FROM study_items WHERE study = ?", (study.name,)).fetchone()
    rows = [(study.name, number, *astuple(item)) for number, item in enumerate(items, count)]
    connection.executemany("INSERT INTO study_items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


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
        connection.row_factory = sqlite3.Row
        return {
            row["name"]: _study(row)
            for row in connection.execute("SELECT * FROM studies ORDER BY rowid DESC")
        }


def _study(row: sqlite3.Row) -> Study:
    questions = [
        Question(**each | {"choices": tuple(map(tuple, each["choices"]))})
        for each in json.loads(row["questions"])
    ]
    return Study(
        **{
            key: row[key]
            for key in ("name", "origin", "decks", "dataset", "design", "texts", "stage", "salt")
        },
        styles=(row["first_style"], row["second_style"]),
        offensive=bool(row["offensive"]),
        is_open=bool(row["is_open"]),
        systems=tuple(json.loads(row["systems"])),
        questions=tuple(questions),
    )


def set_stage(study: Study, stage: Stage) -> None:
    with database.transaction(write=True) as connection:
        connection.execute("UPDATE studies SET stage = ? WHERE name = ?", (stage, study.name))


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
        return read_items(connection, study)


def read_items(connection: sqlite3.Connection, study: Study) -> list[Item]:
    columns = "deck, text, is_output, side, source, system, other_text, other_system, kind, rewrite"
    query = "SELECT * FROM study_items WHERE study = ? ORDER BY number"
    return database.select(connection, columns, query, study.name, into=_item)


def _item(deck: int, text: str, is_output: int, *rest: Any) -> Item:
    return Item(deck, text, bool(is_output), *rest)


def check_open(connection: sqlite3.Connection, study: Study, consequence: str) -> None:
    """Refuse a closed study. Ask the database, since the host may have closed it after it was read."""
    if connection.execute("SELECT is_open FROM studies WHERE name = ?", (study.name,)).fetchone() != (1,):
        raise StyleVisError(
            f"{study.name} is closed, so {consequence}. Ask the host to open it, and try again."
        )


def append(
    connection: sqlite3.Connection, study: Study, given: Iterable[tuple[str, int, str, Value]], group: int = 0
) -> None:
    """Store answers, each as (rater, item, question, value)."""
    time = database.now()
    rows = [(study.name, *answer, group, time) for answer in given]
    connection.executemany("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)


def read_answers(connection: sqlite3.Connection, study: Study, rater: str | None = None) -> list[Answer]:
    """Return one or every rater's latest answer to each question on each item, in each team they have been in."""
    value = "IIF(typeof(value) = 'real', json(quote(value)), value)"  # JSON alone would keep 15 digits
    columns = f"id, rater, item, question, {value}, rater_group, time"
    query = "SELECT * FROM answers WHERE study = ? AND rater = IFNULL(?, rater) ORDER BY id"
    every = database.select(connection, columns, query, study.name, rater, into=Answer)
    return list({(each.rater, each.item, each.question, each.group): each for each in every}.values())


def set_excluded(study: Study, rater: str, is_excluded: bool) -> None:
    """Leave a rater's answers out of the results, or count them again."""
    with database.transaction(write=True) as connection:
        raters = dict.fromkeys(answer.rater for answer in read_answers(connection, study))
        if rater not in raters:
            raise StyleVisError(f"{study.name} has no rater {rater!r}. It has: {listed(raters) or 'none'}.")
        row = (study.name, rater, is_excluded, database.now())
        connection.execute("INSERT INTO exclusions VALUES (?, ?, ?, ?)", row)


def excluded(connection: sqlite3.Connection, study: Study) -> set[str]:
    query = "SELECT rater, is_excluded FROM exclusions WHERE study = ? ORDER BY rowid"
    latest = dict(connection.execute(query, (study.name,)).fetchall())
    return {rater for rater, is_excluded in latest.items() if is_excluded}


def pseudonyms(names: Iterable[str], noun: str) -> dict[str, str]:
    return {name: f"{noun} {number}" for number, name in enumerate(dict.fromkeys(names), 1)}
