"""Each author's tags for each dataset, with their history. They are kept by its name, and outlast its text."""

import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from stylevis import database, taxonomy
from stylevis.datasets import library
from stylevis.errors import StyleVisError, listed
from stylevis.published import PUBLISHED
from stylevis.taxonomy import PROPERTIES, Answer
from stylevis.taxonomy.starting import MODEL, PAPER, Tags, starting_tags

MAX_AUTHOR = 80


def folded(name: str) -> str:
    """Return the form in which names are compared, without case or differences in Unicode composition."""
    return unicodedata.normalize("NFKC", name).casefold()


def first_spelling(name: str, known: Iterable[str]) -> str:
    """Return the first of `known` that is this person, or else the name as it is."""
    return next((each for each in known if folded(each) == folded(name)), name)


@dataclass(frozen=True)
class TagChange:
    save: int
    time: str
    author: str
    property: str
    value: str | None
    note: str
    undoes: int | None


def taggable() -> list[str]:
    """Return the user's datasets, the paper's six, and any other that has tags."""
    with database.transaction() as connection:
        tagged = [name for (name,) in connection.execute("SELECT DISTINCT dataset FROM tag_saves ORDER BY 1")]
    in_library = [info.name for info in library.infos(lambda problem: None)]
    return list(dict.fromkeys([*in_library, *PUBLISHED, *tagged]))


def check_taggable(dataset: str) -> None:
    if not library.exists(dataset) and dataset not in PUBLISHED and not history(dataset):
        raise StyleVisError(f"There is no dataset {dataset!r} to tag. Choose from: {listed(taggable())}.")


def history(dataset: str) -> list[TagChange]:
    with database.transaction() as connection:
        return _history(connection, dataset)


def stored(dataset: str) -> dict[str, Tags]:
    """Return the saved tags, by author."""
    found = {author: answers_after(edits) for author, edits in by_author(dataset).items()}
    return {author: answers for author, answers in found.items() if answers}


def stored_by(dataset: str, author: str) -> Tags:
    with database.transaction() as connection:
        return answers_after(edits_by(connection, dataset, author))


def by_author(dataset: str) -> dict[str, list[TagChange]]:
    """Return each person's edits, under the first spelling of their name."""
    grouped: dict[str, list[TagChange]] = {}
    for edit in history(dataset):
        grouped.setdefault(folded(edit.author), []).append(edit)
    return {edits[0].author: edits for edits in grouped.values()}


def tags(dataset: str) -> dict[str, Tags]:
    """Return the saved tags and the starting values of a catalogue dataset, by author."""
    return starting_tags(library.corpus_called(dataset) or "") | stored(dataset)


def save(dataset: str, author: str, answers: Mapping[str, Answer]) -> int:
    """Change these answers and no others, and return how many differed."""
    author = check_author(author)
    with database.transaction(write=True) as connection:
        edits = changes(answers_after(edits_by(connection, dataset, author)), answers)
        if edits:
            append(connection, dataset, author, edits, database.now())
    return len(edits)


def last_save(dataset: str, author: str) -> int | None:
    """Return the number of the save that `undo` would take back."""
    with database.transaction() as connection:
        return max((edit.save for edit in _not_undone(edits_by(connection, dataset, author))), default=None)


def undo(dataset: str, author: str) -> bool:
    """Undo the author's last save that is not undone yet. Return False if there is none."""
    author = check_author(author)
    with database.transaction(write=True) as connection:
        edits = _not_undone(edits_by(connection, dataset, author))
        if not edits:
            return False
        last = edits[-1].save
        earlier = answers_after([edit for edit in edits if edit.save < last])
        names = [edit.property for edit in edits if edit.save == last]
        restored = {name: earlier.get(name, Answer()) for name in names}
        append(connection, dataset, author, restored, database.now(), undoes=last)
    return True


def follow(connection: sqlite3.Connection, dataset: str, renamed: str) -> None:
    connection.execute("UPDATE tag_saves SET dataset = ? WHERE dataset = ?", (renamed, dataset))


def check_author(author: str) -> str:
    author = " ".join(author.split())
    if not 0 < len(author) <= MAX_AUTHOR:
        raise StyleVisError(f"Tags are kept by author. Give a name of 1 to {MAX_AUTHOR} characters.")
    if folded(author) in (PAPER, MODEL):
        raise StyleVisError(f"{author!r} stands for the starting values. Tag under a name of your own.")
    return author


def changes(before: Tags, answers: Mapping[str, Answer]) -> Tags:
    """Return the answers that would change, clearing any that these rule out. Refuse to answer one that is."""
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
    return {name: answer for name, answer in after.items() if answer != before.get(name, Answer())}


def append(
    connection: sqlite3.Connection,
    dataset: str,
    author: str,
    edits: Tags,
    time: str,
    undoes: int | None = None,
) -> None:
    """Record one save, under the spelling that the author first used."""
    known = connection.execute("SELECT author FROM tag_saves GROUP BY author ORDER BY MIN(id)").fetchall()
    author = first_spelling(author, (each for (each,) in known))
    insert = "INSERT INTO tag_saves (dataset, author, time, undoes) VALUES (?, ?, ?, ?)"
    save = connection.execute(insert, (dataset, author, time, undoes)).lastrowid
    rows = [(save, name, answer.value, answer.note) for name, answer in edits.items()]
    connection.executemany("INSERT INTO tag_edits VALUES (?, ?, ?, ?)", rows)


def edits_by(connection: sqlite3.Connection, dataset: str, author: str) -> list[TagChange]:
    wanted = folded(author)
    return [edit for edit in _history(connection, dataset) if folded(edit.author) == wanted]


def _history(connection: sqlite3.Connection, dataset: str) -> list[TagChange]:
    columns = "id, time, author, property, value, note, undoes"
    query = "SELECT * FROM tag_saves JOIN tag_edits ON save = id WHERE dataset = ? ORDER BY id, property"
    return database.select(connection, columns, query, dataset, into=TagChange)


def _not_undone(edits: list[TagChange]) -> list[TagChange]:
    undone = {edit.undoes for edit in edits}
    return [edit for edit in edits if not edit.undoes and edit.save not in undone]


def answers_after(edits: list[TagChange]) -> Tags:
    """Return the answers that result from one author's edits."""
    latest = {edit.property: Answer(edit.value, edit.note) for edit in _not_undone(edits)}
    # Answers that were stored under two spellings of a name can rule each other out.
    latest |= changes(latest, {})
    return {name: latest[name] for name in PROPERTIES if latest.get(name)}
