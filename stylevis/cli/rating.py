"""`stylevis study`."""

from pathlib import Path
from typing import Annotated

import typer

from stylevis.cli.console import Json, Labels, print_json, print_table, say, showing_progress
from stylevis.cli.transferring import Mode, Strength, options_for
from stylevis.errors import StyleVisError

app = typer.Typer()


@app.command(epilog="Example: stylevis study verses --model archaic-to-modern --dataset bible")
def study(
    name: Annotated[
        str, typer.Argument(metavar="STUDY", help="The study to make, or whose results to print.")
    ],
    model_name: Annotated[
        str | None, typer.Option("--model", help="Make it from this model's outputs.")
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
    labels: Labels = None,
    as_json: Json = False,
) -> None:
    """Make a study for the Rating page, or print its results."""
    from stylevis import models, ratings
    from stylevis.datasets import library
    from stylevis.datasets.readers import Options, read_paths
    from stylevis.ratings import making as studies
    from stylevis.ratings.agreement import Results

    if model_name and file:
        raise StyleVisError("Give either --model or --file.")
    if model_name:
        model = models.get(model_name)
        rows, options = (
            library.load(dataset or model.card.dataset).with_labels(labels),
            options_for(model, mode, strength),
        )
        with showing_progress() as progress:
            studies.of_model(name, model, rows, options, texts, decks, progress)
    elif file:
        if not styles:
            raise StyleVisError(
                "Raters are asked which style a text is in. Name the two with --styles OLD NEW."
            )
        table = read_paths(file.name, [file], Options()).marked_offensive(offensive)
        studies.of_table(name, table, styles, texts, decks)
    found = ratings.get(name)
    results = Results.of(found)
    if as_json:
        return print_json(
            {"study": vars(found)} | {key: table.to_dict("records") for key, table in vars(results).items()}
        )
    say(f"{name}: {found.origin}. People rate it on the Rating page.")
    titles = {"Progress": results.progress, "Kappa": results.kappa, "Majority votes": results.majority}
    for title, table in titles.items():
        if len(table):
            print_table(table, title)
