"""`stylevis add`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from stylevis.cli.console import Json, Overwrite, print_json, print_table, say, showing_progress, warn
from stylevis.errors import counted

app = typer.Typer()
SKIPS_SHOWN = 10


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
    reference: Annotated[list[str] | None, _column("a further reference (repeat for more)")] = None,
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
    from stylevis.analysis import audits
    from stylevis.charts import tables
    from stylevis.datasets import library
    from stylevis.datasets.readers import Options

    if (
        not (overwrite or dry_run or as_json)
        and sys.stdin.isatty()
        and library.exists(name)
        and name != library.BUILT_IN
    ):
        overwrite = typer.confirm(f"There is already a dataset {name!r}. Replace it?", err=True)
    library.check_free(name, overwrite or dry_run)
    options = Options(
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
    with showing_progress() as progress:
        progress("Reading")
        dataset = audits.read_files(name, paths, options).marked_offensive(offensive)
        if not dry_run:
            library.save(dataset, overwrite)
    info = dataset.info
    for skip in info.skipped[:SKIPS_SHOWN]:
        warn(f"Skipped {skip.file}, line {skip.line}: {skip.reason}")
    if len(info.skipped) > SKIPS_SHOWN:
        warn(f"Skipped {len(info.skipped) - SKIPS_SHOWN:,} more. --json lists them all.")
    if as_json:
        found = {"language": info.language, "styles": info.styles, "choices": info.choices}
        counts = {
            "rows": info.size,
            "splits": info.splits,
            "skipped": [skip.place() for skip in info.skipped],
        }
        return print_json({"name": name, "kind": info.kind} | counts | found)
    sizes = ", ".join(f"{size:,} {split}" for split, size in info.splits.items())
    say(
        f"{'Would add' if dry_run else 'Added'} {name}: {counted(info.size, info.unit)} ({sizes}), "
        f"{tables.styles(info)}"
    )
    for what, chosen in (info.choices | {"language": info.language}).items():
        say(f"  {what}: {chosen}")
    print_table(dataset.rows.head(3).drop(columns="file").dropna(axis="columns", how="all"))
    say("If that is wrong, `stylevis add --help` has an option for each choice. Next: `stylevis audit`.")
