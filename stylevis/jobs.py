"""A call of a function in a process of its own, for a page that cannot wait for it.

A job is known by its function and its arguments, and all that is known of it lies in files. So it outlives a page
reload, and two people who ask for the same work start it once.
"""

import json
import os
import pkgutil
import shutil
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import psutil
from filelock import FileLock

from stylevis import files, paths, progress
from stylevis.analysis.columns import select
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, explained, for_page
from stylevis.progress import Step
from stylevis.runtime import hardware

REPORT_SECONDS = 0.3
_STARTING = Step("Starting")
State = Literal["idle", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Status:
    state: State
    step: Step = _STARTING
    error: str = ""


@dataclass(frozen=True)
class Job:
    function: str  # as `module:name`
    arguments: str  # as JSON: a list of the positional ones, and a mapping of the keywords
    title: str = ""

    @classmethod
    def of(cls, call: partial[Any], title: str = "") -> "Job":
        """Make a job of a call whose arguments are saved datasets, paths, or what JSON can hold."""
        return cls(_name(call.func), json.dumps([call.args, call.keywords], default=_to_json), title)

    @property
    def folder(self) -> Path:
        return _root() / files.digest(repr(self))

    @property
    def keywords(self) -> dict[str, Any]:
        return dict(json.loads(self.arguments)[1])

    def start(self) -> None:
        folder = self.folder
        with FileLock(folder / "lock"):
            if self._process():
                return
            for name in ("progress.json", "outcome.json"):
                (folder / name).unlink(missing_ok=True)
            _write(folder / "job.json", vars(self))
            with (folder / "log.txt").open("wb") as log:
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "stylevis.jobs", self.function],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=os.environ | {hardware.JOB: str(folder), "PYTHONUTF8": "1"},
                )
            process = psutil.Process(child.pid)
            with suppress(psutil.Error):  # pages come first
                process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))
            _write(folder / "process.json", {"pid": child.pid, "born": process.create_time()})
            threading.Thread(target=child.wait, daemon=True).start()

    def status(self) -> Status:
        running = self._process()
        if outcome := _read(self.folder / "outcome.json"):
            return Status(**outcome)
        if running or self._process():
            step = _read(self.folder / "progress.json")
            return Status("running", Step(**step)) if step else Status("running")
        if not _read(self.folder / "process.json"):
            return Status("idle")
        return Status("failed", error=f"The work stopped unexpectedly. Its log is {self.folder / 'log.txt'}.")

    def cancel(self) -> None:
        with FileLock(self.folder / "lock"):
            if process := self._process():
                with suppress(psutil.Error):
                    process.suspend()  # so that it starts no new worker meanwhile
                    with suppress(OSError):
                        _write(self.folder / "outcome.json", {"state": "cancelled"})
                    for each in (*process.children(recursive=True), process):
                        with suppress(psutil.Error):
                            each.kill()
                    process.wait(5)

    def forget(self) -> None:
        with FileLock(self.folder / "lock"):
            if not self._process():
                for name in ("process.json", "outcome.json"):
                    (self.folder / name).unlink(missing_ok=True)
                _delete_uploads(self)

    def _process(self) -> psutil.Process | None:
        record = _read(self.folder / "process.json")
        with suppress(psutil.Error, KeyError):
            process = psutil.Process(record["pid"])
            if abs(process.create_time() - record["born"]) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


def started(*functions: Callable[..., Any]) -> list[Job]:
    """Return the jobs of those functions that have been started, the oldest first."""
    records = sorted(_root().glob("*/process.json"), key=lambda file: _read(file).get("born", 0))
    jobs = [_read(file.with_name("job.json")) for file in records]
    names = {_name(function) for function in functions}
    return [Job(**job) for job in jobs if job.get("function") in names]


def stage(name: str, content: bytes) -> Path:
    """Keep an upload as a file for a job to read. It is deleted when that job is done or dismissed."""
    path = _uploads() / uuid.uuid4().hex / files.bare_name(name)
    files.write_bytes(path, content)
    return path


def _uploads() -> Path:
    return _root() / "uploads"


def _delete_uploads(job: Job) -> None:
    for folder in _uploads().glob("*"):
        if folder.name in job.arguments:
            shutil.rmtree(folder, ignore_errors=True)


def _root() -> Path:
    """Several data folders may share one cache."""
    return paths.cache() / "jobs" / files.digest(str(paths.home()), 8)


def _name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__name__}"


def _to_json(argument: Dataset | Path) -> object:
    if isinstance(argument, Path):
        return str(argument)
    labels = argument.info.styles if not argument.paired and len(argument.info.styles) == 2 else None
    return {
        "dataset": argument.name,
        "where": argument.info.where,
        "labels": labels,
        "saved_at": library.saved_at(argument.name),
    }


def _from_json(argument: dict[str, Any]) -> object:
    if "saved_at" not in argument:
        return argument
    dataset = select(library.load(argument["dataset"]), argument["where"])
    return dataset.with_labels(argument["labels"]) if argument["labels"] else dataset


def _write(path: Path, content: dict[str, Any]) -> None:
    files.write_text(path, json.dumps(content))


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _main(function: str, folder: Path) -> None:
    """Make the call in the job's own process, and write its progress and its outcome where the pages look."""
    last_stage, last_time = "", 0.0

    def record(step: Step) -> None:
        nonlocal last_stage, last_time
        if step.stage != last_stage or time.monotonic() - last_time > REPORT_SECONDS:
            last_stage, last_time = step.stage, time.monotonic()
            with suppress(OSError):
                _write(folder / "progress.json", vars(step))

    outcome = {"state": "done"}
    try:
        job = Job(**_read(folder / "job.json"))
        positional, keywords = json.loads(job.arguments, object_hook=_from_json)
        with progress.watched_by(record):
            pkgutil.resolve_name(function)(*positional, **keywords)
        _delete_uploads(job)
    except (StyleVisError, OSError) as error:
        outcome = {"state": "failed", "error": for_page(explained(error))}
    except KeyboardInterrupt:
        outcome = {"state": "idle"}
    with suppress(OSError):
        _write(folder / "outcome.json", outcome)


if __name__ == "__main__":
    _main(sys.argv[1], Path(os.environ[hardware.JOB]))
