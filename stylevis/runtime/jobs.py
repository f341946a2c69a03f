"""A `Computation` in a process of its own.

A job is known by its parameters, and all that is known of it lies in files. So it outlives a page reload, and
two people who ask for the same work start it once.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil
from filelock import FileLock, Timeout

from stylevis import files, paths
from stylevis.progress import Curves, Progress
from stylevis.runtime.computation import Computation
from stylevis.runtime.results import adapter

VARIABLE = "STYLEVIS_JOB"
State = Literal["idle", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Status:
    state: State
    stage: str = "Starting"
    done: float = 0
    total: float = 0
    curves: Curves = field(default_factory=dict)
    error: str = ""


@dataclass(frozen=True)
class Job:
    folder: Path
    title: str
    kind: str  # the computation's class, as `module:name`
    parameters: str | None = None  # None for a job that was found on disk, whose folder has them

    @classmethod
    def of(cls, computation: Computation[Any]) -> "Job":
        kind = _kind(type(computation))
        parameters = adapter(type(computation)).dump_json(computation).decode()
        name = files.digest(json.dumps([kind, parameters, computation.identity]))
        return cls(_root() / name, computation.title, kind, parameters)

    def start(self) -> None:
        folder = self.folder
        with FileLock(folder / "lock"):
            if self._process():
                return
            for name in ("progress.json", "outcome.json"):
                (folder / name).unlink(missing_ok=True)
            if self.parameters is not None:
                files.write_text(folder / "parameters.json", self.parameters)
            with (folder / "log.txt").open("wb") as log:
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "stylevis.runtime.job_process", self.kind],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=os.environ | {VARIABLE: str(folder), "PYTHONUTF8": "1"},
                )
            process = psutil.Process(child.pid)
            with suppress(psutil.Error):  # pages come first
                process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))
            record = {"pid": child.pid, "born": process.create_time(), "title": self.title, "kind": self.kind}
            _write(folder / "process.json", record)
            threading.Thread(target=child.wait, daemon=True).start()

    def status(self) -> Status:
        running = self._process()
        if outcome := _read(self.folder / "outcome.json"):
            return Status(**outcome)
        if running or self._process():
            return Status("running", **_read(self.folder / "progress.json"))
        if not _read(self.folder / "process.json"):
            return Status("idle")
        return Status("failed", error=f"The work stopped unexpectedly. Its log is {self.folder / 'log.txt'}.")

    def parameter(self, name: str) -> Any:
        """Return a parameter of a job that has been started."""
        return _read(self.folder / "parameters.json").get(name)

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

    def _process(self) -> psutil.Process | None:
        known = _read(self.folder / "process.json")
        with suppress(psutil.Error, KeyError):
            process = psutil.Process(known["pid"])
            if abs(process.create_time() - known["born"]) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


def started(*kinds: type) -> list[Job]:
    """Return the jobs of those computations that have been started, the oldest first."""
    records = {file.parent: _read(file) for file in _root().glob("*/process.json")}
    names = list(map(_kind, kinds))
    wanted = [folder for folder, record in records.items() if record.get("kind") in names]
    wanted.sort(key=lambda folder: records[folder]["born"])
    return [Job(folder, records[folder]["title"], records[folder]["kind"]) for folder in wanted]


def _root() -> Path:
    """Several data folders may share one cache."""
    return paths.cache() / "jobs" / files.digest(str(paths.home()), 8)


def _kind(computation: type) -> str:
    return f"{computation.__module__}:{computation.__name__}"


@contextmanager
def turn(progress: Progress) -> Iterator[None]:
    """Among jobs, wait until no other is using every core."""
    if not os.environ.get(VARIABLE):
        yield
        return
    lock = FileLock(paths.cache() / "jobs" / "turn.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress("Waiting for other work to finish")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _write(path: Path, content: dict[str, Any]) -> None:
    files.write_text(path, json.dumps(content))


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
