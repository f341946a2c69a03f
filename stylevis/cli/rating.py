"""`stylevis study`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import stylevis
from stylevis.cli.console import Json, Labels, Mode, ModelOptions, Strength, assignments, show
from stylevis.errors import StyleVisError

app = typer.Typer()


@app.command(epilog="Example: stylevis study verses --model archaic-to-modern --dataset bible")
def study(
    name: Annotated[
        str, typer.Argument(metavar="STUDY", help="The study to make, or whose results to print.")
    ],
    model_names: Annotated[
        list[str] | None, typer.Option("--model", help="Make it from this model's outputs.")
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(help="Where the originals come from. By default, the model's own.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Make it from a table of originals and outputs.")] = None,
    styles: Annotated[
        tuple[str, str] | None, typer.Option(help="For --file: the originals' style and the outputs'.")
    ] = None,
    offensive: Annotated[
        bool, typer.Option("--offensive", help="For --file: hide the study unless the host allows such text.")
    ] = False,
    texts: Annotated[int, typer.Option(min=2, help="How many texts each person rates.")] = 20,
    decks: Annotated[int, typer.Option(min=1, help="How many different sets of texts the groups get.")] = 3,
    mode: Mode = None,
    strength: Strength = None,
    option: ModelOptions = None,
    labels: Labels = None,
    correlate: Annotated[
        bool, typer.Option("--correlate", help="Also hold each metric against the ratings.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make a study for the Rating page, or print its results."""
    if len(model_names or ()) > 1:
        raise StyleVisError("A study rates one model's outputs. Give one --model, and make a study for each.")
    options: dict[str, Any] = {"mode": mode, "strength": strength, **assignments(option)}
    found = stylevis.study(
        name,
        model=model_names[0] if model_names else None,
        dataset=dataset,
        file=file,
        styles=styles,
        offensive=offensive,
        texts=texts,
        decks=decks,
        labels=labels,
        correlate=correlate,
        **options,
    )
    show(found, as_json)
