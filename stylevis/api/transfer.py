"""Training or connecting a model, and rewriting text with one."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stylevis import models, progress
from stylevis.api.datasets import Data, Pair, load, two_styles
from stylevis.api.result import Result
from stylevis.datasets.conditions import Where
from stylevis.errors import StyleVisError
from stylevis.models import store, training_texts
from stylevis.models.base import TransferModel
from stylevis.models.checkpoints.card import CheckpointCard
from stylevis.models.lines import Lines
from stylevis.models.prompted import PromptedCard
from stylevis.models.requests import Request
from stylevis.options import refuse_unknown
from stylevis.progress import tell
from stylevis.runtime import hardware

FEW_TEXTS = 20  # which need no progress
AT_ONCE = 256  # texts in a model's queue, which is enough to keep its batches full
log = logging.getLogger(__name__)


@dataclass(repr=False)
class Trained(Result):
    name: str
    model: TransferModel

    @classmethod
    def of(cls, model: TransferModel) -> "Trained":
        return cls(model.card.to_dict(), [model.card.summary()], model.card.name, model)


def as_model(model: str | Trained) -> TransferModel:
    return model.model if isinstance(model, Trained) else models.get(model)


@progress.shown()
def train(
    kind: str,
    data: Data,
    *,
    save_as: str | None = None,
    where: Where = (),
    labels: Pair | None = None,
    into: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Trained:
    """Train a transfer model, and save it among your models.

    Args:
        kind: Such as gpt2, seq2seq, pgst or rules. `stylevis train KIND --help` lists its `options`.
        save_as: The model's name. By default, it is named after the dataset.
        into: Save it in this folder, and not among your models.
    """
    training_class = models.training_of(kind)
    refuse_unknown(options, training_class.options.model_fields)
    settings = training_class.options.settings(options)
    training = training_class(
        two_styles(data, labels, where),
        settings,
        save_as,
        Path(into).expanduser() if into else None,
        overwrite,
    )
    training.refuse_early()
    if estimate := training.estimate():
        tell(estimate)
    return Trained.of(models.read(training.run()))


def connect(
    name: str,
    *,
    to: str,
    checkpoint: str | os.PathLike[str] | None = None,
    prefix: str | None = None,
    url: str | None = None,
    served_as: str | None = None,
    examples: Data | None = None,
    key_variable: str | None = None,
    overwrite: bool = False,
) -> Trained:
    """Register a Hugging Face checkpoint that runs here, or a language model at an address that text is sent to.

    Args:
        name: What to call it here.
        to: The target style, in words.
        checkpoint: An encoder-decoder or a causal model, by its name at Hugging Face or its folder.
        prefix: What a checkpoint reads before each sentence. A {text} in it marks the sentence's place.
        url: An OpenAI-compatible address, usually ending in /v1.
        served_as: The model's name at that address.
        examples: Show the model at that address a few of this dataset's train rows.
        key_variable: The environment variable that holds the key.
    """
    if (checkpoint is None) == (url is None):
        raise StyleVisError("Give either --checkpoint, or --url with --served-as.")
    store.check_free(name, overwrite)
    if checkpoint is not None:
        if served_as or key_variable or examples is not None:
            raise StyleVisError("--served-as, --examples and --key-variable go with --url. Leave them out.")
        with progress.shown():
            local = CheckpointCard.of(name, os.fspath(checkpoint), to, prefix or "")
        with store.saving(name, None, overwrite) as folder:
            local.write(folder)
            training_texts.write(folder, [])
        return Trained.of(models.get(name))
    if prefix is not None:
        raise StyleVisError("--prefix goes with --checkpoint. Leave it out.")
    dataset = None if examples is None else load(examples)
    card = PromptedCard.of(name, url or "", served_as or "", to, dataset, key_variable or "")
    with store.saving(name, None, overwrite) as folder:
        card.write(folder)
        training_texts.write(folder, [text for example in card.examples for text in example if text])
    return Trained.of(models.get(name))


@dataclass(repr=False)
class Transfers(Result):
    outputs: list[str]
    table: pd.DataFrame


@progress.shown()
def transfer(
    model: str | Trained,
    texts: str | Iterable[str],
    *,
    to: str | None = None,
    device: str | None = None,
    **options: Any,
) -> Transfers:
    """Rewrite text with a model.

    The `options` are the model's own, such as `method=` for GPT-2 and `mode=` for PGST.

    Args:
        model: A model, as `stylevis list` shows it.
        texts: What to rewrite. Without it, the command reads a text from each line of standard input.
        to: The target style. By default, for PGST, the one that the text is not in.
    """
    chosen, every = as_model(model), [texts] if isinstance(texts, str) else list(texts)
    [settings] = models.settings_for([chosen], options)
    target = chosen.target(to)
    for number, text in enumerate(every, 1):
        if not isinstance(text, str):
            raise StyleVisError(f"Text {number} is {text!r}. Give a string for each.")
    if not any(text.strip() for text in every):
        raise StyleVisError(
            "There is no text to transfer. Give one in quotes, or send lines to standard input."
        )
    lines = Lines(every, lambda text: chosen.submit(Request(text, target), settings), AT_ONCE)
    with hardware.using(hardware.allowed(device, chosen.uses_gpu(settings))):
        chosen.prepare(settings)
        try:
            while lines.remaining:
                lines.advance(wait=0.25)
                if len(every) > FEW_TEXTS:
                    progress.report("Transferring", len(every) - lines.remaining, len(every))
        finally:
            lines.give_up("It was interrupted.")
    rewrites = lines.answered()
    if all(rewrite.failure for rewrite in rewrites if rewrite.text.strip()):
        raise StyleVisError(next(rewrite.failure for rewrite in rewrites if rewrite.failure))
    for number, rewrite in enumerate(rewrites, 1):
        for warning in filter(None, [rewrite.failure, *rewrite.warnings]):
            log.warning(warning if isinstance(texts, str) else f"Line {number}: {warning}")
    records = [rewrite.to_dict(chosen.card.styles) for rewrite in rewrites]
    table = pd.DataFrame(records).drop(columns=["words", "rules"], errors="ignore")
    return Transfers({"outputs": records}, [table[["input", "output"]]], list(table["output"]), table)
