"""`stylevis train` and `transfer`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from stylevis import jobs
from stylevis.cli.console import Json, Name, Overwrite, print_json, say, showing_progress, warn
from stylevis.errors import StyleVisError
from stylevis.pretrained import GPT2

app = typer.Typer()
train = typer.Typer(
    help="Train a transfer model.",
    epilog="Example: stylevis train gpt2 bible --pairs 2000",
    no_args_is_help=True,
)
app.add_typer(train, name="train")


@train.command(epilog="Example: stylevis train gpt2 shakespeare --pairs 2000 --multitask flickr fluency")
def gpt2(
    name: Name,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    model: Annotated[
        str | None, typer.Option("--as", metavar="MODEL", help="By default, named after the dataset.")
    ] = None,
    reverse: Annotated[
        bool, typer.Option("--reverse", help="Go from the target style to the source.")
    ] = False,
    multitask: Annotated[
        list[str] | None, typer.Option(metavar="NAME...", help="Datasets to pre-train with.")
    ] = None,
    pairs: Annotated[
        int | None, typer.Option(min=1, help="At most this many training pairs of each dataset.")
    ] = None,
    base: Annotated[str, typer.Option(metavar="ID", help="A causal model's name or folder.")] = GPT2,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the pairs.")] = 1,
    full: Annotated[bool, typer.Option("--full", help="Fine-tune every weight, as the paper does.")] = False,
    level: Annotated[
        bool, typer.Option("--level", help="Level the sides' case and spacing, and ignore case in BLEU.")
    ] = False,
    extra: Annotated[Path | None, typer.Option(help="A table of more training pairs, input first.")] = None,
    test_pairs: Annotated[int, typer.Option(min=1, help="Score on at most this many test pairs.")] = 500,
    into: Annotated[Path | None, typer.Option(help="Save in this folder, and not among your models.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Fine-tune GPT-2 on a paired dataset. Run it again to resume."""
    from stylevis import files, models
    from stylevis.datasets import library
    from stylevis.datasets.readers import Options, read_paths
    from stylevis.experiments import estimate
    from stylevis.experiments.task import Task

    if more and not multitask:
        raise StyleVisError(f"Train on one dataset, or write: {name} --multitask {' '.join(more)}")
    partners = [other for other in dict.fromkeys([*(multitask or ()), *(more or ())]) if other != name]
    if multitask and not partners:
        raise StyleVisError(f"--multitask needs a dataset other than {name}.")
    task = Task(
        library.load(name), reverse, pairs, level, read_paths("extra", [extra], Options()) if extra else None
    )
    others = tuple(Task(library.load(other), pairs=pairs, level=level) for other in partners)
    model = files.check_name(model or task.model_name(bool(others)))
    if not into:
        models.check_free(model, overwrite)
    base = str(Path(base).resolve()) if Path(base).is_dir() else GPT2 if base == "gpt2" else base
    warn(estimate.describe(task, others, base, epochs, full, test_pairs))

    from stylevis.experiments import gpt2 as experiment
    from stylevis.experiments.plan import Plan

    with showing_progress() as progress, jobs.turn(progress):
        card = experiment.train(
            Plan(task, others, base, epochs, full), model, test_pairs, into, overwrite, progress
        )
    scores = card.scores
    if (left_out := task.size - card.settings.pairs) > 0:
        warn(f"{left_out:,} training pairs were too long for the model, and were left out.")
    if as_json:
        figures = {"bleu": scores.bleu, "copy_bleu": scores.copy_bleu, "gain": scores.gain}
        joint = (
            {"bleu_og": scores.bleu_og, "bleu_mt": scores.bleu, "percent_og": scores.percent_og}
            if others
            else {}
        )
        every = {**figures, **joint}
        document = {"model": model, **{key: each and each.value for key, each in every.items()}}
        intervals = {key: each and [each.low, each.high] for key, each in every.items()}
        return print_json(
            document
            | {"intervals": intervals, "settings": asdict(card.settings), "signature": scores.signature}
        )
    say(card.readme() + f"Gain over copying: {scores.gain:+.1f}.")
    if scores.bleu_og and scores.percent_og:
        say(f"BLEU-og {scores.bleu_og:.1f}, BLEU-mt {scores.bleu:.1f}, %og {scores.percent_og:.3f}.")


@app.command(epilog='Example: stylevis transfer archaic-to-modern "Whither goest thou?"')
def transfer(
    name: Annotated[str, typer.Argument(metavar="MODEL", help="A model, as `stylevis list` shows it.")],
    text: Annotated[str | None, typer.Argument(help="Without it, a text a line from standard input.")] = None,
    to: Annotated[str | None, typer.Option(metavar="STYLE", help="The style to write in.")] = None,
    method: Annotated[str, typer.Option(help="greedy, beam or sample.")] = "greedy",
    alternatives: Annotated[int, typer.Option(min=1, max=8, help="How many beams or samples to give.")] = 1,
    as_json: Json = False,
) -> None:
    """Rewrite text with a model."""
    from stylevis import models, pretrained, serving
    from stylevis.datasets.readers.decoding import decode, lines

    model = models.get(name)
    source, target = model.card.styles
    if to is not None and to.casefold() != target.casefold():
        raise StyleVisError(
            f"{name} goes only from {source} to {target}. Leave out --to, or choose another model."
        )
    texts = (
        [text]
        if text is not None
        else [line[:-1] for line in lines(decode(sys.stdin.buffer.read(), "The input", None)[0])]
    )
    if not any(each.strip() for each in texts):
        raise StyleVisError(
            "There is no text to transfer. Give one in quotes, or send lines to standard input."
        )
    outputs = []
    with showing_progress() as progress:
        pretrained.locate(model.base, progress)
        rewrites = [serving.submit(model, each, method, alternatives)[0] for each in texts]
        for number, rewrite in enumerate(rewrites, 1):
            if len(texts) > 20:
                progress("Transferring", number, len(texts))
            rewrite.wait()
            warnings = serving.warnings(model, rewrite)
            outputs.append(
                {
                    "input": rewrite.text,
                    "output": rewrite.output(),
                    "alternatives": rewrite.outputs(),
                    "warnings": warnings,
                }
            )
            for warning in warnings:
                warn(f"Line {number}: {warning}" if text is None else warning)
        serving.shut_down()
    if as_json:
        return print_json({"outputs": outputs})
    for rewrite in rewrites:
        say(("\t" if text is None else "\n").join(rewrite.outputs()))
