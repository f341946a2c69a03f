"""Taking answers from elsewhere in among those here, so that no later answer gives way to an earlier one."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field

from stylevis import database
from stylevis.errors import counted, listed
from stylevis.taxonomy import PROPERTIES, UNKNOWN, Answer, tags
from stylevis.taxonomy.starting import Tags


@dataclass(frozen=True)
class Offer:
    """One author's answers for one dataset, with the times of those that have one."""

    dataset: str
    author: str
    answers: Tags
    times: dict[str, str]


@dataclass(frozen=True)
class Difference:
    dataset: str
    author: str
    property: str
    here: str
    in_file: str

    def __str__(self) -> str:
        place = f"{self.dataset} > {self.author} > {self.property}"
        return f"{place}: {self.here} here, {self.in_file} in the file"


@dataclass
class ImportReport:
    added: list[Difference] = field(default_factory=list)
    replaced: list[Difference] = field(default_factory=list)
    kept: list[Difference] = field(default_factory=list)  # the answer here is the later one
    conflicts: list[Difference] = field(default_factory=list)  # nothing says which is later
    ruled_out: list[Difference] = field(default_factory=list)  # by another answer here
    same: int = 0
    unknown_datasets: list[str] = field(default_factory=list)
    other_datasets: list[str] = field(default_factory=list)  # those that were not asked for

    def summary(self) -> str:
        return (
            f"Imported {counted(len(self.added), 'new answer')}; {len(self.replaced):,} replaced, "
            f"{len(self.kept):,} kept as newer here, {len(self.conflicts) + len(self.ruled_out):,} in conflict, "
            f"{self.same:,} already the same."
        )

    def details(self) -> list[str]:
        """Return a line for each answer that was replaced or not taken, and for the datasets that were skipped."""
        lines = [f"Replaced: {each}." for each in self.replaced]
        lines += [f"Kept, as it is newer here: {each}." for each in self.kept]
        lines += [f"In conflict and kept, as nothing says which is newer: {each}." for each in self.conflicts]
        lines += [
            f"In conflict and kept, as another answer here rules the question out: {each}."
            for each in self.ruled_out
        ]
        if self.unknown_datasets:
            lines.append(
                f"Skipped, as there is no such dataset here: {listed(self.unknown_datasets)}. "
                "Add or fetch it, or correct the name in the file, and import again."
            )
        if self.other_datasets:
            lines.append(
                f"The file also has tags for {listed(self.other_datasets)}. Import each by its name."
            )
        return lines


def merge(offers: Sequence[Offer], overwrite: bool) -> ImportReport:
    """Merge all of the offers, or none."""
    outcome = ImportReport()
    with database.transaction(write=True) as connection:
        for offer in offers:
            _merge_one(connection, offer, overwrite, outcome)
    return outcome


def _merge_one(connection: sqlite3.Connection, offer: Offer, overwrite: bool, outcome: ImportReport) -> None:
    edits = tags.own_edits(connection, offer.dataset, offer.author)
    held = tags.answers_after(edits)
    now = database.now()
    saved_at = {edit.property: edit.time for edit in edits}  # clearing an answer counts as giving one
    seen = {(edit.property, edit.time) for edit in edits}
    taken: dict[str, tuple[str, Answer]] = {}
    for name, question in PROPERTIES.items():  # a question comes after those that can rule it out
        if name not in offer.answers:
            continue
        here = held.get(name, Answer())
        offered = offer.answers[name]
        time = offer.times.get(name)
        if offered == here:
            outcome.same += 1
            if time and name not in saved_at:  # a withdrawal is recorded, or an older file would undo it
                taken[name] = (time, offered)
            continue
        difference = Difference(offer.dataset, offer.author, name, _worded(here), _worded(offered))
        if offered.value and not question.applies({key: answer.value for key, answer in held.items()}):
            outcome.ruled_out.append(difference)
            continue
        changes = tags.changes(held, {name: offered})
        latest = max((saved_at[key] for key in changes if key in saved_at), default=None)
        if latest is None:
            outcome.added.append(difference)
        elif time and time > latest and (name, time) not in seen:  # `seen` guards against a fast clock
            outcome.replaced.append(difference)
        elif overwrite:
            outcome.replaced.append(difference)
            time = now  # overruling is itself the newest answer
        elif time and time != latest:
            outcome.kept.append(difference)
            continue
        else:
            outcome.conflicts.append(difference)
            continue
        held |= changes
        taken |= {key: (time or now, answer) for key, answer in changes.items()}
    # An answer keeps the time when it was given, or it would outrank a later one in the next file.
    for time in sorted({time for time, _ in taken.values()}):
        answers = {name: answer for name, (given, answer) in taken.items() if given == time}
        tags.append(connection, offer.dataset, offer.author, answers, time)


def _worded(answer: Answer) -> str:
    value = answer.value or UNKNOWN
    return f"“{value}” (note: {answer.note})" if answer.note else f"“{value}”"
