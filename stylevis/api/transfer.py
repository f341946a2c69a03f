"""Training or connecting a model, and rewriting text with one."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stylevis import models
from stylevis.api.datasets import Data, Pair, load, two_styles
from stylevis.api.result import Part, Result
from stylevis.errors import StyleVisError
from stylevis.models import store, training_texts
from stylevis.models.base import TransferModel
from stylevis.models.prompted.card import PromptedCard
from stylevis.models.requests import Request, Rewrite
from stylevis.options import refuse_unknown
from stylevis.progress import showing_progress, tell
from stylevis.runtime import hardware

FEW_TEXTS = 20  # which need no progress
log = logging.getLogger(__name__)


@dataclass(repr=False)
class Trained(Result):
    model: TransferModel

    @property
    def name(self) -> str:
        return self.model.card.name

    def document(self) -> dict[str, Any]:
        return self.model.card.to_dict()

    def parts(self) -> list[str]:
        return [self.model.card.summary()]


def as_model(model: str | Trained) -> TransferModel:
    return model.model if isinstance(model, Trained) else models.get(model)


def train(
    kind: str,
    data: Data,
    *,
    save_as: str | None = None,
    labels: Pair | None = None,
    into: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Trained:
    """Train a transfer model, and save it among your models.

    Args:
        kind: Such as gpt2, pgst or rules. `stylevis train KIND --help` lists its `options`.
        save_as: The model's name. By default, it is named after the dataset.
        into: Save it in this folder, and not among your models.
    """
    training_class = models.training_of(kind)
    refuse_unknown(options, training_class.options.model_fields)
    settings = training_class.options.settings(options)
    training = training_class(
        two_styles(data, labels), settings, save_as, Path(into).expanduser() if into else None, overwrite
    )
    training.refuse_early()
    if estimate := training.estimate():
        tell(estimate)
    with showing_progress() as progress:
        return Trained(models.read(training.run(progress)))


def connect(
    name: str,
    *,
    url: str,
    served_as: str,
    to: str,
    examples: Data | None = None,
    key_variable: str | None = None,
    overwrite: bool = False,
) -> Trained:
    """Register a language model that is asked for a style by prompt. Text then leaves for its address.

    Args:
        name: What to call it here.
        url: An OpenAI-compatible address, usually ending in /v1.
        served_as: The model's name at that address.
        to: The target style, in words.
        examples: Show the model a few of this dataset's train rows.
        key_variable: The environment variable that holds the key.
    """
    card = PromptedCard.of(
        name, url, served_as, to, None if examples is None else load(examples), key_variable or ""
    )
    with store.saving(name, None, overwrite) as folder:
        card.write(folder)
        training_texts.write(folder, [text for example in card.examples for text in example if text])
    return Trained(models.get(name))


@dataclass(repr=False)
class Transfers(Result):
    _styles: tuple[str, str]
    _rewrites: list[Rewrite]
    _is_one_text: bool

    @property
    def outputs(self) -> list[str]:
        return [rewrite.output for rewrite in self._rewrites]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.document()["outputs"]).drop(columns=["words", "rules"], errors="ignore")

    def document(self) -> dict[str, Any]:
        return {"outputs": [rewrite.to_dict(self._styles) for rewrite in self._rewrites]}

    def parts(self) -> Iterator[Part]:
        yield self.table[["input", "output"]]

    def at_a_terminal(self) -> Iterator[str]:
        """Yield only the outputs, so that a pipe gets a line for each line that it sent."""
        for alternatives in self.table["alternatives"]:
            yield ("\n" if self._is_one_text else "\t").join(alternatives)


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
    rewrites = []
    with hardware.using(hardware.allowed(device, chosen.uses_gpu(settings))), showing_progress() as progress:
        chosen.prepare(settings, progress)
        tickets = [chosen.submit(Request(text, target), settings) for text in every]
        for number, ticket in enumerate(tickets, 1):
            if len(every) > FEW_TEXTS:
                progress("Transferring", number, len(every))
            rewrites.append(ticket.answer(None).checked())
    if all(rewrite.failure for rewrite in rewrites if rewrite.text.strip()):
        raise StyleVisError(next(rewrite.failure for rewrite in rewrites if rewrite.failure))
    for number, rewrite in enumerate(rewrites, 1):
        for warning in filter(None, [rewrite.failure, *rewrite.warnings]):
            log.warning(warning if isinstance(texts, str) else f"Line {number}: {warning}")
    return Transfers(chosen.card.styles, rewrites, isinstance(texts, str))
