"""`stylevis list`, `fetch`, `show`, `remove`, `export` and `edit`."""

from pathlib import Path
from typing import Annotated

import typer

import stylevis
from stylevis.cli.console import Json, Name, Overwrite, Split, TaggerName, show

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
    from stylevis.api.fetch import PartlyFetched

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
    """Remove a dataset with its systems, or a model. A dataset's tags stay."""
    show(stylevis.remove(name, model=model), as_json)


@app.command(epilog="Example: stylevis export bible -o bible.csv --split test")
def export(
    name: Name,
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A .csv, .tsv, .jsonl, .parquet or .txt file; or a folder, for the Hugging Face Hub.",
        ),
    ],
    split: Split = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a dataset's rows to files, with your own columns."""
    show(stylevis.export(name, output, split=split, overwrite=overwrite), as_json)


@app.command(epilog='Example: stylevis edit emails --styles casual polite --licence "CC BY 4.0"')
def edit(
    name: Name,
    rename: Annotated[str | None, typer.Option(metavar="NEW", help="Its new name.")] = None,
    styles: Annotated[
        tuple[str, str] | None, typer.Option(help="New names for its styles, in their present order.")
    ] = None,
    swap: Annotated[bool, typer.Option("--swap", help="Make the targets the sources.")] = False,
    licence: Annotated[str | None, typer.Option(help="Such as CC BY 4.0.")] = None,
    citation: Annotated[str | None, typer.Option(help="Whom to credit.")] = None,
    description: Annotated[str | None, typer.Option(help="For its card and its reports.")] = None,
    as_json: Json = False,
) -> None:
    """Change a dataset's details. Its tags, systems, studies and models follow it."""
    edited = stylevis.edit(
        name,
        rename=rename,
        styles=styles,
        swap=swap,
        licence=licence,
        citation=citation,
        description=description,
    )
    show(edited, as_json)
