"""Dealing a study's items one at a time, so that raters who come and go cover them evenly."""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from stylevis import database, ratings
from stylevis.errors import StyleVisError
from stylevis.ratings import Item, Question, Study, Value, rewrites
from stylevis.ratings.designs.base import CHANCE
from stylevis.ratings.designs.write import REWRITE
from stylevis.taxonomy import tags

LONGEST_REWRITE = 500
FIRST_CHECK, CHECK_EVERY = 2, 10  # by the number of items that the rater has answered
_RESERVED = timedelta(minutes=2)  # how long an unanswered item counts as being rated


@dataclass(frozen=True)
class Task:
    """All that a rater's page is given of an item. It names no system."""

    code: str
    source: str
    target_style: str
    texts: tuple[str, ...]  # in the order shown
    questions: tuple[Question, ...]
    answers: dict[str, Value]  # the rater's earlier ones, if any


class Progress(NamedTuple):
    """A rater's place in the present stage."""

    done: int
    left: int  # without the planted checks that may yet be dealt
    last: Task | None
    next: Task | None


class _Deal(NamedTuple):
    rater: str
    item: int
    is_swapped: bool
    time: str


class _RatersView:
    """One rater's view of a study at one moment."""

    def __init__(self, connection: sqlite3.Connection, study: Study, rater: str) -> None:
        self.study, self.items = study, ratings.read_items(connection, study)
        [self.stage] = connection.execute(
            "SELECT stage FROM studies WHERE name = ?", (study.name,)
        ).fetchone()
        query = "SELECT * FROM deals WHERE study = ? ORDER BY rowid"
        self.deals = database.select(connection, ", ".join(_Deal._fields), query, study.name, into=_Deal)
        self.rater = tags.first_spelling(
            tags.check_author(rater), dict.fromkeys(each.rater for each in self.deals)
        )
        self.answers = ratings.read_answers(connection, study, self.rater)
        self.answered = {each.item for each in self.answers}
        self.allowed = self._allowed(rewrites.read(connection, study))
        theirs = [each for each in self.deals if each.rater == self.rater and each.item in self.allowed]
        self.done = [each for each in theirs if each.item in self.answered]
        self.pending = next((each for each in theirs if each not in self.done), None)

    def _allowed(self, written: list[rewrites.Rewrite]) -> set[int]:
        """Return the items of this stage, less those with an unapproved rewrite or with the rater's own words."""
        kinds = {"writing": ("prompt",), "rating": ("rated", "check")}.get(self.stage, ())
        shown = {None, *(each.id for each in written if each.is_approved)}
        their_texts = {
            (self.items[each.prompt].source, each.text) for each in written if each.writer == self.rater
        }
        return {
            number
            for number, item in enumerate(self.items)
            if item.kind in kinds
            and item.rewrite in shown
            and not (
                item.rewrite and their_texts & {(item.source, item.text), (item.source, item.other_text)}
            )
        }

    def count_left(self) -> int:
        """Count the items that are left of the rater's share, without planted checks."""
        count = sum(self.items[number].kind != "check" for number in self.allowed - self.answered)
        if self.stage == "rating" and self.study.texts:
            return max(0, min(count, self.study.texts - len(self.done)))
        return count

    def choose(self, connection: sqlite3.Connection) -> int:
        """Return the item to deal: one whose systems have been rated least on its source, source by source."""
        left = list(self.allowed - self.answered)
        checks = [number for number in left if self.items[number].kind == "check"]
        left = [number for number in left if number not in checks]
        if checks and len(self.done) % CHECK_EVERY == FIRST_CHECK:
            return CHANCE.choice(checks)
        since = (datetime.now(UTC) - _RESERVED).isoformat(timespec="seconds")
        query = "SELECT * FROM answers WHERE study = ?"
        taken = set(database.select(connection, "rater, item", query, self.study.name))
        taken |= {(each.rater, each.item) for each in self.deals if each.time > since}
        excluded = ratings.excluded(connection, self.study)
        by_item = Counter(number for rater, number in taken if rater not in excluded)
        by_cell: Counter[object] = Counter()
        for number, count in by_item.items():
            by_cell[_cell(self.items[number])] += count
        by_systems = Counter(_systems(self.items[each.item]) for each in self.done)
        order = {source: at for at, source in enumerate(dict.fromkeys(item.source for item in self.items))}

        def priority(number: int) -> tuple[int, ...]:
            item = self.items[number]
            return by_cell[_cell(item)], order[item.source], by_systems[_systems(item)], by_item[number]

        CHANCE.shuffle(left)
        return min(left, key=priority)

    def task(self, deal: _Deal) -> Task:
        item = self.items[deal.item]
        texts = (
            () if item.kind == "prompt" else tuple(t for t in (item.text, item.other_text) if t is not None)
        )
        return Task(
            code=self.study.code(deal.item),
            source=str(item.source),
            target_style=self.study.styles[item.side],
            texts=texts[::-1] if deal.is_swapped else texts,
            questions=self.study.questions if texts else (REWRITE,),
            answers={
                each.question: _turned(each.value, deal) for each in self.answers if each.item == deal.item
            },
        )


def _systems(item: Item) -> frozenset[str]:
    return frozenset((item.system, item.other_system))


def _cell(item: Item) -> object:
    return item.kind, item.source, _systems(item)


def _turned(value: Value, deal: _Deal) -> Value:
    """Turn a vote on the pair as it was shown into one on the pair as it is stored, or back."""
    return 1 - float(value) if deal.is_swapped else value


def has_started(study: Study, rater: str) -> bool:
    with database.transaction() as connection:
        query = "SELECT DISTINCT rater FROM deals WHERE study = ?"
        raters = database.select(connection, "rater", query, study.name)
        return tags.folded(rater) in {tags.folded(name) for (name,) in raters}


def progress(study: Study, rater: str) -> Progress:
    """Deal the rater an item if one is due. It stays theirs until they answer it, through a reload or a restart."""
    with database.transaction() as connection:
        table = _RatersView(connection, study, rater)
        is_due = study.is_open and not table.pending and table.count_left()
    if is_due:
        with database.transaction(write=True) as connection:
            table = _RatersView(connection, study, rater)
            if not table.pending and table.count_left():
                number = table.choose(connection)
                is_swapped = table.items[number].other_text is not None and CHANCE.random() < 0.5
                table.pending = _Deal(table.rater, number, is_swapped, database.now())
                connection.execute("INSERT INTO deals VALUES (?, ?, ?, ?, ?)", (study.name, *table.pending))
    last = table.task(table.done[-1]) if table.done else None
    return Progress(
        len(table.done), table.count_left(), last, table.task(table.pending) if table.pending else None
    )


def answer(study: Study, rater: str, code: str, given: Mapping[str, Value | None]) -> None:
    """Store the answers to a task that was dealt to the rater."""
    with database.transaction(write=True) as connection:
        ratings.check_open(connection, study, "this answer was not saved")
        table = _RatersView(connection, study, rater)
        deal = next(
            (each for each in (table.pending, *table.done) if each and study.code(each.item) == code), None
        )
        if deal is None:
            raise StyleVisError("The host has moved on or withdrawn that text, so this answer was not saved.")
        task = table.task(deal)
        values = {question.key: _checked(question, given.get(question.key)) for question in task.questions}
        if values != task.answers:
            rows = [(table.rater, deal.item, key, _turned(value, deal)) for key, value in values.items()]
            ratings.append(connection, study, rows)


def _checked(question: Question, value: Value | None) -> Value:
    if question.choices:
        if value is None or value not in dict(question.choices):
            raise StyleVisError("Answer every question. If you are unsure, give your best guess.")
        return value
    text = " ".join(str(value or "").split())
    if not 0 < len(text) <= LONGEST_REWRITE:
        raise StyleVisError(f"Write 1 to {LONGEST_REWRITE} characters. This has {len(text):,}.")
    return text
