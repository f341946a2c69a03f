"""`stylevis analyze`, `changes`, `features`, `audit` and `map`."""

from typing import Annotated

import typer

import stylevis
from stylevis.cli.console import Json, Labels, Name, Overwrite, Sample, Split, TaggerName, show

app = typer.Typer()


@app.command(epilog="Example: stylevis analyze bible --only similarity,ablation --sample 2000")
def analyze(
    name: Name,
    only: Annotated[str, typer.Option(help="The parts to compute.")] = "similarity,ablation,divergence",
    sample: Sample = None,
    tagger: TaggerName = None,
    labels: Labels = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Parse on the Dask cluster at this address.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure similarity, feature ablation and divergence."""
    show(
        stylevis.analyze(name, only=only, sample=sample, tagger=tagger, labels=labels, scheduler=scheduler),
        as_json,
    )


@app.command(epilog="Example: stylevis changes bible --split train --top 20")
def changes(
    name: Name,
    split: Split = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="How many to list. By default 15, or 100 with --json.")
    ] = None,
    labels: Labels = None,
    as_json: Json = False,
) -> None:
    """List the commonest edits, and the words that mark each style."""
    show(stylevis.changes(name, split=split, top=top, labels=labels), as_json)


@app.command(epilog='Example: stylevis features "The dog ran."')
def features(
    text: Annotated[str, typer.Argument(help="One text.")],
    language: Annotated[str | None, typer.Option(metavar="CODE", help="By default it is worked out.")] = None,
    tagger: TaggerName = None,
    as_json: Json = False,
) -> None:
    """Print every feature of one text."""
    show(stylevis.features(text, language=language, tagger=tagger), as_json)


@app.command(epilog="Example: stylevis audit shakespeare --save-as shakespeare-clean --fix misaligned,leak")
def audit(
    name: Name,
    save_as: Annotated[str | None, typer.Option(metavar="NAME", help="Also save a repaired copy.")] = None,
    fix: Annotated[
        str | None,
        typer.Option(help="The kinds of finding to repair in it. By default misaligned,junk,leak,duplicate."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="[FILE:]LINE", help="A flagged row to spare (repeat for more)."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find misalignment, leaks, junk, artifacts and other faults."""
    show(stylevis.audit(name, save_as=save_as, fix=fix, keep=keep or (), overwrite=overwrite), as_json)


@app.command("map", epilog="Example: stylevis map bible shakespeare --space embeddings --json")
def draw_map(
    names: Annotated[list[str], typer.Argument(help="The datasets to place on one map.")],
    space: Annotated[str, typer.Option(help="features or embeddings.")] = "features",
    labels: Labels = None,
    as_json: Json = False,
) -> None:
    """Place a seeded sample on a plane, with UMAP. The Map page draws it."""
    show(stylevis.map(*dict.fromkeys(names), space=space, labels=labels), as_json)
