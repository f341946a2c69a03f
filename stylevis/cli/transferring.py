"""`stylevis transfer` and `connect`."""

import sys
from typing import Annotated, Any

import typer

import stylevis
from stylevis.cli.console import (
    Device,
    Json,
    Mode,
    ModelOptions,
    NoGuard,
    Overwrite,
    Strength,
    assignments,
    show,
)
from stylevis.errors import printable

app = typer.Typer()


@app.command(epilog='Example: stylevis transfer archaic-to-modern "Whither goest thou?"')
def transfer(
    name: Annotated[str, typer.Argument(metavar="MODEL", help="A model, as `stylevis list` shows it.")],
    text: Annotated[str | None, typer.Argument(help="Without it, a text a line from standard input.")] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="STYLE", help="By default, for PGST, the style that the text is not."),
    ] = None,
    method: Annotated[str, typer.Option(help="For GPT-2: greedy, beam or sample.")] = "greedy",
    alternatives: Annotated[int, typer.Option(min=1, max=8, help="How many beams or samples to give.")] = 1,
    mode: Mode = None,
    strength: Strength = None,
    no_guard: NoGuard = False,
    option: ModelOptions = None,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Rewrite text with a model."""
    from stylevis import models
    from stylevis.datasets.readers.decoding import text_lines

    models.get(name)  # refused before waiting for standard input
    options: dict[str, Any] = {
        "mode": mode,
        "strength": strength,
        "guard": False if no_guard else None,
        **assignments(option),
    }
    if (method, alternatives) != ("greedy", 1):
        options |= {"method": method, "alternatives": alternatives}
    texts = text_lines(sys.stdin.buffer.read(), "The input") if text is None else text
    transfers = stylevis.transfer(name, texts, to=to, device=device, **options)
    if as_json:
        return show(transfers, as_json)
    for outputs in transfers.table["alternatives"]:
        print(printable(("\t" if text is None else "\n").join(outputs)))


@app.command(
    epilog='Example: stylevis connect pirate --url http://localhost:11434/v1 --served-as llama3.2 --to "pirate talk"'
)
def connect(
    name: Annotated[str, typer.Argument(metavar="MODEL", help="What to call it here.")],
    url: Annotated[str, typer.Option(help="An OpenAI-compatible address, usually ending in /v1.")],
    served_as: Annotated[str, typer.Option(metavar="ID", help="The model's name at that address.")],
    to: Annotated[str, typer.Option(metavar="STYLE", help="The target style, in words.")],
    examples: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Show the model a few of this dataset's train rows.")
    ] = None,
    key_variable: Annotated[
        str | None, typer.Option(metavar="VAR", help="The environment variable that holds the key.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Register a language model that is asked for a style by prompt. Text then leaves for its address."""
    connected = stylevis.connect(
        name,
        url=url,
        served_as=served_as,
        to=to,
        examples=examples,
        key_variable=key_variable,
        overwrite=overwrite,
    )
    show(connected, as_json)
