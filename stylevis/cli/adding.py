"""`stylevis add`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import stylevis
from stylevis.cli.console import Json, Overwrite, show

app = typer.Typer()


def _column(what: str) -> Any:
    return typer.Option(metavar="COL", help=f"The column (name or number) or file that holds {what}.")


@app.command(epilog="Example: stylevis add emails emails.csv --source casual --target polite")
def add(
    name: Annotated[str, typer.Argument(help="What to call the dataset.")],
    paths: Annotated[
        list[Path], typer.Argument(help="Tables, a folder, an archive, or line-aligned files, source first.")
    ],
    source: Annotated[str | None, _column("the source")] = None,
    target: Annotated[str | None, _column("the target")] = None,
    reference: Annotated[
        list[str] | None, _column("a further reference, or one for labelled texts (repeat for more)")
    ] = None,
    text: Annotated[str | None, _column("an unpaired dataset's text")] = None,
    label: Annotated[str | None, _column("its label")] = None,
    group: Annotated[str | None, _column("its author or speaker")] = None,
    split: Annotated[str | None, _column("train, dev or test")] = None,
    labelled: Annotated[bool, typer.Option("--labelled", help="Each text file holds one label.")] = False,
    resplit: Annotated[
        bool, typer.Option("--resplit", help="Draw seeded splits in place of the files' own.")
    ] = False,
    realign: Annotated[
        bool, typer.Option("--realign", help="Pair up line-aligned files that differ in length.")
    ] = False,
    styles: Annotated[
        tuple[str, str] | None, typer.Option(help="Names for the two styles, or for two numbered labels.")
    ] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Such as en, fa or de.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as utf-8 or cp1252.")] = None,
    separator: Annotated[
        str | None, typer.Option(help="One character, tab, or none for a text a line.")
    ] = None,
    quoting: Annotated[bool | None, typer.Option(help="Whether quotation marks enclose cells.")] = None,
    header: Annotated[bool | None, typer.Option(help="Whether a row names the columns.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    offensive: Annotated[
        bool, typer.Option("--offensive", help="Warn before showing its text, and hide it from a workshop.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files are read, and save nothing.")
    ] = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Add your own files as a dataset. Whatever you leave out is worked out, and shown."""
    from stylevis.datasets import library

    may_ask = sys.stdin.isatty() and not (overwrite or dry_run or as_json)
    if may_ask and library.exists(name) and name != library.BUILT_IN:
        overwrite = typer.confirm(f"There is already a dataset {name!r}. Replace it?", err=True)
    added = stylevis.add(
        name,
        *paths,
        offensive=offensive,
        dry_run=dry_run,
        overwrite=overwrite,
        source=source,
        target=target,
        references=reference or None,
        text=text,
        label=label,
        group=group,
        split=split,
        labelled=labelled,
        resplit=resplit,
        realign=realign,
        styles=styles,
        language=language,
        encoding=encoding,
        separator=separator,
        quoting=quoting,
        header=header,
        sheet=sheet,
    )
    show(added, as_json)
