"""`stylevis evaluate`, `systems` and `correlate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import stylevis
from stylevis.cli.console import (
    Device,
    Json,
    Labels,
    Mode,
    ModelOptions,
    Name,
    NoGuard,
    Overwrite,
    Sample,
    Strength,
    assignments,
    show,
)
from stylevis.errors import StyleVisError
from stylevis.progress import tell

app = typer.Typer()
Metrics = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Such as sari,bleu,joint. By default, those that suit the data."),
]
Judge = Annotated[
    str | None,
    typer.Option(
        metavar="DATASET|MODEL", help="Another dataset, or a Hugging Face classifier, to judge the style."
    ),
]
Entanglement = Annotated[
    str | None,
    typer.Option(
        metavar="LEVEL",
        help="high if the style is part of the meaning, as sentiment is. By default, by the tags.",
    ),
]


@app.command(
    epilog="Example: stylevis evaluate turkcorpus --outputs outputs/ --outputs mine=best.txt -o table.tex"
)
def evaluate(
    name: Name,
    model: Annotated[
        list[str] | None,
        typer.Option("--model", help="A model, as `stylevis list` shows it. Repeat for more."),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]PATH",
            help="A system's outputs, a line for each row; or a folder of systems. Repeat for more.",
        ),
    ] = None,
    kept: Annotated[
        bool, typer.Option("--kept", help="Also the systems scored on these rows before.")
    ] = False,
    output_column: Annotated[
        str | None, typer.Option(metavar="COL", help="The column of outputs, where a table has several.")
    ] = None,
    as_is: Annotated[
        bool, typer.Option("--as-is", help="Clean no output, and rank by the standard figures.")
    ] = False,
    metrics: Metrics = None,
    rank_by: Annotated[
        str | None, typer.Option(metavar="METRIC", help="The verdict's metric. By default, the dataset's.")
    ] = None,
    split: Annotated[str, typer.Option(help="train, dev or test.")] = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="Use the first N rows.")] = None,
    sample: Sample = None,
    max_words: Annotated[
        int | None, typer.Option(min=1, help="Only inputs of at most this many words.")
    ] = None,
    reverse: Annotated[bool, typer.Option("--reverse", help="The outputs rewrite the targets.")] = False,
    labels: Labels = None,
    judge: Judge = None,
    lowercase: Annotated[bool, typer.Option("--lowercase", help="Ignore case in BLEU and chrF.")] = False,
    tokenize: Annotated[
        str | None, typer.Option(help="13a, intl, char, zh or none. By default, by the language.")
    ] = None,
    entanglement: Entanglement = None,
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "-o",
            "--save",
            help="Write the table as .tex, .md, .csv or .json, or a figure as .pdf, .svg or .png. Repeat for more.",
        ),
    ] = None,
    figure: Annotated[
        str | None, typer.Option(help="For -o: scores, style-meaning, length or change.")
    ] = None,
    rows: Annotated[
        Path | None, typer.Option(help="Write each row's scores as .csv, .jsonl or .parquet.")
    ] = None,
    overwrite: Overwrite = False,
    mode: Mode = None,
    strength: Strength = None,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="For PGST: also paper mode and five strengths.")
    ] = False,
    approaches: Annotated[
        bool, typer.Option("--approaches", help="For PGST: the paper's Tables 4 to 7.")
    ] = False,
    classifiers: Annotated[
        bool, typer.Option("--classifiers", help="For PGST: the paper's Table 3.")
    ] = False,
    bert_rows: Annotated[
        int, typer.Option(min=0, help="The sample that BERT is trained on. 0 leaves it out.")
    ] = 2000,
    no_guard: NoGuard = False,
    option: ModelOptions = None,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Score systems side by side, and say whether the differences are real."""
    from stylevis.api.evaluate import input_paths
    from stylevis.api.evaluation_result import ROW_SUFFIXES, SUFFIXES, checked_file
    from stylevis.charts import images

    inputs = input_paths(name, outputs)
    suffixes = [checked_file(file, SUFFIXES, overwrite, inputs).suffix.lower() for file in files or ()]
    if figure and not set(suffixes) & set(images.SUFFIXES):
        raise StyleVisError("--figure needs a file to go in. Add -o FILE.pdf, .svg or .png.")
    if rows:
        checked_file(rows, ROW_SUFFIXES, overwrite, inputs)
    targets = [file.resolve() for file in (*(files or ()), rows) if file]
    if len(set(targets)) < len(targets):
        raise StyleVisError("Two results would go to one file. Give each -o, and --rows, a path of its own.")
    options: dict[str, Any] = {
        "mode": mode,
        "strength": strength,
        "guard": False if no_guard else None,
        "sweep": sweep or None,
        "approaches": approaches or None,
    }
    if classifiers:
        options |= {"classifiers": True, "bert_rows": bert_rows}
    evaluation = stylevis.evaluate(
        name,
        outputs=outputs or None,
        model=model,
        kept=kept,
        output_column=output_column,
        as_is=as_is,
        metrics=metrics,
        rank_by=rank_by,
        split=split,
        limit=limit,
        sample=sample,
        max_words=max_words,
        reverse=reverse,
        labels=labels,
        judge=judge,
        lowercase=lowercase,
        tokenize=tokenize,
        entanglement=entanglement,
        device=device,
        **(options | assignments(option)),
    )
    for file in files or ():
        evaluation.save(file, figure, overwrite)
        tell(f"Wrote {file}.")
    if rows:
        evaluation.save_rows(rows, overwrite)
        tell(f"Wrote {rows}.")
    show(evaluation, as_json)


@app.command(epilog='Example: stylevis systems turkcorpus --rename "mine (2)" final')
def systems(
    name: Name,
    rename: Annotated[
        tuple[str, str] | None, typer.Option(metavar="OLD NEW", help="Rename a system.")
    ] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="SYSTEM", help="Remove one, with its outputs.")
    ] = None,
    labels: Labels = None,
    as_json: Json = False,
) -> None:
    """List, rename or remove the systems scored on a dataset."""
    show(stylevis.systems(name, rename=rename, remove=remove, labels=labels), as_json)


def _column(what: str) -> Any:
    return typer.Option(
        metavar="COL", help=f"The column of {what}. By default, the one with this option's name."
    )


@app.command(epilog="Example: stylevis correlate ratings.csv --human rater_1 --human rater_2 --human rater_3")
def correlate(
    file: Annotated[Path, typer.Argument(help="A table with a row for each rated output.")],
    human: Annotated[
        list[str], typer.Option(metavar="COL", help="A column of ratings. Repeat for each rater.")
    ],
    source: Annotated[str | None, _column("sources")] = None,
    output: Annotated[str | None, _column("outputs")] = None,
    system: Annotated[str | None, _column("systems")] = None,
    reference: Annotated[str | None, _column("references")] = None,
    target_style: Annotated[str | None, _column("the styles that were meant")] = None,
    metrics: Metrics = None,
    judge: Judge = None,
    entanglement: Entanglement = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="By default it is worked out.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as utf-8 or cp1252.")] = None,
    separator: Annotated[str | None, typer.Option(help="One character, or tab.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    as_json: Json = False,
) -> None:
    """Measure how well each metric follows people's ratings."""
    found = stylevis.correlate(
        file,
        human=human,
        source=source,
        output=output,
        system=system,
        reference=reference,
        target_style=target_style,
        metrics=metrics,
        judge=judge,
        entanglement=entanglement,
        language=language,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
    )
    show(found, as_json)
