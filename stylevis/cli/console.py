"""What every command shares: options, and how a result is printed."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from stylevis.errors import StyleVisError, printable, printable_json

if TYPE_CHECKING:
    import pandas as pd

    from stylevis.api.result import Result

Name = Annotated[str, typer.Argument(help="A dataset, as `stylevis list` shows it.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what has that name now.")]
Labels = Annotated[
    tuple[str, str] | None, typer.Option(help="The two labels to compare, where there are more.")
]
Sample = Annotated[int | None, typer.Option(min=1, help="Use a seeded sample of this many rows.")]
Split = Annotated[str | None, typer.Option(help="train, dev or test. By default, all rows.")]
TaggerName = Annotated[
    str | None, typer.Option("--tagger", help="spacy, stanza or parsivar.", show_default=False)
]
Device = Annotated[
    str | None,
    typer.Option(help="auto, cpu, cuda or mps. By default STYLEVIS_DEVICE, or a GPU if one works."),
]
Mode = Annotated[str | None, typer.Option(help="For PGST: careful, the default, or paper.")]
Strength = Annotated[float | None, typer.Option(help="For careful mode: from 0 to 1. By default 0.6.")]
NoGuard = Annotated[
    bool,
    typer.Option(
        "--no-guard", help="For GPT-2: take its outputs as they come, with no check for lost content."
    ),
]
ModelOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="Any other option that the model has."),
]


def assignments(given: list[str] | None, example: str = "NAME=VALUE") -> dict[str, str]:
    if odd := [each for each in given or () if "=" not in each]:
        raise StyleVisError(f"{odd[0]!r} has no equals sign. Write it like {example}.")
    return {name.strip(): value for name, _, value in (each.partition("=") for each in given or ())}


def show(result: "Result", as_json: bool) -> None:
    if as_json:
        print(printable_json(result.to_dict()))
        return
    for part in result.parts():
        if isinstance(part, str):
            print(printable(part))
        else:
            _print_table(part)


def _print_table(frame: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    frame = frame.reset_index() if frame.index.name else frame
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column in frame:
        numeric = frame[column].dtype.kind in "if"
        table.add_column(Text(printable(column)), justify="right" if numeric else "left", overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _cell(value: object) -> str:
    if value is None or value != value:
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else printable(value)
