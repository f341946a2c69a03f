"""Long work as a `stylevis` command in a subprocess.

A job is known by its arguments, and all that is known of it lies in files. So it outlives a page reload,
and two people who ask for the same work start it once.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil
from filelock import FileLock, Timeout

from stylevis import files, paths
from stylevis.progress import Curves, Progress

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
    arguments: tuple[str, ...]
    identity: str = ""  # what else makes it another job, such as the data's fingerprint

    @property
    def folder(self) -> Path:
        return (
            paths.cache()
            / "jobs"
            / files.digest(json.dumps([self.arguments, self.identity, str(paths.home())]))
        )

    def start(self) -> None:
        folder = self.folder
        with FileLock(folder / "lock"):
            if self._process():
                return
            for name in ("progress.json", "outcome.json"):
                (folder / name).unlink(missing_ok=True)
            with (folder / "log.txt").open("wb") as log:
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "stylevis", *self.arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=os.environ | {VARIABLE: str(folder), "PYTHONUTF8": "1"},
                )
            process = psutil.Process(child.pid)
            with suppress(psutil.Error):  # pages come first
                process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))
            _write(folder / "process.json", {"pid": child.pid, "born": process.create_time(), **vars(self)})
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


def started(command: str) -> list[Job]:
    """The jobs of one command that have been started for this data folder, the oldest first."""
    records = [(_read(file), file.parent) for file in (paths.cache() / "jobs").glob("*/process.json")]
    records.sort(key=lambda record: record[0].get("born", 0))
    found = (
        (Job(tuple(known.get("arguments", ())), known.get("identity", "")), folder)
        for known, folder in records
    )
    return [job for job, folder in found if job.arguments[:1] == (command,) and job.folder == folder]


class Reporter:
    """The other end: how a command that runs as a job tells the dashboard of its progress and outcome."""

    def __init__(self) -> None:
        self.folder = Path(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else None
        self.last = ("", 0.0)

    def __call__(self, stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        if self.folder and (stage != self.last[0] or time.monotonic() - self.last[1] > 0.3):
            self.last = (stage, time.monotonic())
            with suppress(OSError):
                _write(
                    self.folder / "progress.json",
                    {"stage": stage, "done": done, "total": total, "curves": curves or {}},
                )

    def finish(self, state: State, error: str = "") -> None:
        if self.folder:
            with suppress(OSError):
                _write(self.folder / "outcome.json", {"state": state, "error": error})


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
