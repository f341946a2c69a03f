"""How long work tells whoever is watching how far it has come."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from stylevis.errors import printable

Curves = dict[str, list[tuple[int, float]]]


class Progress(Protocol):
    def __call__(self, stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        """Report `done` out of `total`, which is 0 if it is not known. Training adds its losses so far."""


def silent(stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
    """Report no progress, for when nobody watches."""


def within(subject: str, progress: Progress) -> Progress:
    """Return the same report, with each stage named as a part of something larger."""

    def report(stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        progress(f"{subject}: {stage[0].lower()}{stage[1:]}", done, total, curves)

    return report


def tell(text: object) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Report progress on standard error: a bar on a terminal, and elsewhere a line for each stage."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    bar = _Bar()
    try:
        yield bar
    finally:
        bar.display.stop()


class _Lines:
    """A long stage also says how far it is, now and then."""

    SECONDS = 15

    def __init__(self) -> None:
        self.stage = ""
        self.told_at = 0.0

    def __call__(self, stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        if stage != self.stage:
            tell(f"{stage}…")
        elif total and time.monotonic() - self.told_at > self.SECONDS:
            tell(f"{stage}: {done / total:.0%}")
        else:
            return
        self.stage = stage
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

    def __call__(self, stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        if stage != self.stage:
            for task in self.display.task_ids:
                self.display.remove_task(task)
            self.display.add_task(printable(stage), total=None, loss="")
            self.display.start()
            self.stage = stage
        losses = [loss for _, loss in (curves or {}).get("train", [])[-20:]]
        loss = f"loss {sum(losses) / len(losses):.2f}" if losses else ""
        self.display.update(self.display.task_ids[0], completed=done, total=total or None, loss=loss)
