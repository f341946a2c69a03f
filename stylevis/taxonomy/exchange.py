"""Tags as a YAML or JSON file for git: sorted, with the times apart, so that a diff shows what changed."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import yaml

from stylevis import database, taxonomy
from stylevis.datasets.readers.decoding import plain_text
from stylevis.errors import StyleVisError, counted, listed
from stylevis.taxonomy import PROPERTIES, UNKNOWN, Answer, tags
from stylevis.taxonomy.starting import Tags

FORMAT = 1
MAX_BYTES = 10_000_000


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


def export(datasets: Iterable[str], as_json: bool = False) -> str:
    """Return people's tags, with a withdrawn one as `unknown`. The starting values come with StyleVis."""
    held: dict[str, dict[str, Any]] = {}
    times: dict[str, dict[str, Any]] = {}
    for dataset in sorted(datasets):
        for author, edits in sorted(tags.by_author(dataset).items()):
            standing, saved_at = tags.answers_after(edits), {edit.property: edit.time for edit in edits}
            names = [name for name in taxonomy.PROPERTIES if name in saved_at]
            held.setdefault(dataset, {})[author] = {
                name: _entry(standing.get(name, Answer())) for name in names
            }
            times.setdefault(dataset, {})[author] = {name: saved_at[name] for name in names}
    document = {"format": FORMAT, "datasets": held, "times": times}
    if as_json:
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=100)


def merge(content: bytes, name: str, only: str | None = None, overwrite: bool = False) -> ImportReport:
    """Take in a file's answers, or none if it has a fault. Of two that differ the newer stands, unless `overwrite`."""
    offers = _offers(_document(content, name), name)
    known = tags.taggable()
    in_file = list(dict.fromkeys(offer.dataset for offer in offers))
    wanted = [dataset for dataset in in_file if dataset in known and only in (None, dataset)]
    outcome = ImportReport()
    with database.transaction(write=True) as connection:
        for offer in offers:
            if offer.dataset in wanted:
                _merge_one(connection, offer, overwrite, outcome)
    outcome.unknown_datasets = [dataset for dataset in in_file if dataset not in known]
    outcome.other_datasets = [dataset for dataset in in_file if dataset in known and dataset not in wanted]
    return outcome


def _offers(document: dict[str, Any], name: str) -> list[Offer]:
    offers = []
    all_times = _mapping(document.get("times") or {}, name, "times")
    for dataset, authors in _mapping(document.get("datasets"), name, "datasets").items():
        dataset_times = _mapping(all_times.get(dataset, {}), name, f"times > {dataset}")
        for author, answers in _mapping(authors, name, dataset).items():
            place = f"{dataset} > {author}"
            entries = _mapping(answers, name, place)
            own_times = _mapping(dataset_times.get(author, {}), name, f"times > {place}")
            try:
                given = {key: taxonomy.check(key, _answer(value)) for key, value in entries.items()}
                tags.changes({}, given)  # refuses answers that rule each other out
                times = {key: _time(value) for key, value in own_times.items()}
                offers.append(Offer(dataset, tags.check_author(author), given, times))
            except StyleVisError as error:
                raise StyleVisError(f"{name}, under {place}: {error} Nothing was imported.") from error
    return offers


def _document(content: bytes, name: str) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise StyleVisError(
            f"{name} is larger than {MAX_BYTES:,} bytes, which no tags file is. Check the file."
        )
    text = plain_text(content, name)
    try:
        # The base loader leaves every value a string, so `yes` and `2010` stay as typed.
        document = json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, yaml.BaseLoader)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise StyleVisError(
            f"{name} is not valid YAML or JSON: {' '.join(str(error).split())}. Correct it."
        ) from error
    version = str(_mapping(document, name, "the top").get("format"))
    if version != str(FORMAT):
        advice = "Upgrade StyleVis" if version.isdecimal() else f"Start it with `format: {FORMAT}`"
        raise StyleVisError(f"{name} is not a tags file of format {FORMAT}. {advice}.")
    return dict(document)


def _mapping(value: Any, name: str, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise StyleVisError(
            f"{name}: expected names with values under {place}. Export some tags to see the layout."
        )
    return value


def _time(written: Any) -> str:
    """Return the time in the database's form, in which times compare as texts."""
    with suppress(ValueError, OverflowError):
        if (time := datetime.fromisoformat(str(written))).tzinfo:
            return time.astimezone(UTC).isoformat(timespec="seconds")
    raise StyleVisError(
        f"{written!r} is not a time with a zone. Write it like 2026-01-31T09:30:00+00:00, or leave it out."
    )


def _entry(answer: Answer) -> dict[str, str] | str:
    if answer.note:
        return {"value": answer.value or taxonomy.UNKNOWN, "note": answer.note}
    return answer.value or taxonomy.UNKNOWN


def _answer(entry: Any) -> Answer:
    if not isinstance(entry, dict):
        entry = {"value": entry}
    value, note = entry.get("value"), entry.get("note")
    if isinstance(value, list | dict) or isinstance(note, list | dict):
        raise StyleVisError("A value or note must be a single text.")
    return Answer(None if value is None else str(value), str(note or ""))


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
