"""Exporting and importing tags as YAML or JSON. A file is sorted, with the times apart, so that it diffs well."""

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
class FileTags:
    """One author's answers for one dataset in an imported file, with any times that it gives."""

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
    entries: dict[str, dict[str, Any]] = {}
    times: dict[str, dict[str, Any]] = {}
    for dataset in sorted(datasets):
        for author, edits in sorted(tags.by_author(dataset).items()):
            answers, saved_at = tags.answers_after(edits), {edit.property: edit.time for edit in edits}
            names = [name for name in taxonomy.PROPERTIES if name in saved_at]
            entries.setdefault(dataset, {})[author] = {
                name: _entry(answers.get(name, Answer())) for name in names
            }
            times.setdefault(dataset, {})[author] = {name: saved_at[name] for name in names}
    document = {"format": FORMAT, "datasets": entries, "times": times}
    if as_json:
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=100)


def merge(content: bytes, name: str, only: str | None = None, overwrite: bool = False) -> ImportReport:
    """Import all of a file's answers, or none. Of two that differ the newer is kept, unless `overwrite`."""
    found = _read(_document(content, name), name)
    known = tags.taggable()
    in_file = list(dict.fromkeys(incoming.dataset for incoming in found))
    wanted = [dataset for dataset in in_file if dataset in known and only in (None, dataset)]
    report = ImportReport()
    with database.transaction(write=True) as connection:
        for incoming in found:
            if incoming.dataset in wanted:
                _merge_one(connection, incoming, overwrite, report)
    report.unknown_datasets = [dataset for dataset in in_file if dataset not in known]
    report.other_datasets = [dataset for dataset in in_file if dataset in known and dataset not in wanted]
    return report


def _read(document: dict[str, Any], name: str) -> list[FileTags]:
    found = []
    all_times = _mapping(document.get("times") or {}, name, "times")
    for dataset, authors in _mapping(document.get("datasets"), name, "datasets").items():
        dataset_times = _mapping(all_times.get(dataset, {}), name, f"times > {dataset}")
        for author, answers in _mapping(authors, name, dataset).items():
            place = f"{dataset} > {author}"
            entries = _mapping(answers, name, place)
            author_times = _mapping(dataset_times.get(author, {}), name, f"times > {place}")
            try:
                given = {key: taxonomy.check(key, _answer(value)) for key, value in entries.items()}
                tags.changes({}, given)  # refuses answers that rule each other out
                times = {key: _time(value) for key, value in author_times.items()}
                found.append(FileTags(dataset, tags.check_author(author), given, times))
            except StyleVisError as error:
                raise StyleVisError(f"{name}, under {place}: {error} Nothing was imported.") from error
    return found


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


def _merge_one(
    connection: sqlite3.Connection, incoming: FileTags, overwrite: bool, report: ImportReport
) -> None:
    edits = tags.edits_by(connection, incoming.dataset, incoming.author)
    current = tags.answers_after(edits)
    now = database.now()
    saved_at = {edit.property: edit.time for edit in edits}  # clearing an answer counts as giving one
    seen = {(edit.property, edit.time) for edit in edits}
    accepted: dict[str, tuple[str, Answer]] = {}
    for name, question in PROPERTIES.items():  # a question comes after those that can rule it out
        if name not in incoming.answers:
            continue
        here = current.get(name, Answer())
        in_file = incoming.answers[name]
        time = incoming.times.get(name)
        if in_file == here:
            report.same += 1
            if time and name not in saved_at:  # a withdrawal is recorded, or an older file would undo it
                accepted[name] = (time, in_file)
            continue
        difference = Difference(incoming.dataset, incoming.author, name, _quoted(here), _quoted(in_file))
        if in_file.value and not question.applies({key: answer.value for key, answer in current.items()}):
            report.ruled_out.append(difference)
            continue
        changes = tags.changes(current, {name: in_file})
        latest = max((saved_at[key] for key in changes if key in saved_at), default=None)
        if latest is None:
            report.added.append(difference)
        elif time and time > latest and (name, time) not in seen:  # `seen` guards against a fast clock
            report.replaced.append(difference)
        elif overwrite:
            report.replaced.append(difference)
            time = now  # overruling is itself the newest answer
        elif time and time != latest:
            report.kept.append(difference)
            continue
        else:
            report.conflicts.append(difference)
            continue
        current |= changes
        accepted |= {key: (time or now, answer) for key, answer in changes.items()}
    # An answer keeps the time when it was given, or it would outrank a later one in the next file.
    for time in sorted({time for time, _ in accepted.values()}):
        answers = {name: answer for name, (given, answer) in accepted.items() if given == time}
        tags.append(connection, incoming.dataset, incoming.author, answers, time)


def _quoted(answer: Answer) -> str:
    value = answer.value or UNKNOWN
    return f"“{value}” (note: {answer.note})" if answer.note else f"“{value}”"
