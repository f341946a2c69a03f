"""Each author's tags for each dataset, with their history. Tags go by name, and outlast a dataset's text."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from stylevis import database, taxonomy
from stylevis.datasets import library
from stylevis.errors import StyleVisError, listed
from stylevis.published import PUBLISHED
from stylevis.taxonomy import PROPERTIES, Answer
from stylevis.taxonomy.starting import MODEL, PAPER, Tags, starting_tags

MAX_AUTHOR = 80


@dataclass(frozen=True)
class Edit:
    save: int
    time: str
    author: str
    property: str
    value: str | None
    note: str
    undoes: int | None


def taggable() -> list[str]:
    """The user's datasets, the paper's six, and any other that has tags."""
    with database.transaction() as connection:
        tagged = [name for (name,) in connection.execute("SELECT DISTINCT dataset FROM tag_saves ORDER BY 1")]
    return list(dict.fromkeys([*(info.name for info in library.infos(lambda _: None)), *PUBLISHED, *tagged]))


def check_taggable(dataset: str) -> None:
    if not library.exists(dataset) and dataset not in PUBLISHED and not history(dataset):
        raise StyleVisError(f"There is no dataset {dataset!r} to tag. Choose from: {listed(taggable())}.")


def history(dataset: str) -> list[Edit]:
    with database.transaction() as connection:
        return _history(connection, dataset)


def stored(dataset: str) -> dict[str, Tags]:
    """What people have said, by author."""
    return _current(history(dataset))


def tags(dataset: str) -> dict[str, Tags]:
    """What people have said, and the starting values of a catalogue dataset."""
    return ({} if library.is_users_own(dataset) else starting_tags(dataset)) | stored(dataset)


def save(dataset: str, author: str, answers: Mapping[str, Answer]) -> int:
    """Change these answers and no others. Returns how many differed."""
    return save_all({(dataset, author): answers})


def save_all(changes: Mapping[tuple[str, str], Mapping[str, Answer]]) -> int:
    """Several authors' answers, by dataset and author: all of them or none."""
    count = 0
    with database.transaction(write=True) as connection:
        for (dataset, given), answers in changes.items():
            author = check_author(given)
            before = _current(_history(connection, dataset)).get(author, {})
            after = _applied(before, answers)
            edits = {name: answer for name, answer in after.items() if answer != before.get(name, Answer())}
            count += _append(connection, dataset, author, edits)
    return count


def undo(dataset: str, author: str) -> bool:
    """Take back the author's last save that still stands. False if there is none."""
    author = check_author(author)
    with database.transaction(write=True) as connection:
        own = [edit for edit in _history(connection, dataset) if edit.author == author]
        undone = {edit.undoes for edit in own}
        last = max((edit.save for edit in own if not edit.undoes and edit.save not in undone), default=None)
        if last is None:
            return False
        earlier = _current([edit for edit in own if edit.save < last]).get(author, {})
        restored = {edit.property: earlier.get(edit.property, Answer()) for edit in own if edit.save == last}
        _append(connection, dataset, author, restored, last)
    return True


def check_author(author: str) -> str:
    author = " ".join(author.split())
    if not 0 < len(author) <= MAX_AUTHOR:
        raise StyleVisError(f"Tags are kept by author. Give a name of 1 to {MAX_AUTHOR} characters.")
    if author.casefold() in (PAPER, MODEL):
        raise StyleVisError(f"{author!r} stands for the starting values. Tag under a name of your own.")
    return author


def _applied(before: Tags, answers: Mapping[str, Answer]) -> Tags:
    """An answer that rules out another question clears it. Answering such a question is refused."""
    after = before | {name: taxonomy.check(name, answer) for name, answer in answers.items()}
    values = {name: answer.value for name, answer in after.items()}
    for name, question in PROPERTIES.items():
        if values.get(name) and not question.applies(values):
            if name in answers:
                because = [
                    f"{other}={value}"
                    for other, value in question.unless.items()
                    if values.get(other) == value
                ]
                raise StyleVisError(
                    f"{name} does not apply where {listed(because)}. Change that, or leave {name} out."
                )
            after[name] = Answer(None, after[name].note)
    return after


def _append(
    connection: sqlite3.Connection, dataset: str, author: str, edits: Tags, undoes: int | None = None
) -> int:
    if edits:
        insert = "INSERT INTO tag_saves (dataset, author, time, undoes) VALUES (?, ?, ?, ?)"
        save = connection.execute(insert, (dataset, author, database.now(), undoes)).lastrowid
        rows = [(save, name, answer.value, answer.note) for name, answer in edits.items()]
        connection.executemany("INSERT INTO tag_edits VALUES (?, ?, ?, ?)", rows)
    return len(edits)


def _history(connection: sqlite3.Connection, dataset: str) -> list[Edit]:
    query = """SELECT id, time, author, property, value, note, undoes
        FROM tag_saves JOIN tag_edits ON save = id WHERE dataset = ? ORDER BY id, property"""
    return [Edit(*row) for row in connection.execute(query, (dataset,))]


def _current(edits: list[Edit]) -> dict[str, Tags]:
    latest: dict[str, Tags] = {}
    for edit in edits:
        latest.setdefault(edit.author, {})[edit.property] = Answer(edit.value, edit.note)
    known = {
        author: {name: own[name] for name in PROPERTIES if own.get(name)} for author, own in latest.items()
    }
    return {author: own for author, own in known.items() if own}
