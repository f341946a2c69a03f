"""Systems' outputs and their scores, which are the user's and lie in `STYLEVIS_HOME`.

A Parquet file holds one system on one set of rows, in a folder named after the dataset's fingerprint. It has the
inputs, the outputs and each metric's statistics as columns, and an `Entry` as JSON in its metadata.
"""

import json
import logging
import uuid
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from stylevis import files, paths
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import judging
from stylevis.evaluation.judging import Trust
from stylevis.evaluation.metric import Need
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Scoreboard, told_apart
from stylevis.evaluation.scoring import Scored
from stylevis.evaluation.systems import System, check_name
from stylevis.runtime.results import adapter

FORMAT = 1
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
    parameters: dict[str, Any]  # of `Rows`
    settings: dict[str, str] = field(default_factory=dict)  # by metric
    taken: dict[str, str] = field(default_factory=dict)  # when, by metric
    judges: dict[str, Trust] = field(default_factory=dict)  # by their setting
    missing: dict[str, str] = field(default_factory=dict)
    mismatch: str = ""  # what follows its name in a warning
    signature: str = ""


def root() -> Path:
    return paths.home() / "systems"


def _file(info: Info, entry: Entry) -> Path:
    return root() / info.fingerprint / f"{entry.id}.parquet"


def entries(info: Info, warn: Callable[[str], object] = log.warning) -> list[Entry]:
    """The oldest first. One that cannot be opened hides no other."""
    found = []
    for file in (root() / info.fingerprint).glob("*.parquet"):
        try:
            document = json.loads(pq.read_schema(file).metadata[b"stylevis"])
            if document["format"] > FORMAT:
                warn(f"The system in {file} was saved by a newer StyleVis. Upgrade to open it.")
            else:
                found.append(adapter(Entry).validate_python(document))
        except (OSError, ValueError, KeyError, TypeError):
            warn(str(_damaged(file)))
    return sorted(found, key=lambda entry: entry.added)


def by_rows(every: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Only systems that were tried on the same rows can stand side by side. The rows scored last come first."""
    latest = sorted(
        (entry for entry in every if not entry.is_baseline), key=lambda entry: entry.scored, reverse=True
    )
    return {own.rows: [entry for entry in every if entry.rows_digest == own.rows_digest] for own in latest}


def _damaged(file: Path) -> StyleVisError:
    return StyleVisError(
        f"{file} is damaged. Restore it from a backup, or delete it and evaluate that system again."
    )


def load(info: Info, entry: Entry) -> Scored:
    try:
        table = pq.read_table(_file(info, entry), page_checksum_verification=True)
    except (OSError, ValueError) as error:
        raise _damaged(_file(info, entry)) from error
    own = None
    if "own_before" in table.column_names:
        own = (table["own_before"].to_pylist(), table["own_after"].to_pylist())
    statistics = {name: np.stack(table[f"statistics:{name}"].to_numpy()) for name in entry.settings}
    return Scored(
        System(entry.name, table["output"].to_pylist(), own, signature=entry.signature),
        statistics,
        entry.settings,
    )


def _write(info: Info, entry: Entry, inputs: list[str], scored: Scored) -> None:
    columns: dict[str, Any] = {"input": inputs, "output": scored.system.outputs}
    if scored.system.own:
        columns["own_before"], columns["own_after"] = scored.system.own
    columns |= {f"statistics:{name}": list(statistics) for name, statistics in scored.statistics.items()}
    table = pa.table(columns, metadata={"stylevis": json.dumps({"format": FORMAT, **asdict(entry)})})
    with files.new_file(_file(info, entry)) as scratch:
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


def keep(
    rows: Rows, scored: Scored, is_baseline: bool = False, judge: Trust | None = None, **details: Any
) -> Entry:
    """The same outputs keep their name and their other scores. Other outputs of that name gain a number."""
    info, system, now = rows.dataset.info, scored.system, datetime.now(UTC).isoformat()
    taken = dict.fromkeys(scored.settings, now)
    parameters = {each.name: getattr(rows, each.name) for each in fields(rows) if each.name != "dataset"}
    with FileLock(root() / ".lock"):
        every = entries(info, lambda _: None)
        beside = [
            each for each in every if (each.rows_digest, each.is_baseline) == (rows.digest, is_baseline)
        ]
        named = [each for each in beside if system.name in (each.name, each.first_name)]
        if entry := next((each for each in named if each.outputs == system.digest), None):
            old = load(info, entry)
            scored = Scored(system, old.statistics | scored.statistics, old.settings | scored.settings)
        elif is_baseline and named:
            entry = replace(named[0], outputs=system.digest)
        else:
            entry = Entry(
                id=uuid.uuid4().hex[:16],
                name=_free_name(system.name, [each.name for each in beside]),
                first_name=system.name,
                outputs=system.digest,
                is_baseline=is_baseline,
                added=now,
                scored=now,
                rows=str(rows),
                rows_digest=rows.digest,
                parameters=parameters,
            )
        if judge:
            details["judges"] = entry.judges | {judging.signature(rows): judge}
        entry = replace(
            entry,
            scored=now,
            parameters=parameters,
            settings=scored.settings,
            signature=system.signature,
            taken=entry.taken | taken,
            **details,
        )
        _write(info, entry, rows.inputs, scored)
    return entry


def _free_name(name: str, taken: list[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def find(info: Info, name: str) -> list[Entry]:
    """On every set of rows."""
    every = [entry for entry in entries(info) if not entry.is_baseline]
    if found := [entry for entry in every if entry.name == name]:
        return found
    known = listed(dict.fromkeys(entry.name for entry in every)) or "none"
    raise StyleVisError(f"{info.name} has no kept system {name!r}. It has: {known}.")


def rename(info: Info, entry: Entry, name: str) -> None:
    check_name(name)
    with FileLock(root() / ".lock"):
        beside = [
            each for each in entries(info) if each.rows_digest == entry.rows_digest and not each.is_baseline
        ]
        if any(each.name == name and each.id != entry.id for each in beside):
            raise StyleVisError(f"There is already a system {name!r} on {entry.rows}. Choose another name.")
        for current in (each for each in beside if each.id == entry.id):
            inputs = pq.read_table(_file(info, current), columns=["input"])["input"].to_pylist()
            _write(info, replace(current, name=name), inputs, load(info, current))


def remove(info: Info, entry: Entry) -> None:
    _file(info, entry).unlink(missing_ok=True)


def copy(old: Info, new: Dataset, turned: bool) -> None:
    """Give an edited dataset its systems. Where its direction was `turned`, they now go the other way."""
    if old.fingerprint == new.info.fingerprint:
        return
    for file in (root() / old.fingerprint).glob("[!.]*"):
        if file.is_file():
            files.write_bytes(root() / new.info.fingerprint / file.name, file.read_bytes())
    for entry in entries(old) if turned else ():
        parameters: dict[str, Any] = entry.parameters | {"reverse": not entry.parameters["reverse"]}
        rows = Rows(new, **parameters)
        moved = replace(entry, parameters=parameters, rows=str(rows), rows_digest=rows.digest)
        _write(new.info, moved, rows.inputs, load(old, entry))


def forget(info: Info) -> None:
    if (root() / info.fingerprint).exists():
        files.remove_folder(root() / info.fingerprint)


def rows_of(dataset: Dataset, beside: Sequence[Entry]) -> Rows:
    """With the settings that were used last."""
    return Rows(dataset, **max(beside, key=lambda entry: entry.scored).parameters)


def _latest_settings(beside: Sequence[Entry]) -> tuple[dict[str, str], Trust | None]:
    """Each metric's, as it was last taken. Of the metrics that need a judge, only those by the last one count."""
    taken = sorted((entry.taken[name], name, own) for entry in beside for name, own in entry.settings.items())
    judges = {setting: judge for entry in beside for setting, judge in entry.judges.items()}
    settings = {name: own for _, name, own in taken if name in METRICS}
    used = [setting for _, _, own in taken for setting in own.split("|") if setting in judges]
    if not used:
        return settings, None
    by_others = [
        name
        for name, own in settings.items()
        if Need.JUDGE in METRICS[name].needs and used[-1] not in own.split("|")
    ]
    return {name: own for name, own in settings.items() if name not in by_others}, judges[used[-1]]


def missing(beside: Sequence[Entry]) -> dict[str, str]:
    """Why the last evaluation lacks some metrics."""
    last = max(beside, key=lambda entry: entry.scored)
    return {name: reason for name, reason in last.missing.items() if name in METRICS}


def scoreboard(dataset: Dataset, beside: Sequence[Entry]) -> Scoreboard:
    """From what is kept, with no model. A score counts only if it was taken with the latest settings."""
    settings, judge = _latest_settings(beside)
    systems: list[Scored] = []
    baselines: list[Scored] = []
    for entry in beside:
        stored = load(dataset.info, entry)
        current = {name: own for name, own in entry.settings.items() if own == settings.get(name)}
        scored = Scored(stored.system, {name: stored.statistics[name] for name in current}, current)
        (baselines if entry.is_baseline else systems).append(scored)
    warnings = [f"{entry.name} {entry.mismatch}" for entry in beside if entry.mismatch]
    if judge and judge.is_weak:
        warnings.append(judge.warning())
    return Scoreboard(
        rows=rows_of(dataset, beside),
        systems=systems,
        baselines=told_apart(baselines, systems),
        metrics=[metric for name, metric in METRICS.items() if name in settings],
        judge=judge,
        missing={name: reason for name, reason in missing(beside).items() if name not in settings},
        warnings=warnings,
    )
