"""What every command shares: options, output, and progress on standard error."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import rich.progress
import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from stylevis.errors import printable, printable_json
from stylevis.progress import Curves, Progress
from stylevis.runtime.jobs import Reporter

if TYPE_CHECKING:
    import pandas as pd

Name = Annotated[str, typer.Argument(help="A dataset, as `stylevis list` shows it.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what has that name now.")]
Labels = Annotated[
    tuple[str, str] | None, typer.Option(help="The two labels to compare, where there are more.")
]
Sample = Annotated[int | None, typer.Option(min=1, help="Use a seeded sample of this many rows.")]
TaggerName = Annotated[
    str | None, typer.Option("--tagger", help="spacy, stanza or parsivar.", show_default=False)
]


def say(text: object = "") -> None:
    print(printable(text))


def warn(text: object) -> None:
    print(printable(text), file=sys.stderr)


def print_json(document: Any) -> None:
    print(printable_json(_nulls(document)))


def _nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _nulls(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(frame: "pd.DataFrame", title: str = "") -> None:
    frame = frame.reset_index() if frame.index.name else frame
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column in frame:
        numeric = frame[column].dtype.kind in "if"
        table.add_column(Text(printable(column)), justify="right" if numeric else "left", overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*(Text(_cell(value)) for value in row))
    if title:
        say(title)
    Console(width=None if sys.stdout.isatty() else 160).print(table)


def _cell(value: object) -> str:
    if value is None or value != value:
        return "–"
    return (
        f"{value:.3f}"
        if isinstance(value, float)
        else f"{value:,}"
        if isinstance(value, int)
        else printable(value)
    )


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal, a line for each stage elsewhere, and a file for the dashboard if this is a job."""
    reporter, terminal, current = Reporter(), sys.stderr.isatty(), ""
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(),
        rich.progress.TextColumn("{task.fields[loss]}"),
    )
    bar = rich.progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )

    def report(stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        nonlocal current
        reporter(stage, done, total, curves)
        if stage != current and terminal:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(printable(stage), total=None, loss="")
            bar.start()
        elif stage != current:
            warn(f"{stage}…")
        current = stage
        if terminal:
            losses = [loss for _, loss in (curves or {}).get("train", [])[-20:]]
            loss = f"loss {sum(losses) / len(losses):.2f}" if losses else ""
            bar.update(bar.task_ids[0], completed=done, total=total or None, loss=loss)

    try:
        yield report
    finally:
        if terminal:
            bar.stop()
