"""Long work calls `report`, much as it would log. Whoever is watching this thread hears it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from stylevis.errors import printable

Curves = dict[str, list[tuple[int, float]]]


@dataclass(frozen=True)
class Step:
    stage: str
    done: float = 0
    total: float = 0  # 0 if it is not known
    curves: Curves = field(default_factory=dict)  # training's losses so far


Watcher = Callable[[Step], object]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
    if watcher := _watcher.get():
        watcher(Step(stage, done, total, curves or {}))


def tell(text: object) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def within(subject: str) -> Iterator[None]:
    """Name each stage of the block as a part of something larger."""
    outer = _watcher.get()

    def forward(step: Step) -> None:
        if outer and subject:
            outer(replace(step, stage=f"{subject}: {step.stage[0].lower()}{step.stage[1:]}"))
        elif outer:
            outer(step)

    with watched_by(forward):
        yield


@contextmanager
def shown() -> Iterator[None]:
    """Unless somebody is watching already, show progress on standard error: as a bar, or in a log as lines."""
    if _watcher.get() or not sys.stderr.isatty():
        with watched_by(_watcher.get() or _Lines()):
            yield
        return
    bar = _Bar()
    try:
        with watched_by(bar):
            yield
    finally:
        bar.display.stop()


class _Lines:
    """A long stage also says how far it is, now and then."""

    SECONDS = 15

    def __init__(self) -> None:
        self.stage = ""
        self.told_at = 0.0

    def __call__(self, step: Step) -> None:
        if step.stage != self.stage:
            tell(f"{step.stage}…")
        elif step.total and time.monotonic() - self.told_at > self.SECONDS:
            tell(f"{step.stage}: {step.done / step.total:.0%}")
        else:
            return
        self.stage = step.stage
        self.told_at = time.monotonic()


class _Bar:
    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.fields[loss]}"),
        )
        self.display = progress.Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        self.stage = ""

    def __call__(self, step: Step) -> None:
        if step.stage != self.stage:
            for task in self.display.task_ids:
                self.display.remove_task(task)
            self.display.add_task(printable(step.stage), total=None, loss="")
            self.display.start()
            self.stage = step.stage
        losses = [loss for _, loss in step.curves.get("train", [])[-20:]]
        loss = f"loss {sum(losses) / len(losses):.2f}" if losses else ""
        self.display.update(
            self.display.task_ids[0], completed=step.done, total=step.total or None, loss=loss
        )
