"""`stylevis tag`, `hints`, `compare` and `report`."""

from pathlib import Path
from typing import Annotated

import typer

import stylevis
from stylevis.cli.console import Json, Labels, Name, Overwrite, Sample, TaggerName, assignments, show

app = typer.Typer()


@app.command(
    epilog='Example: stylevis tag bible --by ada stability=stable --note stability="a century apart"'
)
def tag(
    name: Name,
    answers: Annotated[
        list[str] | None, typer.Argument(metavar="[PROPERTY=VALUE]...", help="`unknown` clears one.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="WHO", help="The author. By default, your login name.")
    ] = None,
    note: Annotated[
        list[str] | None, typer.Option(metavar="PROPERTY=TEXT", help="A note on an answer.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the author's last change.")] = False,
    history: Annotated[bool, typer.Option("--history", help="List every change.")] = False,
    export: Annotated[
        Path | None, typer.Option(help="Write the dataset's tags to a .yaml or .json file.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--import", help="Take in the dataset's tags from such a file.")
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite",
            help="For --import: take the file's answers, even over newer ones. For --export: replace the file.",
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Show or set a dataset's taxonomy tags."""
    values, notes = (
        assignments(given, "PROPERTY=VALUE, as in style_type=descriptive") for given in (answers, note)
    )
    tagged = stylevis.tag(
        name,
        values,
        by=by,
        note=notes,
        undo=undo,
        history=history,
        export=export,
        import_from=source,
        overwrite=overwrite,
    )
    show(tagged, as_json)


@app.command(epilog="Example: stylevis hints bible")
def hints(name: Name, as_json: Json = False) -> None:
    """Measure what bears on the taxonomy's two entanglement questions."""
    show(stylevis.hints(name), as_json)


@app.command(epilog="Example: stylevis compare shakespeare bible flickr")
def compare(
    name: Name,
    others: Annotated[list[str] | None, typer.Argument(help="By default, all your other datasets.")] = None,
    labels: Labels = None,
    as_json: Json = False,
) -> None:
    """Rank other datasets as partners for multi-task training."""
    show(stylevis.compare(name, *others or (), labels=labels), as_json)


@app.command(epilog="Example: stylevis report bible -o bible.html")
def report(
    name: Name,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A file ending in .html, .md, .tex or .json.")
    ],
    sample: Sample = None,
    tagger: TaggerName = None,
    labels: Labels = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write an HTML report, a Hugging Face dataset card, LaTeX tables or JSON."""
    show(
        stylevis.report(name, output, sample=sample, tagger=tagger, labels=labels, overwrite=overwrite),
        as_json,
    )
