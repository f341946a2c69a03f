"""`stylevis analyze`, `features`, `audit` and `map`."""

from typing import Annotated

import typer

from stylevis.cli.console import (
    Json,
    Labels,
    Name,
    Overwrite,
    Sample,
    TaggerName,
    print_json,
    print_table,
    say,
    showing_progress,
    warn,
)
from stylevis.errors import StyleVisError, counted
from stylevis.progress import within
from stylevis.runtime import jobs

app = typer.Typer()
EXAMPLES_SHOWN = 6  # at a seam, three on each side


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
    preview: Annotated[bool, typer.Option("--preview", hidden=True)] = False,
    as_json: Json = False,
) -> None:
    """Measure similarity, feature ablation and divergence."""
    from stylevis.analysis import measuring
    from stylevis.charts import tables
    from stylevis.datasets import library

    dataset = library.load(name).with_labels(labels)
    with showing_progress() as progress:
        if preview:  # the dashboard shows the sample while the rest is on its way
            measuring.measure(dataset, only, measuring.PREVIEW_ROWS, tagger, within("Sample", progress))
        with jobs.turn(progress):
            measured = measuring.measure(dataset, only, sample, tagger, progress, scheduler)
    for note in measured.missing_notes:
        warn(note)
    if as_json:
        return print_json(measured.to_json())
    published, size = measuring.published_for(dataset.info), measured.signature.sample
    say(
        f"{name}: {tables.styles(dataset.info)}, "
        f"{f'a sample of {size:,} of ' if size else ''}{counted(len(dataset), dataset.info.unit)}\n"
    )
    if measured.similarity:
        print_table(tables.similarity(measured.similarity, published), "Similarity")
    if measured.ablation:
        say(f"Ablation: balanced accuracy with one group kept. {measured.ablation.method}")
        if measured.ablation.groups:
            ceiling = f" Identical pairs set a ceiling of {measured.ceiling:.3f}." if measured.ceiling else ""
            print_table(tables.ablation(measured.ablation, published), f"Chance is 0.500.{ceiling}")
    if measured.divergence:
        print_table(
            tables.divergence(measured.divergence, published),
            f"Jensen-Shannon distance. {measured.divergence.method}",
        )
    say(f"Signature: {measured.signature}")


@app.command(epilog='Example: stylevis features "The dog ran."')
def features(
    text: Annotated[str, typer.Argument(help="One text.")],
    language: Annotated[str | None, typer.Option(metavar="CODE", help="By default it is worked out.")] = None,
    tagger: TaggerName = None,
    as_json: Json = False,
) -> None:
    """Print every feature of one text."""
    import pandas as pd

    from stylevis.analysis import features as groups
    from stylevis.language import taggers
    from stylevis.language.identify import check_language, identify

    if not text.strip():
        raise StyleVisError('The text is empty. Give one in quotes: stylevis features "The dog ran."')
    language = check_language(language) if language else identify([text])
    with showing_progress() as progress:
        chosen = taggers.obtain(language, tagger, progress)
    lacking = groups.shortfalls(language, chosen)
    values = groups.features_of(
        text, language, chosen.parse([text])[0] if chosen else groups.NO_PARSE, lacking
    )
    for note in groups.missing_notes(groups.missing(lacking)):
        warn(note)
    if as_json:
        return print_json(values)
    rows = [(group, feature, float(value)) for group, own in values.items() for feature, value in own.items()]
    print_table(pd.DataFrame(rows, columns=["group", "feature", "value"]))


@app.command(epilog="Example: stylevis audit shakespeare --save-as shakespeare-clean --fix misaligned,leak")
def audit(
    name: Name,
    save_as: Annotated[str | None, typer.Option(metavar="NAME", help="Also save a repaired copy.")] = None,
    fix: Annotated[
        str, typer.Option(help="The kinds of finding to repair in it.")
    ] = "misaligned,junk,leak,duplicate",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find misalignment, leaks, junk, artifacts and other faults."""
    from stylevis.analysis import audits
    from stylevis.analysis.audit import repair
    from stylevis.datasets import library

    dataset = library.load(name)
    if save_as == name:
        raise StyleVisError("The original always stays. Give --save-as another name.")
    if save_as:
        library.check_free(save_as, overwrite)
    with showing_progress() as progress:
        result = audits.audit(dataset, progress)
        if save_as:
            progress("Repairing")
            library.save(
                copy := repair(dataset, save_as, [kind.strip() for kind in fix.split(",")]), overwrite
            )
            warn(f"Saved {save_as}. {copy.info.notes[-1]}")
    texts = dataset.rows[["line", *dataset.all_text_columns]]
    if as_json:
        findings = [
            vars(f) | {"examples": texts.iloc[f.examples[:EXAMPLES_SHOWN]].to_dict("records")}
            for f in result.findings
        ]
        return print_json({"dataset": name, "findings": findings, "checks": result.checks})
    say(f"{name}: {counted(len(result.findings), 'finding')}\n")
    for finding in result.findings:
        say(f"{finding.kind} ({finding.file}, line {finding.line:,}): {finding.message}\n  {finding.remedy}")
        if not dataset.info.offensive:
            columns = ["line", *dataset.text_columns, *filter(None, [finding.column])]
            print_table(texts[list(dict.fromkeys(columns))].iloc[finding.examples[:EXAMPLES_SHOWN]])
    for kind, measured in result.checks.items():
        if all(finding.kind != kind for finding in result.findings):
            say(f"No {kind} found. {measured}")


@app.command("map", epilog="Example: stylevis map bible shakespeare --space embeddings --json")
def draw_map(
    names: Annotated[list[str], typer.Argument(help="The datasets to place on one map.")],
    space: Annotated[str, typer.Option(help="features or embeddings.")] = "features",
    labels: Labels = None,
    as_json: Json = False,
) -> None:
    """Place a seeded sample on a plane, with UMAP. The Map page draws it."""
    from stylevis.analysis.maps import Map
    from stylevis.datasets import library

    first, *others = map(library.load, dict.fromkeys(names))
    chart = Map([first.with_labels(labels), *others], space)
    with showing_progress() as progress:
        projection = chart.compute(progress)
    points = chart.rows(projection)[["dataset", "row", "style", "x", "y", "text"]]
    if as_json:
        return print_json(
            {
                "method": projection.method,
                "signature": str(chart.signature),
                "points": points.to_dict("records"),
            }
        )
    print_table(
        points.head(10), f"{counted(len(points), 'point')}, by {projection.method}. --json lists them all."
    )
