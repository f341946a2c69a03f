"""The interface of a kind of model: a `TransferModel` and its `Training`, in any file or folder of this package."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from stylevis import files
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError
from stylevis.language.identify import identify
from stylevis.models import guard as guards
from stylevis.models import store, training_texts
from stylevis.models.guard import Guard
from stylevis.models.requests import Request, Rewrite
from stylevis.models.store import STARTERS, Card
from stylevis.options import Options, Settings, option
from stylevis.runtime import hardware, pretrained, worker
from stylevis.runtime.tickets import Ticket, TicketState, failure

if TYPE_CHECKING:
    from stylevis.evaluation.rows import Rows


@dataclass(frozen=True)
class Training(ABC):
    """One request to train a model. Each kind states its options and its work in a subclass."""

    dataset: Dataset
    settings: Settings
    save_as: str | None = None
    into: Path | None = None  # a folder, in place of the user's models
    overwrite: bool = False

    kind: ClassVar[str]
    help: ClassVar[str]
    example: ClassVar[str] = "bible"  # what follows `stylevis train KIND`
    options: ClassVar[type[Options]] = Options  # with one named `device`, it may use a GPU
    takes_turns: ClassVar[bool] = True  # with other heavy work

    @abstractmethod
    def train(self) -> None:
        """Write the weights and the card to the folder that `saving` gives."""

    def check(self) -> None:  # noqa: B027
        """Refuse, before any long work, what cannot be trained."""

    def estimate(self) -> str:
        """Return how long it will take."""
        return ""

    def default_name(self) -> str:
        return f"{self.dataset.name[:70]}-{self.kind}"

    @property
    def name(self) -> str:
        return self.default_name() if self.save_as is None else self.save_as

    def refuse_early(self) -> None:
        files.check_name(self.name)
        if not self.into:
            store.check_free(self.name, self.overwrite)
        else:
            files.check_writable([self.into / self.name], self.overwrite)
        self.check()

    def run(self) -> Path:
        """Train the model, and return its folder."""
        self.refuse_early()
        if self.takes_turns:
            with hardware.using(self.settings.get("device", "cpu")), hardware.turn():
                self.train()
        else:
            self.train()
        return store.place(self.name, self.into)

    def texts(self) -> Iterable[str]:
        """Return every text that it may learn from."""
        return training_texts.texts_of(self.dataset)

    @contextmanager
    def saving(self) -> Iterator[Path]:
        with store.saving(self.name, self.into, self.overwrite) as folder:
            yield folder
            training_texts.write(folder, self.texts())

    def card_fields(self) -> dict[str, Any]:
        """Return the fields that every card has."""
        info = self.dataset.info
        source, target = info.styles
        return {
            "name": self.name,
            "kind": self.kind,
            "styles": (target, source) if self.settings.get("reverse") else (source, target),
            "language": info.language,
            "dataset": info.name,
            "fingerprint": info.fingerprint,
            "credit": info.credit,
            "offensive": info.offensive,
        }


_ARABIC_SCRIPT = {"fa", "ar", "ur", "ps"}


@dataclass(frozen=True, eq=False)
class TitledTable:
    """A table that a model adds to an evaluation."""

    name: str  # its key in JSON
    heading: str
    frame: pd.DataFrame
    note: str
    records: Any  # for JSON


def guard_option(**page: Any) -> Any:
    """Return the option `guard`, which every kind of model that ships has."""
    description = (
        "Undo an edit that may change the meaning, and say so. In a score or a study, only a starter is guarded by "
        "default."
    )
    return option(True, "Guard the meaning", description, **page)


class RewriteOptions(Options):
    guard: bool = guard_option()


@dataclass(frozen=True)
class TransferModel(ABC):
    """A saved model. Making one loads nothing, and it can be sent to the worker process."""

    folder: Path
    card: Card

    kind: ClassVar[str]  # in cards and commands
    title: ClassVar[str]
    training: ClassVar[type[Training] | None] = None
    card_class: ClassVar[type[Card]] = Card
    options: ClassVar[type[Options]] = RewriteOptions
    evaluation_options: ClassVar[type[Options]] = Options
    metrics: ClassVar[tuple[str, ...]] = ()  # that an evaluation shows for it, beside the usual ones
    goes_both_ways: ClassVar[bool] = False
    # A kind that trains in seconds gives the settings with which it is trained on demand, as a baseline.
    instant: ClassVar[Mapping[str, Any] | None] = None
    needs_worker: ClassVar[bool] = True  # False if it answers too quickly to hold up a page
    rank: ClassVar[int] = 100  # its place in lists

    @abstractmethod
    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        """Load the model if need be, and answer each request."""

    def submit(self, request: Request, settings: Settings, owner: str = "") -> Ticket[Rewrite]:
        """Start a rewrite in another thread. Requests from different owners take turns."""
        with worker.lane(self.kind, lambda: _Batches(self.kind)) as lane:
            return lane.submit(self, request, settings, owner)

    def downloads(self, settings: Settings) -> tuple[str, ...]:
        """Return the pretrained models that it and its guard run on."""
        needs_entailment = (
            settings.get("guard") and self.card.language in ("en", "") and self.guard.min_entailment
        )
        return (pretrained.ENTAILMENT,) if needs_entailment else ()

    @property
    def guard(self) -> Guard:
        return guards.load(self.folder)

    def guarded(self, rewrite: Rewrite, settings: Settings) -> Rewrite:
        """Return the rewrite after the guard has checked it, if the settings ask for that."""
        if not settings.get("guard") or rewrite.failure:
            return rewrite
        outputs, message = self.guard.check(rewrite.text, rewrite.outputs, self.card.language)
        return replace(rewrite, outputs=outputs, warnings=[*rewrite.warnings, *filter(None, [message])])

    def prepare(self, settings: Settings) -> None:
        """Download all that it needs."""
        for name in self.downloads(settings):
            pretrained.locate(name)

    def uses_gpu(self, settings: Settings) -> bool:
        return False

    def destination(self) -> str:
        """Return where a text is sent, if it leaves StyleVis."""
        return ""

    def identity(self) -> str:
        """Return what its outputs depend on, beside the settings."""
        return self.digest

    def unsuitable(self, info: Info) -> str:
        """Return why it cannot be tried on that dataset, if it cannot."""
        name, styles = self.card.name, self.card.styles
        if self.card.language not in ("", info.language):  # a connected model may state none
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
        """Return the index of the style that the user asked for."""
        if style is None:
            return None
        name, styles = self.card.name, self.card.styles
        matches = [side for side, each in enumerate(styles) if each.casefold() == style.casefold()]
        if not self.goes_both_ways and 1 not in matches:
            raise StyleVisError(
                f"{name} goes only from {styles[0]} to {styles[1]}. Leave out --to, or choose another model."
            )
        if not matches:
            raise StyleVisError(f"{name} has no style {style!r}. Give --to {styles[0]} or --to {styles[1]}.")
        return styles.index(style) if style in styles else matches[0]

    def language_warnings(self, text: str) -> list[str]:
        language, known = identify([text], enough_letters=20), self.card.language
        # A line of Persian verse is too short to tell from its neighbours in the same script.
        if not known or language == known or {language, known} <= _ARABIC_SCRIPT:
            return []
        return [
            f"This text looks like {language!r}, and {self.card.name} knows only {known!r}. Expect nonsense."
        ]

    @property
    def scoring_defaults(self) -> Settings:
        """Return the defaults that differ in a score or a study, which should measure a user's model as it is."""
        return {"guard": self.is_starter} if "guard" in self.options.model_fields else {}

    def system_name(self, settings: Settings) -> str:
        defaults = self.options.settings(self.scoring_defaults)
        changed = [f"{name} {settings[name]}" for name in defaults if settings[name] != defaults[name]]
        return ", ".join([self.card.name, *changed])

    def signature(self, settings: Settings) -> str:
        """Return what a score's signature must say of how the outputs were made."""
        return "guard:yes" if settings.get("guard") else ""

    def variants(self, settings: Settings) -> list[Settings]:
        """Return the settings to evaluate it with. `settings` includes its evaluation options."""
        return [settings]

    def further_tables(self, rows: "Rows", settings: Settings) -> list[TitledTable]:
        return []

    @property
    def is_starter(self) -> bool:
        return self.folder.parent == STARTERS

    @cached_property
    def digest(self) -> str:
        """Return a hash that changes when the model is trained again."""
        return files.digest((self.folder / "card.json").read_text("utf-8"))


MAX_BATCH = 64


@dataclass(eq=False)
class _Waiting:
    model: TransferModel
    request: Request
    settings: Settings
    ticket: Ticket[Rewrite]


class _Batches(worker.Lane[_Waiting]):
    """The lane of one kind's models, which may share a tagger and pretrained models that only one thread can use."""

    def submit(
        self, model: TransferModel, request: Request, settings: Settings, owner: str
    ) -> Ticket[Rewrite]:
        ticket = Ticket[Rewrite](
            lambda: TicketState(place=self.queue.place(waiting), status="The model is at work."),
            lambda: self.queue.remove(waiting, owner),
        )
        waiting: _Waiting = _Waiting(model, request, settings, ticket)
        self.queue.put(waiting, owner)
        return ticket

    def serve(self) -> None:
        """Answer consecutive requests with the same model and settings as a batch."""
        while first := self.queue.get():
            taken = [first]
            while len(taken) < MAX_BATCH and (more := self.queue.get(wait=False)):
                taken.append(more)
            for _, batch in groupby(taken, lambda waiting: (waiting.model, waiting.settings)):
                _answer(list(batch))


def _answer(batch: list[_Waiting]) -> None:
    """Answer a batch. If it fails, retry each request alone, so that only the faulty one gets the error."""
    model = batch[0].model
    try:
        rewrites = model.rewrite([waiting.request for waiting in batch], batch[0].settings)
        for waiting, rewrite in zip(batch, rewrites, strict=True):
            warnings = [*model.language_warnings(rewrite.text), *rewrite.warnings]
            waiting.ticket.update(TicketState(done=True, result=replace(rewrite, warnings=warnings)))
    except Exception as error:
        if len(batch) == 1:
            batch[0].ticket.update(failure(error))
        else:
            for waiting in batch:
                _answer([waiting])
