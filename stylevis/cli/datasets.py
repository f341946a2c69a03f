"""`stylevis list`, `fetch`, `show` and `remove`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stylevis.cli.console import (
    Json,
    Name,
    Overwrite,
    TaggerName,
    print_json,
    print_table,
    say,
    showing_progress,
    warn,
)
from stylevis.errors import StyleVisError, counted

if TYPE_CHECKING:
    from stylevis.datasets.dataset import Info

app = typer.Typer()


def _summary(info: "Info") -> dict[str, Any]:
    return {
        "name": info.name,
        "kind": info.kind,
        "language": info.language,
        "rows": info.size,
        "styles": info.styles,
    }


@app.command("list", epilog="Example: stylevis list --json")
def list_all(as_json: Json = False) -> None:
    """List your datasets and models."""
    import pandas as pd

    from stylevis import models
    from stylevis.charts.tables import styles
    from stylevis.datasets import library
    from stylevis.datasets.catalogue import CATALOGUE

    infos = library.infos()
    cards: list[dict[str, Any]] = [
        {"name": name, "kind": m.card.kind, "styles": m.card.styles} for name, m in models.every().items()
    ]
    if as_json:
        return print_json({"datasets": [_summary(info) for info in infos], "models": cards})
    print_table(pd.DataFrame(_summary(info) | {"styles": styles(info)} for info in infos), "Datasets")
    if cards:
        print_table(pd.DataFrame(card | {"styles": " → ".join(card["styles"])} for card in cards), "Models")
    if more := [name for name in CATALOGUE if not library.exists(name)]:
        say(f"`stylevis fetch` can bring in: {', '.join(more)}")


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
    from stylevis.datasets import fetch as fetching
    from stylevis.datasets.catalogue import CATALOGUE
    from stylevis.language import taggers
    from stylevis.language.identify import check_language
    from stylevis.runtime import pretrained

    if not (names or models or base or tagger):
        names = [name for name, corpus in CATALOGUE.items() if corpus.urls and not corpus.large]
    fetched, failures = [], []
    with showing_progress() as progress:
        if tagger:
            taggers.obtain(check_language(language), tagger, progress)
        if models:
            taggers.obtain("en", "spacy", progress)
        for model in [*(pretrained.EVERY if models else ()), *filter(None, [base])]:
            pretrained.locate(model, progress)
        for name in names or ():
            try:
                fetched.append(fetching.fetch(name, origin, overwrite, progress))
            except StyleVisError as error:  # one failure should not cost the others
                failures.append(str(error))
    if as_json:
        print_json({"datasets": [_summary(info) | vars(info.credit) for info in fetched]})
    for info in () if as_json else fetched:
        say(f"{info.name}: {counted(info.size, info.unit)}. {' '.join(info.notes)}")
        say(f"  Licence: {info.credit.licence}\n  Cite: {info.credit.citation}")
        for skip in info.skipped[:5]:
            say(f"  Skipped {skip.file}, line {skip.line}: {skip.reason}")
    if failures:
        raise StyleVisError("\n".join(failures))


@app.command(epilog="Example: stylevis show bible --split test --limit 5")
def show(
    name: Name,
    split: Annotated[str | None, typer.Option(help="train, dev or test.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=0, help="At most this many rows. By default 20, or all with --json.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a dataset's rows, in file order."""
    from stylevis.datasets import library

    dataset = library.load(name)
    if dataset.info.offensive:
        warn(f"Warning: {name} holds offensive text.")
    if as_json:
        return print_json({"rows": dataset.records(split, limit)})
    rows = dataset.select(split)
    shown = rows.iloc[: 20 if limit is None else limit].drop(columns="file").dropna(axis="columns", how="all")
    print_table(shown, f"{name}: {len(shown):,} of {counted(len(rows), 'row')}")


@app.command(epilog="Example: stylevis remove flickr")
def remove(
    name: Name,
    model: Annotated[bool, typer.Option("--model", help="NAME is a model of yours.")] = False,
    as_json: Json = False,
) -> None:
    """Remove a dataset's text, or a model. A dataset's tags stay."""
    from stylevis import models
    from stylevis.datasets import library

    (models if model else library).remove(name)
    print_json({"removed": name}) if as_json else say(f"Removed {name}.")
