"""`stylevis train gpt2`: fine-tuning alone, or after the paper's multi-task pre-training."""

import logging
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path

from stylevis import progress
from stylevis.datasets import library
from stylevis.datasets.readers import read_pairs
from stylevis.datasets.trainable import obstacles_together
from stylevis.errors import StyleVisError
from stylevis.models import training_texts
from stylevis.models.base import Training
from stylevis.models.gpt2 import bases, estimate
from stylevis.models.gpt2.card import Gpt2Card, Recipe
from stylevis.models.gpt2.task import EXTRA_REPEATS, Task
from stylevis.models.human_changes import SAMPLE, HumanChanges
from stylevis.options import Names, Options, option
from stylevis.runtime.pretrained import GPT2
from stylevis.terms import TERMS
from stylevis.version import SEED

log = logging.getLogger(__name__)


class Gpt2TrainingOptions(Options):
    pairs: int | None = option(None, "Pairs", "At most this many training pairs of each dataset.", ge=1)
    epochs: int = option(1, "Epochs", "Passes over the pairs.", ge=1)
    multitask: Names | None = option(None, "Pre-train together with", "Datasets to pre-train with.")
    base: str = option(GPT2, "Base model", "A causal model's name or folder.", may_be_path=True)
    reverse: bool = option(False, "Reverse", "Go from the target style to the source.")
    full: bool = option(False, "All weights", "Fine-tune every weight, as the datasets paper does.")
    level: bool = option(
        False,
        "Normalise case and spacing",
        "Make the sides' case and spacing alike, and ignore case in BLEU.",
    )
    extra: Path | None = option(None, "More pairs", "A table of more pairs, input first.", on_page=False)
    extra_repeats: int = option(
        EXTRA_REPEATS, "Repeats", "How often an epoch sees each extra pair.", ge=1, on_page=False
    )
    rank: int = option(8, "Adapter size", "The rank of the LoRA adapter.", ge=1, le=256, on_page=False)
    test_pairs: int = option(500, "Test pairs", "Score it on at most this many pairs.", ge=1, on_page=False)
    device: str | None = option(None, "Device", TERMS["device"], on_page=False)


class Gpt2Training(Training):
    kind = "gpt2"
    help = "Fine-tune GPT-2 on a paired dataset. Run it again to resume."
    example = "shakespeare --pairs 2000 --multitask flickr fluency"
    options = Gpt2TrainingOptions

    @cached_property
    def task(self) -> Task:
        settings = self.settings
        extra = read_pairs(Path(settings["extra"])) if settings["extra"] else None
        return Task(
            self.dataset,
            settings["reverse"],
            settings["pairs"],
            settings["level"],
            extra,
            settings["extra_repeats"],
        )

    @cached_property
    def partners(self) -> list[Task]:
        asked = self.settings["multitask"] or []
        names = [name for name in dict.fromkeys(asked) if name != self.dataset.name]
        if asked and not names:
            raise StyleVisError(
                f"There is no partner to train with. --multitask needs a dataset other than {self.dataset.name}."
            )
        return [Task(library.load(name), pairs=self.task.pairs, level=self.task.level) for name in names]

    @property
    def base(self) -> str:
        base: str = self.settings["base"]
        if Path(base).is_dir():
            return str(Path(base).resolve())
        return GPT2 if base == "gpt2" else base

    def default_name(self) -> str:
        name = f"{self.dataset.name[:55]}-gpt2"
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

    def estimate(self) -> str:
        settings = self.settings
        return estimate.describe(
            self.task, self.partners, self.base, settings["epochs"], settings["full"], settings["test_pairs"]
        )

    def train(self) -> None:
        from stylevis.models.gpt2 import finetuning
        from stylevis.models.gpt2.runs import Run

        task, base, epochs, full = self.task, self.base, self.settings["epochs"], self.settings["full"]
        for partner in self.partners:
            for reason in obstacles_together(task.dataset.info, partner.dataset.info):
                log.warning("%s is unlikely to help %s: %s.", partner.dataset.name, task.dataset.name, reason)
        bases.check(base)
        alone = Run(base, task.train(), task.dev(), epochs, full, self.settings["rank"])
        together = finetuning.after_pre_training(alone, [task, *self.partners]) if self.partners else None
        scores = finetuning.score(alone, together, task, self.settings["test_pairs"])
        kept = together or alone
        _, history = kept.finish()
        characters = epochs * sum(len(source) + len(target) for source, target in kept.train)
        estimate.record(base, full, characters, history.seconds)
        if history.too_long:
            log.warning(
                "%s training pairs were too long for the model, and were left out.", f"{history.too_long:,}"
            )

        progress.report("Writing the card")
        recipe = Recipe(
            base=base,
            pairs=task.size - history.too_long,
            epochs=epochs,
            full=full,
            reverse=task.reverse,
            level=task.level,
            extra_pairs=len(task.extra or ()),
            multitask=[partner.dataset.name for partner in self.partners],
            seed=SEED,
            rank=alone.rank,
        )
        sample = task.rows("train", SAMPLE)
        sides = ("target", "source") if task.reverse else ("source", "target")
        card = Gpt2Card(
            **self.card_fields(),
            settings=recipe,
            scores=scores,
            humans=HumanChanges.of(task.dataset, *(sample[side].tolist() for side in sides)),
            curves=finetuning.curves(history),
            seconds=round(history.seconds),
        )
        with self.saving() as folder:
            finetuning.write_weights(kept, folder)
            card.write(folder)
