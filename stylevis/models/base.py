"""What a kind of model is. A subclass in this folder, or in a folder of its own here, is all that one needs."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from stylevis import files
from stylevis.datasets.dataset import Info
from stylevis.errors import StyleVisError
from stylevis.language.identify import identify
from stylevis.models import batching
from stylevis.models.card import Card
from stylevis.models.requests import Request, Rewrite
from stylevis.models.store import STARTERS
from stylevis.models.training import Training
from stylevis.options import Options, Settings
from stylevis.runtime import pretrained
from stylevis.runtime.tickets import Ticket

if TYPE_CHECKING:
    from stylevis.evaluation.rows import Rows

_ARABIC_SCRIPT = {"fa", "ar", "ur", "ps"}


@dataclass(frozen=True, eq=False)
class TitledTable:
    """A table that a model adds to an evaluation."""

    name: str  # its key in JSON
    heading: str
    frame: pd.DataFrame
    note: str
    records: Any  # for JSON


@dataclass(frozen=True)
class TransferModel(ABC):
    """A saved model. Making one loads nothing, and it can be sent to the worker process."""

    folder: Path
    card: Card

    kind: ClassVar[str]  # in cards and commands
    title: ClassVar[str]
    training: ClassVar[type[Training] | None] = None
    card_class: ClassVar[type[Card]] = Card
    options: ClassVar[type[Options]] = Options  # of a rewrite
    evaluation_options: ClassVar[type[Options]] = Options
    metrics: ClassVar[tuple[str, ...]] = ()  # that an evaluation shows for it, beside the usual ones
    goes_both_ways: ClassVar[bool] = False
    # If it learns from pairs in seconds: the training settings with which it is a baseline, and on offer unasked.
    instant: ClassVar[Mapping[str, Any] | None] = None
    needs_worker: ClassVar[bool] = True  # False if it answers too quickly to hold up a page
    rank: ClassVar[int] = 100  # its place in lists

    @abstractmethod
    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        """Load the model if need be, and answer each request."""

    def submit(self, request: Request, settings: Settings, owner: str = "") -> Ticket[Rewrite]:
        """Start a rewrite in another thread. Those of different owners take turns."""
        return batching.submit(self, request, settings, owner)

    # What it needs.

    def downloads(self, settings: Settings) -> tuple[str, ...]:
        """Return the pretrained models that it runs on."""
        return ()

    def prepare(self, settings: Settings) -> None:
        """Download all that it needs."""
        for name in self.downloads(settings):
            pretrained.locate(name)

    def uses_gpu(self, settings: Settings) -> bool:
        return False

    def destination(self) -> str:
        """Return where a text is sent, if it leaves StyleVis."""
        return ""

    def is_random(self, settings: Settings) -> bool:
        """Say whether asking again may give another rewrite."""
        return False

    def identity(self) -> str:
        """Return what its outputs depend on, beside the settings."""
        return self.digest

    # What it suits.

    def unsuitable(self, info: Info) -> str:
        """Return why it cannot be tried on that dataset, if it cannot."""
        name, styles = self.card.name, self.card.styles
        if self.card.language != info.language:
            return (
                f"{name} knows {self.card.language!r}, and {info.name} is in {info.language!r}. Choose a model "
                "and a dataset of one language."
            )
        if self.goes_both_ways and set(styles) != set(info.styles):
            return (
                f"{name} goes between {' and '.join(styles)}, and the styles of {info.name} are "
                f"{' and '.join(info.styles)}. Choose a model with the same two labels."
            )
        return "" if self.goes_both_ways or info.kind == "paired" else self.one_way(info)

    def one_way(self, info: Info) -> str:
        return (
            f"{self.card.name} writes in one direction, and the rows of {info.name} must each go to the other label. "
            "Choose a paired dataset, or a model that goes both ways."
        )

    def target(self, style: str | None) -> int | None:
        """Return the number of the style that the user asked for."""
        if style is None:
            return None
        name, styles = self.card.name, self.card.styles
        alike = [side for side, own in enumerate(styles) if own.casefold() == style.casefold()]
        if not self.goes_both_ways and 1 not in alike:
            raise StyleVisError(
                f"{name} goes only from {styles[0]} to {styles[1]}. Leave out --to, or choose another model."
            )
        if not alike:
            raise StyleVisError(f"{name} has no style {style!r}. Give --to {styles[0]} or --to {styles[1]}.")
        return styles.index(style) if style in styles else alike[0]

    def language_warnings(self, text: str) -> list[str]:
        language, own = identify([text], enough_letters=20), self.card.language
        # A line of Persian verse is too short to tell from its neighbours in the same script.
        if language == own or {language, own} <= _ARABIC_SCRIPT:
            return []
        return [
            f"This text looks like {language!r}, and {self.card.name} knows only {own!r}. Expect nonsense."
        ]

    # What it adds to an evaluation.

    def system_name(self, settings: Settings) -> str:
        defaults = self.options.settings({})
        changed = [f"{name} {settings[name]}" for name in defaults if settings[name] != defaults[name]]
        return ", ".join([self.card.name, *changed])

    def signature(self, settings: Settings) -> str:
        """Return what a score's signature must say of how the outputs were made."""
        return ""

    def variants(self, settings: Settings) -> list[Settings]:
        """Return the settings to score it with. Those given hold its evaluation options too."""
        return [settings]

    def further_tables(self, rows: "Rows", settings: Settings) -> list[TitledTable]:
        return []

    # The same for every kind.

    @property
    def is_starter(self) -> bool:
        return self.folder.parent == STARTERS

    @property
    def examples(self) -> list[str]:
        """Return sentences to try a starter on."""
        if not self.is_starter:
            return []
        return list(json.loads((STARTERS / "examples.json").read_bytes()).get(self.folder.name, []))

    @cached_property
    def digest(self) -> str:
        """Return what changes when the model is trained again."""
        return files.digest((self.folder / "card.json").read_text("utf-8"))
