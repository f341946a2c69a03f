"""`stylevis transfer`."""

import sys
from typing import Annotated, Any

import typer

import stylevis
from stylevis.cli.console import Device, Json, Mode, ModelOptions, Strength, assignments, show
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
    option: ModelOptions = None,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Rewrite text with a model."""
    from stylevis import models
    from stylevis.datasets.readers.decoding import text_lines

    models.get(name)  # refused before waiting for standard input
    options: dict[str, Any] = {"mode": mode, "strength": strength, **assignments(option)}
    if (method, alternatives) != ("greedy", 1):
        options |= {"method": method, "alternatives": alternatives}
    texts = text_lines(sys.stdin.buffer.read(), "The input") if text is None else text
    transfers = stylevis.transfer(name, texts, to=to, device=device, **options)
    if as_json:
        return show(transfers, as_json)
    for outputs in transfers.table["alternatives"]:
        print(printable(("\t" if text is None else "\n").join(outputs)))
