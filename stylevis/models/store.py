"""A model's folder: its card, the checksums of its weights, and where it is saved."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from lzma import LZMAError
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from stylevis import files, paths
from stylevis.datasets.dataset import Credit
from stylevis.errors import StyleVisError

FORMAT = 1


@dataclass(frozen=True)
class Card:
    """The fields that every model's card has. A kind of model adds more."""

    name: str
    kind: str
    styles: tuple[str, str]
    language: str
    dataset: str
    fingerprint: str
    credit: Credit
    offensive: bool

    @property
    def data_line(self) -> str:
        return f"Data: {self.credit.citation or self.dataset} Licence: {self.credit.licence or 'not stated'}."

    def readme(self) -> str:
        return f"{self.name}: {self.styles[0]} to {self.styles[1]}\n\n{self.data_line}\n"

    def summary(self) -> str:
        """Return what `stylevis train` prints."""
        return self.readme().rstrip()

    def to_dict(self) -> dict[str, Any]:
        """Return what `stylevis train --json` prints."""
        return {"model": self.name}

    def write(self, folder: Path) -> None:
        files.write_text(folder / "card.json", json.dumps({"format": FORMAT, **asdict(self)}))
        files.write_text(folder / "README.txt", self.readme())


CHECKSUMS = "SHA256SUMS"
# Only the weights: git on Windows may change a text file's line ends, and a user may edit a card.
_WEIGHTS = (".safetensors", ".xz")


def damaged(folder: Path, cause: object) -> StyleVisError:
    return StyleVisError(f"The model in {folder} is damaged ({cause}). Restore it, or train again.")


def write_checksums(folder: Path) -> None:
    """Write the checksums in the format of `sha256sum`."""
    lines = [_checksum_line(file) + "\n" for file in _weights(folder)]
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def verify_checksums(folder: Path) -> None:
    """Refuse weights that do not match their checksums. A corrupt safetensors file would load silently."""
    if not (folder / CHECKSUMS).exists():
        return
    with reading(folder):
        lines = (folder / CHECKSUMS).read_text("utf-8", "replace").splitlines()
        changed = [file.name for file in _weights(folder) if _checksum_line(file) not in lines]
    if changed:
        raise damaged(folder, f"{changed[0]} does not match its checksum in {CHECKSUMS}")


def _weights(folder: Path) -> list[Path]:
    # macOS puts a `._` file beside each one that it copies to another kind of disk.
    return [file for file in sorted(folder.glob("[!.]*")) if file.suffix in _WEIGHTS]


def _checksum_line(file: Path) -> str:
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return f"{digest}  {file.name}"


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Report a model's file that cannot be read or parsed as damage to the model."""
    try:
        yield
    except (OSError, ValueError, KeyError, LZMAError, SafetensorError) as error:
        raise damaged(folder, error) from error


STARTERS = paths.PACKAGE / "starters"
# These starters came after a release, so a user's model may have the same name. It then hides the starter.
_MAY_BE_HIDDEN = ("informal-to-formal",)


def _folder(name: str) -> Path:
    return paths.home() / "models" / files.folder_name(name)


def exists(name: str) -> bool:
    return _folder(name).exists()


def check_free(name: str, overwrite: bool) -> None:
    files.check_name(name)
    if (STARTERS / name / "card.json").exists() and name not in _MAY_BE_HIDDEN:
        raise StyleVisError(f"{name} is a starter model. Choose another name with --as.")
    if exists(name) and not overwrite:
        raise StyleVisError(
            f"There is already a model {name!r}. Choose another name with --as, or replace it with --overwrite."
        )


def place(name: str, into: Path | None) -> Path:
    return into / name if into else _folder(name)


@contextmanager
def saving(name: str, into: Path | None, overwrite: bool) -> Iterator[Path]:
    """Yield a folder to write the weights and the card to. It becomes the model only if the block succeeds."""
    if not into:
        check_free(name, overwrite)  # another run may have taken the name meanwhile
    elif (into / name).exists() and not (into / name / "card.json").exists():
        raise StyleVisError(f"{into / name} exists and is not a model. Choose another name or folder.")
    else:
        files.check_writable([into / name], overwrite)
    with files.new_folder(place(name, into)) as scratch:
        yield scratch
        write_checksums(scratch)


def remove(name: str) -> None:
    if not exists(name):
        raise StyleVisError(f"You have no model {name!r}, and a starter cannot be removed.")
    files.remove_folder(_folder(name))


def examples(folder: Path) -> list[str]:
    """Return the example sentences of the starter in that folder. Other models have none."""
    if folder.parent != STARTERS:
        return []
    return list(json.loads((STARTERS / "examples.json").read_bytes()).get(folder.name, []))
