"""`stylevis list`, `fetch`, `show` and `remove`."""

from pathlib import Path
from typing import Annotated

import typer

import stylevis
from stylevis.cli.console import Json, Name, Overwrite, TaggerName, show

app = typer.Typer()


@app.command("list", epilog="Example: stylevis list --json")
def list_all(as_json: Json = False) -> None:
    """List your datasets and models."""
    show(stylevis.available(), as_json)


@app.command(epilog="Example: stylevis fetch shakespeare flickr --from ~/corpora")
def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(help="Corpora of the catalogue. By default, the public paired ones.")
    ] = None,
    origin: Annotated[
        Path | None, typer.Option("--from", help="A folder to read in place of downloading.")
    ] = None,
    models: Annotated[
        bool, typer.Option("--models", help="Get every pretrained model, for use offline.")
    ] = False,
    base: Annotated[str | None, typer.Option(metavar="ID", help="Get this one pretrained model.")] = None,
    tagger: TaggerName = None,
    language: Annotated[str, typer.Option(help="The language of --tagger's model.")] = "en",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Get corpora, taggers or pretrained models."""
    from stylevis.api.fetching import PartlyFetched

    try:
        fetched = stylevis.fetch(
            *names or (),
            origin=origin,
            models=models,
            base=base,
            tagger=tagger,
            language=language,
            overwrite=overwrite,
        )
    except PartlyFetched as error:
        show(error.fetched, as_json)
        raise
    show(fetched, as_json)


@app.command("show", epilog="Example: stylevis show bible --split test --limit 5")
def show_rows(
    name: Name,
    split: Annotated[str | None, typer.Option(help="train, dev or test.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=0, help="At most this many rows. By default 20, or all with --json.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a dataset's rows, in file order."""
    from stylevis.api.datasets import rows_of

    show(rows_of(name, split, limit), as_json)


@app.command(epilog="Example: stylevis remove flickr")
def remove(
    name: Name,
    model: Annotated[bool, typer.Option("--model", help="NAME is a model of yours.")] = False,
    as_json: Json = False,
) -> None:
    """Remove a dataset's text, or a model. A dataset's tags stay."""
    show(stylevis.remove(name, model=model), as_json)
