"""`stylevis train gpt2`: fine-tuning alone or after the paper's multi-task pre-training, and scoring the result."""

import json
import logging
import tempfile
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from stylevis import files, paths, progress
from stylevis.datasets import library
from stylevis.datasets.readers import read_pairs
from stylevis.datasets.trainable import obstacles_together
from stylevis.errors import StyleVisError
from stylevis.evaluation import bootstrap
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.metrics.bleu import Bleu
from stylevis.evaluation.systems import COPY, System
from stylevis.models import training_texts
from stylevis.models.base import Training
from stylevis.models.gpt2.card import Gpt2Card, PairStatistics, Recipe, Scores
from stylevis.models.gpt2.data import DEV_PAIRS, EXTRA_REPEATS, Task, oversample
from stylevis.models.guard import Guard
from stylevis.models.passages import Passage
from stylevis.options import Names, Options, option
from stylevis.runtime import pretrained, results
from stylevis.runtime.pretrained import GPT2
from stylevis.terms import TERMS
from stylevis.version import SEED

if TYPE_CHECKING:
    from stylevis.models.gpt2.trainer import History, Run

CURVE_POINTS = 60
FEATURE_SAMPLE = 2000  # pairs, for the card's feature means
_CHARACTERS_A_SECOND = 900  # GPT-2 with LoRA on two cores, until this machine's speed is known
_FULL_SLOWDOWN = 3
_SCORING_COST = 0.7  # of a pair, relative to training on it
log = logging.getLogger(__name__)


class FineTuningOptions(Options):
    pairs: int | None = option(None, "Pairs", "At most this many training pairs of each dataset.", ge=1)
    epochs: int = option(1, "Epochs", "Passes over the pairs.", ge=1)
    reverse: bool = option(False, "Reverse", "Go from the target style to the source.")
    level: bool = option(
        False,
        "Normalise case and spacing",
        "Make the sides' case and spacing alike, and ignore case in BLEU.",
    )
    extra: Path | None = option(None, "More pairs", "A table of more pairs, input first.", on_page=False)
    extra_repeats: int = option(
        EXTRA_REPEATS, "Repeats", "How often an epoch sees each extra pair.", ge=1, on_page=False
    )
    test_pairs: int = option(500, "Test pairs", "Score it on at most this many pairs.", ge=1, on_page=False)
    device: str | None = option(None, "Device", TERMS["device"], on_page=False)


class Gpt2TrainingOptions(FineTuningOptions):
    multitask: Names | None = option(None, "Pre-train together with", "Datasets to pre-train with.")
    base: str = option(GPT2, "Base model", "A causal model's name or folder.", may_be_path=True)
    full: bool = option(False, "All weights", "Fine-tune every weight, as the datasets paper does.")
    rank: int = option(8, "Adapter size", "The rank of the LoRA adapter.", ge=1, le=256, on_page=False)


class FineTuning(Training):
    """Fine-tuning a pretrained model on pairs, scoring it beside copying, and writing its card."""

    card_class: ClassVar[type[Gpt2Card]] = Gpt2Card
    is_scored_guarded: ClassVar[bool] = False  # as `evaluate` scores it

    @property
    @abstractmethod
    def full(self) -> bool:
        """Say whether every weight is trained."""

    @abstractmethod
    def single_run(self) -> "Run":
        """Return the run on this task alone, after refusing a base that cannot be trained."""

    @cached_property
    def task(self) -> Task:
        settings = {name: self.settings[name] for name in ("reverse", "pairs", "level", "extra_repeats")}
        extra = read_pairs(Path(self.settings["extra"])) if self.settings["extra"] else None
        return Task(self.dataset, extra=extra, **settings)

    @cached_property
    def guard(self) -> Guard:
        return Guard.learn(self.task.train(), self.dataset.info)

    @cached_property
    def partners(self) -> list[Task]:
        asked = self.settings.get("multitask") or []
        names = [name for name in dict.fromkeys(asked) if name != self.dataset.name]
        if asked and not names:
            raise StyleVisError(
                f"There is no partner to train with. --multitask needs a dataset other than {self.dataset.name}."
            )
        return [Task(library.load(name), pairs=self.task.pairs, level=self.task.level) for name in names]

    @property
    def base(self) -> str:
        return pretrained.canonical(self.settings["base"])

    def default_name(self) -> str:
        name = f"{self.dataset.name[:55]}-{self.kind}"
        if self.task.reverse:
            name += "-reverse"
        if self.partners:
            name += "-multitask"
        return name

    def texts(self) -> Iterable[str]:
        parts = [training_texts.texts_of(task.dataset) for task in (self.task, *self.partners)]
        if self.task.extra:
            parts.append(training_texts.texts_of(self.task.extra, None))
        return chain(*parts)

    def measured_speed(self) -> float | None:
        """Return the characters a second of this machine's last run on the same base."""
        return _measured_speeds().get(f"{self.base}:{self.full}")

    def estimate(self) -> str:
        task, epochs, full = self.task, self.settings["epochs"], self.full
        test_pairs = min(self.settings["test_pairs"], task.dataset.info.splits["test"])
        characters = _mean_length(task) * (task.size * epochs + _SCORING_COST * test_pairs)
        if self.partners:  # the task is trained twice, and the mixture once
            tasks = [task, *self.partners]
            mixture = max(each.size for each in tasks) * sum(map(_mean_length, tasks))
            characters = 2 * characters + mixture * epochs
        speed = self.measured_speed()
        minutes = characters / (speed or _CHARACTERS_A_SECOND / (_FULL_SLOWDOWN if full else 1)) / 60
        duration = f"{minutes / 60:.1f} hours" if minutes > 100 else f"{max(1, round(minutes))} min"
        basis = "at the speed of your last run" if speed else "for GPT-2 on two cores"
        return (
            f"Training on {task.size:,} pairs of {task.dataset.name} should take about {duration}, {basis}."
        )

    def train(self) -> None:
        single, task, settings = self.single_run(), self.task, self.settings
        for partner in self.partners:
            for reason in obstacles_together(task.dataset.info, partner.dataset.info):
                log.warning("%s is unlikely to help %s: %s.", partner.dataset.name, task.dataset.name, reason)
        multitask = _after_pre_training(single, [task, *self.partners]) if self.partners else None
        scores = _score(
            single, multitask, task, settings["test_pairs"], self.guard if self.is_scored_guarded else None
        )
        run = multitask or single
        _, history = run.finish()
        _record_speed(run, history.seconds)
        if history.too_long:
            log.warning(
                f"{history.too_long:,} training pairs were too long for the model, and were left out."
            )

        progress.report("Writing the card")
        recipe = Recipe(
            **{name: settings[name] for name in ("epochs", "reverse", "level")},
            full=run.full,
            rank=run.rank,
            base=self.base,
            pairs=task.size - history.too_long,
            extra_pairs=len(task.extra or ()),
            multitask=[partner.dataset.name for partner in self.partners],
            seed=SEED,
        )
        sample = task.rows("train", FEATURE_SAMPLE)
        sides = ("target", "source") if task.reverse else ("source", "target")
        card = self.card_class(
            **self.card_fields(),
            settings=recipe,
            scores=scores,
            humans=PairStatistics.of(task.dataset, *(sample[side].tolist() for side in sides)),
            curves=_curves(history),
            seconds=round(history.seconds),
        )
        with self.saving() as folder:
            run.save(folder)
            self.guard.write(folder)
            card.write(folder)


class Gpt2Training(FineTuning):
    kind = "gpt2"
    help = "Fine-tune GPT-2 on a paired dataset. Run it again to resume."
    example = "shakespeare --pairs 2000 --multitask flickr fluency"
    options = Gpt2TrainingOptions

    @property
    def full(self) -> bool:
        return bool(self.settings["full"])

    def single_run(self) -> "Run":
        from stylevis.models.gpt2.trainer import Run

        _check_base(self.base)
        task, settings = self.task, self.settings
        return Run(self.base, task.train(), task.dev(), settings["epochs"], self.full, settings["rank"])


def _check_base(base: str) -> None:
    """Refuse a base whose work is not done by plain linear layers. Only its config is downloaded for this."""
    import torch
    import transformers

    config, kind = pretrained.config(base), ""
    if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        kind = "not a causal language model"
    # A config that builds no model fails again when the base is loaded, and that says why.
    with suppress(Exception), torch.device("meta"):
        for name, module in transformers.AutoModelForCausalLM.from_config(config).named_modules():
            if "expert" in name or "moe" in name.split("."):
                kind = "a mixture-of-experts model"
            elif "Mamba" in type(module).__name__ or "Rwkv" in type(module).__name__:
                kind = "a state-space or recurrent model"
    if kind:
        raise StyleVisError(
            f"{base} is {kind} ({config.model_type}), which StyleVis cannot train. Give --base a dense causal "
            "transformer, such as GPT-2 or Llama."
        )


def _after_pre_training(run: "Run", tasks: list[Task]) -> "Run":
    """Return the run, preceded by one on all tasks. They are sorted, so that each can reuse that pre-training."""
    tasks = sorted(tasks, key=lambda task: task.dataset.info.fingerprint)
    dev = [pair for task in tasks for pair in task.dev()[: max(1, DEV_PAIRS // len(tasks))]]
    return replace(run, after=replace(run, train=oversample([task.train() for task in tasks]), dev=dev))


def _score(
    single: "Run", multitask: "Run | None", task: Task, test_pairs: int, guard: Guard | None
) -> Scores:
    """Finish the runs, and score them by the BLEU of `stylevis evaluate`."""
    rows, bleu = task.test(test_pairs), Bleu()
    systems = [System(COPY, rows.inputs), _system(single, rows.inputs, guard, "Training")]
    if multitask:
        systems.append(_system(multitask, rows.inputs, guard, "Fine-tuning the pre-trained model"))
    sums = bootstrap.resampled_sums([bleu.measure(rows, system) for system in systems], rows.inputs)
    copy, og, final = (bleu.aggregate(sums[at]) for at in (0, 1, -1))
    settings = [bleu.signature(rows), "guard:yes"] if guard else [bleu.signature(rows)]
    return Scores(
        test_pairs=len(rows.inputs),
        signature="|".join([*settings, f"data:{task.dataset.info.fingerprint}", f"seed:{SEED}"]),
        bleu=Estimate.of(final),
        copy_bleu=Estimate.of(copy),
        gain=Estimate.of(final - copy),
        bleu_og=Estimate.of(og) if multitask else None,
        percent_og=Estimate.of(final / og) if multitask and np.all(og > 0) else None,
    )


def _system(run: "Run", inputs: list[str], guard: Guard | None, stage: str) -> System:
    """Finish a run, and transfer the inputs as a user would: sentence by sentence, with the weights as saved."""

    def compute() -> System:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            run.save(Path(folder))
            (guard or Guard()).write(Path(folder))
            passages = [Passage(Path(folder), text, guarded=bool(guard)) for text in inputs]
            engine = run.decoder(folder)
            engine.run([sentence for passage in passages for sentence in passage.sentences], "Scoring")
        return System(run.folder.name, [passage.rewrite().output for passage in passages])

    run.finish(stage)
    return (
        compute()
        if guard
        else results.cached(System, results.key(run.folder.name, "unguarded", inputs), compute)
    )


def _curves(history: "History") -> progress.Curves:
    parts = np.array_split(np.array(history.train), min(CURVE_POINTS, len(history.train)))
    train = [(int(part[-1, 0]), round(float(part[:, 1].mean()), 4)) for part in parts]
    return {"train": train, "dev": [(step, round(loss, 4)) for step, loss in history.dev]}


def _mean_length(task: Task) -> float:
    rows = task.rows("train", 500)
    return float(rows["source"].str.len().mean() + rows["target"].str.len().mean())


def _measured_speeds() -> dict[str, float]:
    """Return the characters trained on in a second, by base model, in this machine's last runs."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((paths.cache() / "training" / "speeds.json").read_bytes()))
    return {}


def _record_speed(run: "Run", seconds: float) -> None:
    if seconds > 10:
        characters = run.epochs * sum(len(source) + len(target) for source, target in run.train)
        speeds = _measured_speeds() | {f"{run.base}:{run.full}": characters / seconds}
        files.write_text(paths.cache() / "training" / "speeds.json", json.dumps(speeds))
