"""Systems' outputs and their scores, which are the user's and lie in `STYLEVIS_HOME`.

A Parquet file holds one system on one set of rows, in the folder that its dataset owns. It has the inputs, the
outputs and each metric's statistics as columns, and an `Entry` as JSON in its metadata.
"""

import json
import logging
import uuid
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import BaseFileLock, FileLock

from stylevis import files, paths
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import judging
from stylevis.evaluation.judging import JudgeAccuracy
from stylevis.evaluation.metric import Need
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.evaluation.scoring import Scored
from stylevis.evaluation.systems import System, check_name
from stylevis.runtime.results import adapter

FORMAT = 2
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    first_name: str  # so that the same file is known again after it is renamed
    outputs: str  # their digest
    is_baseline: bool
    added: str
    scored: str
    rows: str  # in words
    rows_digest: str
    answers_digest: str  # its statistics hold only for these references
    parameters: dict[str, Any]  # of `Rows`
    labels: list[str] = field(default_factory=list)  # the two that were picked, where the dataset has more
    settings: dict[str, str] = field(default_factory=dict)  # by metric
    taken: dict[str, str] = field(default_factory=dict)  # when, by metric
    judges: dict[str, JudgeAccuracy] = field(default_factory=dict)  # by their setting
    missing: dict[str, str] = field(default_factory=dict)
    cleaned: dict[str, int] = field(default_factory=dict)
    signature: str = ""
    note: str = ""


@dataclass(frozen=True)
class Group:
    """The entries for one set of inputs. Only these can stand side by side."""

    rows: Rows | None  # with the settings that were used last; None if the dataset no longer has those inputs
    entries: list[Entry]


def _lock() -> BaseFileLock:
    return FileLock(paths.home() / "systems" / ".lock")


def _file(info: Info, entry: Entry) -> Path:
    return library.systems_folder(info.name) / f"{entry.id}.parquet"


def entries(info: Info, warn: Callable[[str], object] = log.warning) -> list[Entry]:
    """Return a dataset's entries, the oldest first. One that cannot be opened hides no other."""
    found: list[Entry] = []
    if not library.exists(info.name):
        return found
    for file in library.systems_folder(info.name).glob("*.parquet"):
        try:
            document = json.loads(pq.read_schema(file).metadata[b"stylevis"])
            if document["format"] > FORMAT:
                warn(f"The system in {file} was saved by a newer StyleVis. Upgrade to open it.")
            else:
                found.append(adapter(Entry).validate_python(document))
        except (OSError, ValueError, KeyError, TypeError):
            warn(str(_damaged(file)))
    same_labels = [entry for entry in found if not entry.labels or set(entry.labels) == set(info.styles)]
    return sorted(same_labels, key=lambda entry: entry.added)


def on(rows: Rows) -> list[Entry]:
    """Return the entries of the systems that are kept on exactly these inputs, without the baselines."""
    every = entries(rows.dataset.info, lambda _: None)
    return [entry for entry in every if entry.rows_digest == rows.digest and not entry.is_baseline]


def groups(dataset: Dataset, warn: Callable[[str], object] = log.warning) -> dict[str, Group]:
    """Group the entries by their inputs, under a description of those. The rows that were scored last come first."""
    every, found = entries(dataset.info, warn), dict[str, Group]()
    latest = sorted(
        (each for each in every if not each.is_baseline), key=lambda each: each.scored, reverse=True
    )
    for digest in dict.fromkeys(entry.rows_digest for entry in latest):
        beside = [entry for entry in every if entry.rows_digest == digest]
        last = max(beside, key=lambda entry: entry.scored)
        rows = _rows_of(dataset, last)
        described = str(rows) if rows else f"{last.rows}, which have changed since"
        found[free_name(described, found)] = Group(rows, beside)
    return found


def _rows_of(dataset: Dataset, entry: Entry) -> Rows | None:
    """If the dataset's direction has been swapped since, the same inputs are now its reversed rows."""
    for reverse in (False, True) if dataset.paired else (False,):
        with suppress(StyleVisError, IndexError):
            rows = replace(Rows(dataset, **entry.parameters), reverse=reverse)
            if rows.digest == entry.rows_digest:
                return rows
    return None


def _damaged(file: Path) -> StyleVisError:
    return StyleVisError(
        f"{file} is damaged. Restore it from a backup, or delete it and evaluate that system again."
    )


def read(info: Info, entry: Entry) -> pa.Table:
    try:
        return pq.read_table(_file(info, entry), page_checksum_verification=True)
    except (OSError, ValueError) as error:
        raise _damaged(_file(info, entry)) from error


def write(info: Info, entry: Entry, table: pa.Table) -> None:
    table = table.replace_schema_metadata({"stylevis": json.dumps({"format": FORMAT, **asdict(entry)})})
    with files.new_file(_file(info, entry)) as scratch:
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


def load(rows: Rows, entry: Entry) -> Scored:
    """Return a kept system, with those of its scores that still hold for the rows."""
    table, probabilities = read(rows.dataset.info, entry), None
    if "own_before" in table.column_names:
        probabilities = (table["own_before"].to_pylist(), table["own_after"].to_pylist())
    system = System(entry.name, table["output"].to_pylist(), probabilities, entry.signature, entry.cleaned)
    settings = entry.settings if entry.answers_digest == rows.answers_digest else {}
    return Scored(
        system, {name: np.stack(table[f"statistics:{name}"].to_numpy()) for name in settings}, settings
    )


def keep(
    rows: Rows,
    scored: Scored,
    is_baseline: bool = False,
    judge: JudgeAccuracy | None = None,
    missing: dict[str, str] | None = None,
) -> None:
    """The same outputs keep their name and their other scores. Other outputs of that name gain a number."""
    info, system, now = rows.dataset.info, scored.system, datetime.now(UTC).isoformat()
    settings = {name: setting for name, setting in scored.settings.items() if name in METRICS}
    scored = Scored(system, {name: scored.statistics[name] for name in settings}, settings)
    entry = Entry(
        id=uuid.uuid4().hex[:16],
        name=system.name,
        first_name=system.name,
        outputs=system.digest,
        is_baseline=is_baseline,
        added=now,
        scored=now,
        rows=str(rows),
        rows_digest=rows.digest,
        answers_digest=rows.answers_digest,
        parameters={each.name: getattr(rows, each.name) for each in fields(rows) if each.name != "dataset"},
        labels=list(info.styles) if info.left_out else [],
        taken=dict.fromkeys(scored.settings, now),
        judges={judging.signature(rows): judge} if judge else {},
        missing=missing or {},
        cleaned=system.cleaned,
        signature=system.signature,
    )
    with _lock():
        every = entries(info, lambda _: None)
        beside = [
            each for each in every if (each.rows_digest, each.is_baseline) == (rows.digest, is_baseline)
        ]
        named = [each for each in beside if system.name in (each.name, each.first_name)]
        if old := next((each for each in named if each.outputs == system.digest), None):
            scored = load(rows, old).with_scores_of(scored)
            lasting = {key: getattr(old, key) for key in ("id", "name", "first_name", "added", "note")}
            entry = replace(entry, **lasting, taken=old.taken | entry.taken, judges=old.judges | entry.judges)
        elif is_baseline and named:
            entry = replace(entry, id=named[0].id, added=named[0].added)
        else:
            entry = replace(entry, name=free_name(system.name, [each.name for each in beside]))
        columns: dict[str, Any] = {"input": rows.inputs, "output": system.outputs}
        if system.classifier_probabilities:
            columns["own_before"], columns["own_after"] = system.classifier_probabilities
        columns |= {f"statistics:{name}": list(statistics) for name, statistics in scored.statistics.items()}
        write(info, replace(entry, settings=scored.settings), pa.table(columns))


def add(info: Info, entry: Entry, table: pa.Table) -> None:
    """Take in an entry from elsewhere, under a free name, unless the dataset has that system already."""
    every = entries(info, lambda _: None)
    beside = [
        each
        for each in every
        if (each.rows_digest, each.is_baseline) == (entry.rows_digest, entry.is_baseline)
    ]
    namesakes = [each for each in beside if each.name == entry.name]
    if not any(
        entry.is_baseline or (each.outputs, each.note) == (entry.outputs, entry.note) for each in namesakes
    ):
        write(info, replace(entry, name=free_name(entry.name, [each.name for each in beside])), table)


def free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def find(info: Info, name: str) -> list[Entry]:
    """Return the entries of a system, on every set of rows."""
    every = [entry for entry in entries(info) if not entry.is_baseline]
    if found := [entry for entry in every if entry.name == name]:
        return found
    known = listed(dict.fromkeys(entry.name for entry in every)) or "none"
    raise StyleVisError(f"{info.name} has no kept system {name!r}. It has: {known}.")


def rename(info: Info, entry: Entry, name: str) -> None:
    check_name(name)
    with _lock():
        beside = [
            each for each in entries(info) if each.rows_digest == entry.rows_digest and not each.is_baseline
        ]
        if any(each.name == name and each.id != entry.id for each in beside):
            raise StyleVisError(f"There is already a system {name!r} on {entry.rows}. Choose another name.")
        for current in (each for each in beside if each.id == entry.id):
            write(info, replace(current, name=name), read(info, current))


def remove(info: Info, entry: Entry) -> None:
    """Remove a system. The baselines, which hold the inputs, go with the last one on those rows."""
    with _lock():
        _file(info, entry).unlink(missing_ok=True)
        beside = [each for each in entries(info, lambda _: None) if each.rows_digest == entry.rows_digest]
        if all(each.is_baseline for each in beside):
            for baseline in beside:
                _file(info, baseline).unlink(missing_ok=True)


def _latest_settings(beside: Sequence[Entry]) -> tuple[dict[str, str], JudgeAccuracy | None]:
    """Return each metric's settings as last taken. Of those that need a judge, only the last judge's count."""
    taken = sorted(
        (entry.taken[name], name, setting) for entry in beside for name, setting in entry.settings.items()
    )
    judges = {setting: judge for entry in beside for setting, judge in entry.judges.items()}
    settings = {name: setting for _, name, setting in taken if name in METRICS}
    used = [part for _, _, setting in taken for part in setting.split("|") if part in judges]
    if not used:
        return settings, None
    by_others = [
        name
        for name, setting in settings.items()
        if Need.JUDGE in METRICS[name].needs and used[-1] not in setting.split("|")
    ]
    return {name: setting for name, setting in settings.items() if name not in by_others}, judges[used[-1]]


def missing(beside: Sequence[Entry]) -> dict[str, str]:
    """Say why the last evaluation lacks some metrics."""
    last = max(beside, key=lambda entry: entry.scored)
    return {name: reason for name, reason in last.missing.items() if name in METRICS}


def scoreboard(group: Group) -> Scoreboard | None:
    """Build it from what is kept, with no model, once copying and a system have scores that still hold.

    A score counts only if it was taken with the latest settings.
    """
    if (rows := group.rows) is None:
        return None
    valid = [
        entry for entry in group.entries if entry.settings and entry.answers_digest == rows.answers_digest
    ]
    if {entry.is_baseline for entry in valid} != {True, False}:
        return None
    settings, judge = _latest_settings(valid)
    systems: list[Scored] = []
    baselines: list[Scored] = []
    for entry in group.entries:
        stored = load(rows, entry)
        current = {
            name: setting for name, setting in stored.settings.items() if setting == settings.get(name)
        }
        scored = Scored(stored.system, {name: stored.statistics[name] for name in current}, current)
        (baselines if entry.is_baseline else systems).append(scored)
    metrics = [metric for name, metric in METRICS.items() if name in settings]
    absent = {name: reason for name, reason in missing(valid).items() if name not in settings}
    return Scoreboard.of(rows, systems, baselines, metrics, judge, absent)
