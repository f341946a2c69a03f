"""`stylevis train`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from stylevis.cli.console import Json, Labels, Name, Overwrite, print_json, say, showing_progress, warn
from stylevis.errors import StyleVisError
from stylevis.runtime import jobs
from stylevis.runtime.pretrained import GPT2

app = typer.Typer()
train = typer.Typer(
    help="Train a transfer model.",
    epilog="Example: stylevis train gpt2 bible --pairs 2000",
    no_args_is_help=True,
)
app.add_typer(train, name="train")
ModelName = Annotated[
    str | None, typer.Option("--as", metavar="MODEL", help="By default, named after the dataset.")
]
Device = Annotated[
    str | None,
    typer.Option(help="auto, cpu, cuda or mps. By default STYLEVIS_DEVICE, or a GPU if one works."),
]
Into = Annotated[Path | None, typer.Option(help="Save in this folder, and not among your models.")]


@train.command(epilog="Example: stylevis train gpt2 shakespeare --pairs 2000 --multitask flickr fluency")
def gpt2(
    name: Name,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    model: ModelName = None,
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
    device: Device = None,
    into: Into = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Fine-tune GPT-2 on a paired dataset. Run it again to resume."""
    from stylevis import files, models
    from stylevis.datasets import library
    from stylevis.datasets.readers import Options, read_paths
    from stylevis.datasets.trainable import obstacles_together
    from stylevis.models.gpt2 import estimate
    from stylevis.models.gpt2.task import Task
    from stylevis.runtime import hardware

    if more and not multitask:
        raise StyleVisError(f"Train on one dataset, or write: {name} --multitask {' '.join(more)}")
    partners = [other for other in dict.fromkeys([*(multitask or ()), *(more or ())]) if other != name]
    if multitask and not partners:
        raise StyleVisError(f"--multitask needs a dataset other than {name}.")
    task = Task(
        library.load(name), reverse, pairs, level, read_paths("extra", [extra], Options()) if extra else None
    )
    others = tuple(Task(library.load(other), pairs=pairs, level=level) for other in partners)
    for other in others:
        for reason in obstacles_together(task.dataset.info, other.dataset.info):
            warn(f"{other.dataset.name} is unlikely to help {name}: {reason}.")
    model = files.check_name(model or task.model_name(bool(others)))
    if not into:
        models.check_free(model, overwrite)
    base = str(Path(base).resolve()) if Path(base).is_dir() else GPT2 if base == "gpt2" else base
    warn(estimate.describe(task, others, base, epochs, full, test_pairs))

    from stylevis.models.gpt2 import finetuning as experiment
    from stylevis.models.gpt2.plan import Plan

    with hardware.using(device), showing_progress() as progress, jobs.turn(progress):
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


@train.command(epilog="Example: stylevis train pgst eltec --as novels --rows 100000")
def pgst(
    name: Name,
    model: ModelName = None,
    vectors: Annotated[
        Path | None, typer.Option(help="A fastText .bin or .vec. By default, trained on the corpus.")
    ] = None,
    subwords: Annotated[
        bool, typer.Option("--subwords", help="Train the vectors with fastText's character n-grams.")
    ] = False,
    rows: Annotated[
        int | None, typer.Option(min=1, help="At most this many training rows. By default 400,000.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Of the sentence classifier. By default 3.")
    ] = None,
    paper_settings: Annotated[
        bool,
        typer.Option(
            "--paper-settings", help="Every row, 10 epochs, and the paper's vectors and embeddings."
        ),
    ] = False,
    labels: Labels = None,
    citation: Annotated[str, typer.Option(help="The data's source, for the card.")] = "",
    licence: Annotated[str, typer.Option(help="The data's licence, for the card.")] = "",
    into: Into = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train PGST on a dataset with two styles."""
    from stylevis import files, models
    from stylevis.datasets import library
    from stylevis.models.pgst import training as experiment
    from stylevis.models.pgst.recipe import PAPER, Recipe
    from stylevis.runtime import hardware

    dataset = library.load(name).with_labels(labels)
    model = files.check_name(model or f"{name[:70]}-pgst")
    if not into:
        models.check_free(model, overwrite)
    if vectors and not vectors.is_file():
        raise StyleVisError(f"There is no file {vectors}. Give --vectors a fastText .bin or .vec file.")
    usual, credit = PAPER if paper_settings else Recipe(), dataset.info.credit
    recipe = replace(usual, rows=rows or usual.rows, epochs=epochs or usual.epochs)
    recipe = replace(recipe, subwords=subwords or usual.subwords, vectors_file=str(vectors or ""))
    credit = replace(credit, citation=citation or credit.citation, licence=licence or credit.licence)
    with hardware.using("cpu"), showing_progress() as progress, jobs.turn(progress):
        card = experiment.train(dataset, recipe, model, credit, into, overwrite, progress)
    if not as_json:
        return say(card.readme().rstrip())
    usual_score, unseen = card.classifier.usual, card.classifier.unseen_groups
    scores = {"accuracy": usual_score.value, "accuracy_unseen_groups": unseen and unseen.value}
    print_json({"model": model, "classifier": scores, "settings": asdict(card.recipe), "rows": card.rows})
