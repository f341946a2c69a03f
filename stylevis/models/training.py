"""Training a model of any kind. Each kind states its options and its work in a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from stylevis import files
from stylevis.datasets.dataset import Dataset
from stylevis.models import store, training_texts
from stylevis.options import Options, Settings
from stylevis.runtime import hardware


@dataclass(frozen=True)
class Training(ABC):
    dataset: Dataset
    settings: Settings
    save_as: str | None = None
    into: Path | None = None  # a folder, in place of the user's models
    overwrite: bool = False

    kind: ClassVar[str]
    help: ClassVar[str]
    example: ClassVar[str] = "bible"  # what follows `stylevis train KIND`
    options: ClassVar[type[Options]] = Options  # with one called `device`, it may use a GPU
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
        """Return those that every card has."""
        info = self.dataset.info
        return {
            "name": self.name,
            "kind": self.kind,
            "styles": (info.styles[0], info.styles[1]),
            "language": info.language,
            "dataset": info.name,
            "fingerprint": info.fingerprint,
            "credit": info.credit,
            "offensive": info.offensive,
        }
