"""`stylevis tag`, `hints`, `compare` and `report`."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from stylevis import files
from stylevis.cli.console import (
    Json,
    Labels,
    Name,
    Sample,
    TaggerName,
    print_json,
    print_table,
    say,
    showing_progress,
    warn,
)
from stylevis.errors import StyleVisError, counted
from stylevis.runtime import jobs

app = typer.Typer()


def _split_assignments(assignments: list[str]) -> dict[str, str]:
    if odd := [each for each in assignments if "=" not in each]:
        raise StyleVisError(f"{odd[0]!r} is not PROPERTY=VALUE. Write it like style_type=descriptive.")
    return {name.strip(): value for name, _, value in (each.partition("=") for each in assignments)}


@app.command(
    epilog='Example: stylevis tag bible --by ada stability=stable --note stability="a century apart"'
)
def tag(
    name: Name,
    assignments: Annotated[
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
        bool, typer.Option("--overwrite", help="For --import: take the file's answers, even over newer ones.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show or set a dataset's taxonomy tags."""
    from dataclasses import asdict

    import pandas as pd

    from stylevis.taxonomy import PROPERTIES, Answer, tags
    from stylevis.taxonomy.consensus import verdicts
    from stylevis.taxonomy.tags import exchange

    tags.check_taggable(name)
    values, notes = _split_assignments(assignments or []), _split_assignments(note or [])
    if overwrite and not source:
        raise StyleVisError("--overwrite is for an import. Add --import FILE, or leave it out.")
    imported = exchange.merge(source.read_bytes(), source.name, name, overwrite) if source else None
    if imported:
        warn("\n".join([imported.summary(), *imported.details()]))
        if imported.kept or imported.conflicts:
            warn("To take the file's answers, import it again with --overwrite.")
    if undo or values or notes:
        author = tags.check_author(getpass.getuser() if by is None else by)
        if undo and not tags.undo(name, author):
            raise StyleVisError(f"{author} has no change to {name} to undo. Name another author with --by.")
        held = {key: tags.stored_by(name, author).get(key, Answer()) for key in values | notes}
        tags.save(
            name,
            author,
            {key: Answer(values.get(key, was.value), notes.get(key, was.note)) for key, was in held.items()},
        )
    if export:
        files.write_text(export, exchange.export([name], as_json=export.suffix == ".json"))
    every, edits = tags.tags(name), [vars(edit) for edit in tags.history(name)] if history else []
    found = verdicts(every)
    if as_json:
        document: dict[str, object] = {
            "tags": {who: {key: a.value for key, a in own.items() if a.value} for who, own in every.items()},
            "notes": {who: {key: a.note for key, a in own.items() if a.note} for who, own in every.items()},
            "consensus": {key: vars(verdict) for key, verdict in found.items()},
        }
        if imported:
            document["import"] = asdict(imported)
        return print_json(document | ({"history": edits} if history else {}))
    if history:
        return print_table(pd.DataFrame(edits), f"{name}: {counted(len(edits), 'change')}")
    rows = [
        (
            key,
            " | ".join(question.values) or "any text",
            "; ".join(f"{own[key].value or 'unknown'} ({who})" for who, own in every.items() if key in own),
        )
        for key, question in PROPERTIES.items()
    ]
    print_table(pd.DataFrame(rows, columns=["property", "allowed", "answers"]), name)


@app.command(epilog="Example: stylevis hints bible")
def hints(name: Name, as_json: Json = False) -> None:
    """Measure what bears on the taxonomy's two entanglement questions."""
    from stylevis.analysis import hints as measuring
    from stylevis.datasets import library

    dataset = library.load(name)
    if not dataset.paired:
        raise StyleVisError(
            f"The hints compare the sides of pairs, and {name} is unpaired. Choose a paired dataset."
        )
    with showing_progress() as progress:
        meaning = measuring.meaning(dataset, progress)
    found = {"content_entanglement": measuring.length_change(dataset), "meaning_entanglement": str(meaning)}
    print_json({"hints": found}) if as_json else say(
        "\n".join(f"{key}: {hint}" for key, hint in found.items())
    )


@app.command(epilog="Example: stylevis compare shakespeare bible flickr")
def compare(
    name: Name,
    others: Annotated[list[str] | None, typer.Argument(help="By default, all your other datasets.")] = None,
    labels: Labels = None,
    as_json: Json = False,
) -> None:
    """Rank other datasets as partners for multi-task training, by a heuristic."""
    from dataclasses import asdict

    from stylevis.analysis.comparison import Subject, advice, neighbours
    from stylevis.datasets import library
    from stylevis.language import taggers

    dataset = library.load(name)
    chosen = Subject(dataset.with_labels(labels) if labels else dataset)
    names = [
        other for other in dict.fromkeys(others or (info.name for info in library.infos())) if other != name
    ]
    if not names:
        raise StyleVisError(
            f"There is nothing to compare {name} with. Run `stylevis fetch` or `stylevis add` first."
        )
    partners = [Subject(library.load(other)) for other in names]
    with showing_progress() as progress:
        for language in {subject.info.language for subject in (chosen, *partners)}:
            taggers.obtain(language, progress=progress)
        ranked = neighbours(chosen, partners, progress)
    if as_json:
        return print_json({"dataset": name, "neighbours": list(map(asdict, ranked))})
    say(f"{advice(name, ranked[0])} The ranking is a heuristic.")
    for neighbour in ranked:
        say(f"\n{neighbour.name}, distance {neighbour.distance:.2f}")
        for reason in neighbour.reasons:
            say(f"  {reason}")


@app.command(epilog="Example: stylevis report bible -o bible.html")
def report(
    name: Name,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A file ending in .html, .md, .tex or .json.")
    ],
    sample: Sample = None,
    tagger: TaggerName = None,
    labels: Labels = None,
    as_json: Json = False,
) -> None:
    """Write an HTML report, a Hugging Face dataset card, LaTeX tables or JSON."""
    from stylevis import reports as reporting
    from stylevis.analysis import measuring
    from stylevis.datasets import library

    render = reporting.renderer(output.suffix)
    dataset = library.load(name).with_labels(labels)
    with showing_progress() as progress, jobs.turn(progress):
        measured = measuring.measure(dataset, measuring.PARTS, sample, tagger, progress)
    files.write_text(output, render(reporting.Contents.of(measured)))
    print_json({"file": str(output), "signature": str(measured.signature)}) if as_json else say(
        f"Wrote {output}."
    )
