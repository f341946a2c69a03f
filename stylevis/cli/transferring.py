"""`stylevis transfer` and `evaluate`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stylevis.cli.console import Json, Labels, Name, print_json, print_table, say, showing_progress, warn
from stylevis.cli.training import Device
from stylevis.errors import StyleVisError
from stylevis.runtime import jobs

if TYPE_CHECKING:
    from stylevis.models import Model
    from stylevis.models.pgst.steps import Options

app = typer.Typer()
Mode = Annotated[str | None, typer.Option(help="For PGST: careful, the default, or paper.")]
Strength = Annotated[float | None, typer.Option(help="For careful mode: from 0 to 1. By default 0.6.")]


def options_for(model: "Model | None", mode: str | None, strength: float | None) -> "Options":
    from stylevis.models import PgstModel
    from stylevis.models.pgst.steps import MODES, STRENGTH, Options

    if not isinstance(model, PgstModel) and (mode or strength is not None):
        raise StyleVisError("--mode and --strength are for PGST models only. Leave them out.")
    if mode == "paper" and strength is not None:
        warn("Paper mode has no strength: it replaces every word that it can.")
    return Options(mode or MODES[0], STRENGTH if strength is None or mode == "paper" else strength)


def _device(device: str | None, can_use_gpu: bool) -> str | None:
    if not can_use_gpu and device not in (None, "auto", "cpu"):
        raise StyleVisError(
            "This runs on the CPU: only GPT-2 models, and BERT under --classifiers, use a GPU. Leave out --device."
        )
    return device if can_use_gpu else "cpu"


def _target(model: "Model", to: str | None) -> int | None:
    styles, name = model.card.styles, model.card.name
    sides = [side for side, style in enumerate(styles) if to and style.casefold() == to.casefold()]
    if to is not None and model.card.kind == "gpt2" and 1 not in sides:
        raise StyleVisError(
            f"{name} goes only from {styles[0]} to {styles[1]}. Leave out --to, or choose another model."
        )
    if to is not None and not sides:
        raise StyleVisError(f"{name} has no style {to!r}. Give --to {styles[0]} or --to {styles[1]}.")
    return styles.index(to) if to in styles else next(iter(sides), None)


@app.command(epilog='Example: stylevis transfer archaic-to-modern "Whither goest thou?"')
def transfer(
    name: Annotated[str, typer.Argument(metavar="MODEL", help="A model, as `stylevis list` shows it.")],
    text: Annotated[str | None, typer.Argument(help="Without it, a text a line from standard input.")] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="STYLE", help="By default, for PGST, the style that the text is not."),
    ] = None,
    method: Annotated[str, typer.Option(help="For GPT-2: greedy, beam or sample.")] = "greedy",
    alternatives: Annotated[int, typer.Option(min=1, max=8, help="How many beams or samples to give.")] = 1,
    mode: Mode = None,
    strength: Strength = None,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Rewrite text with a model."""
    from stylevis import models
    from stylevis.datasets.readers.decoding import text_lines
    from stylevis.language import taggers
    from stylevis.models import local
    from stylevis.models.gpt2 import server as gpt2
    from stylevis.runtime import hardware, pretrained
    from stylevis.runtime.tickets import Order

    model = models.get(name)
    options, target = options_for(model, mode, strength), _target(model, to)
    if model.card.kind == "pgst" and (method, alternatives) != ("greedy", 1):
        raise StyleVisError("--method and --alternatives are for GPT-2 models only. Leave them out.")
    texts = [text] if text is not None else text_lines(sys.stdin.buffer.read(), "The input")
    if not any(each.strip() for each in texts):
        raise StyleVisError(
            "There is no text to transfer. Give one in quotes, or send lines to standard input."
        )
    outputs: list[dict[str, Any]] = []
    with hardware.using(_device(device, model.card.kind == "gpt2")), showing_progress() as progress:
        for needed in model.needs(options.mode):
            pretrained.locate(needed, progress)
        if model.card.kind == "pgst" and model.card.language == "en":
            taggers.obtain("en", progress=progress)
        tickets = [local.submit(Order(model, each, method, alternatives, options, target)) for each in texts]
        for number, (each, ticket) in enumerate(zip(texts, tickets, strict=True), 1):
            if len(texts) > 20:
                progress("Transferring", number, len(texts))
            answer = ticket.answer(None).checked()
            record = {
                "input": each,
                "output": answer.outputs[0],
                "alternatives": answer.outputs,
                "warnings": answer.warnings,
            }
            outputs.append(record | (answer.transfer.document(model.card.styles) if answer.transfer else {}))
            for warning in answer.warnings:
                warn(f"Line {number}: {warning}" if text is None else warning)
        gpt2.shut_down()
    if as_json:
        return print_json({"outputs": outputs})
    for record in outputs:
        say(("\t" if text is None else "\n").join(record["alternatives"]))


@app.command(
    epilog="Example: stylevis evaluate eltec --model gender-en --split dev --limit 1000 --max-words 25"
)
def evaluate(
    name: Name,
    model_name: Annotated[
        str | None, typer.Option("--model", help="A model, as `stylevis list` shows it.")
    ] = None,
    outputs: Annotated[
        Path | None,
        typer.Option(help="Any system's outputs, a line for each row, alone or beside its source."),
    ] = None,
    split: Annotated[str, typer.Option(help="train, dev or test.")] = "test",
    limit: Annotated[
        int | None, typer.Option(min=1, help="The first N pairs, or a seeded N labelled rows.")
    ] = None,
    max_words: Annotated[
        int | None, typer.Option(min=1, help="Only inputs of at most this many words.")
    ] = None,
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
    labels: Labels = None,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Score a model, or a file of outputs, beside copying the input."""
    from stylevis import models
    from stylevis.charts import evaluation_tables as tables
    from stylevis.datasets import library
    from stylevis.evaluation import scoring as evaluation
    from stylevis.evaluation.rows import from_file, from_model, trial_for
    from stylevis.models.pgst import tables as pgst_tables
    from stylevis.runtime import hardware

    if bool(model_name) == bool(outputs):
        raise StyleVisError("Give either --model MODEL or --outputs FILE.")
    model = models.get(model_name) if model_name else None
    pgst = model if isinstance(model, models.PgstModel) else None
    if (sweep or approaches or classifiers) and not pgst:
        raise StyleVisError(
            "--sweep, --approaches and --classifiers are for PGST models only. Leave them out."
        )
    dataset, options = library.load(name).with_labels(labels), options_for(model, mode, strength)
    device = _device(device, isinstance(model, models.Gpt2Model) or (classifiers and bert_rows > 0))
    with hardware.using(device), showing_progress() as progress, jobs.turn(progress):
        if model:
            trial = trial_for(model, dataset, split, limit, max_words)
            settings = dict.fromkeys([options, *(pgst_tables.sweep() if sweep else ())])
            systems = [from_model(model, trial, each, progress) for each in settings]
        elif outputs:
            trial, *systems = from_file(outputs, dataset, split, limit, max_words)
        scored = [evaluation.evaluate(trial, system, progress) for system in systems]
        compared = pgst_tables.approaches(pgst, trial, progress) if pgst and approaches else None
        classified = (
            pgst_tables.classifiers(pgst, dataset, bert_rows, progress) if pgst and classifiers else []
        )
    if as_json:
        more: dict[str, Any] = {"sweep": [each.document() for each in scored] if sweep else None}
        more |= {"approaches": compared and tables.approaches(compared).to_dict("records")}
        return print_json(
            scored[0].document() | more | {"classifiers": list(map(asdict, classified)) or None}
        )
    print_table(tables.systems(scored).set_index("system").T.rename_axis("measure"), f"{name}: {trial}")
    if compared:
        print_table(tables.approaches(compared), "The approaches")
    if classified:
        print_table(tables.classifiers(classified), "Classifiers, by balanced accuracy")
        for row in (row for row in classified if row.precision):
            say(f"{row.classifier} ran in {row.precision}.")
    say(f"Signature: {scored[0].signature}")
