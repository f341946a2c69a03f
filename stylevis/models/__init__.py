"""Trained models: the starters that ship in the package, and the user's own under `STYLEVIS_HOME`.

A model is a folder with `card.json`, safetensors weights and their checksums.
"""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from stylevis import files, paths
from stylevis.errors import StyleVisError, listed
from stylevis.models import damage
from stylevis.models.gpt2.card import Card
from stylevis.models.pgst.card import PgstCard
from stylevis.runtime import pretrained

FORMAT = 1
STARTERS = paths.PACKAGE / "starters"
_CARD, _PGST_CARD = TypeAdapter(Card), TypeAdapter(PgstCard)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Stored:
    folder: Path

    @property
    def is_starter(self) -> bool:
        return self.folder.parent == STARTERS

    @property
    def examples(self) -> list[str]:
        """Sentences to try a starter on."""
        known = json.loads((STARTERS / "examples.json").read_bytes())
        return list(known.get(self.folder.name, [])) if self.is_starter else []

    @cached_property
    def digest(self) -> str:
        """What changes when the model is trained again."""
        return files.digest((self.folder / "card.json").read_text("utf-8"))


@dataclass(frozen=True)
class Gpt2Model(_Stored):
    card: Card

    @property
    def base(self) -> str:
        """What to load: the pretrained model under an adapter, or the model's own weights."""
        return str(self.folder) if self.card.settings.full else self.card.settings.base

    def needs(self, mode: str) -> tuple[str, ...]:
        """The pretrained models that it runs on."""
        return (self.base,)


@dataclass(frozen=True)
class PgstModel(_Stored):
    card: PgstCard

    def needs(self, mode: str) -> tuple[str, ...]:
        return pretrained.careful_for(self.card.language) if mode == "careful" else ()


Model = Gpt2Model | PgstModel


def _folder(name: str) -> Path:
    return paths.home() / "models" / files.folder_name(name)


def _read(folder: Path) -> Model:
    try:
        document = json.loads((folder / "card.json").read_bytes())
        if document["format"] > FORMAT:
            raise StyleVisError(f"The model in {folder} was saved by a newer StyleVis. Upgrade to use it.")
        if document["kind"] == "pgst":
            return PgstModel(folder, _PGST_CARD.validate_python(document))
        return Gpt2Model(folder, _CARD.validate_python(document))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StyleVisError(
            f"{folder / 'card.json'} is missing or damaged. Restore it, or train again."
        ) from error


def every(warn: Callable[[str], object] = log.warning) -> dict[str, Model]:
    found = {}
    for folder in [
        *(card.parent for card in sorted(STARTERS.glob("*/card.json"))),
        *files.folders(paths.home() / "models"),
    ]:
        try:
            model = _read(folder)
            found[model.card.name] = model
        except StyleVisError as error:
            warn(str(error))
    return found


def get(name: str) -> Model:
    if name not in (known := every()):
        raise StyleVisError(
            f"There is no model {name!r}. Choose from: {listed(known)}; or make one with `stylevis train`."
        )
    return known[name]


def exists(name: str) -> bool:
    return _folder(name).exists()


def check_free(name: str, overwrite: bool) -> None:
    files.check_name(name)
    if (STARTERS / name / "card.json").exists():
        raise StyleVisError(f"{name} is a starter model. Choose another name with --as.")
    if exists(name) and not overwrite:
        raise StyleVisError(
            f"There is already a model {name!r}. Choose another name with --as, or pass --overwrite."
        )


@contextmanager
def saving(name: str, into: Path | None, overwrite: bool) -> Iterator[Path]:
    """A folder to write the weights and the card to. It becomes the model only if the block succeeds."""
    if not into:
        check_free(name, overwrite)  # another run may have taken the name meanwhile
    elif (into / name).exists() and not (into / name / "card.json").exists():
        raise StyleVisError(f"{into / name} exists and is not a model. Choose another name or folder.")
    with files.new_folder(into / name if into else _folder(name)) as scratch:
        yield scratch
        damage.write_checksums(scratch)


def write_card(card: Card | PgstCard, folder: Path) -> None:
    (folder / "card.json").write_text(json.dumps({"format": FORMAT, **asdict(card)}), "utf-8")
    (folder / "README.txt").write_text(card.readme(), "utf-8")


def remove(name: str) -> None:
    if not exists(name):
        raise StyleVisError(
            f"You have no model {name!r}, and a starter cannot be removed. See `stylevis list`."
        )
    files.remove_folder(_folder(name))
