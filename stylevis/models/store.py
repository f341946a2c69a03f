"""The folders that models are saved in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stylevis import files, paths
from stylevis.errors import StyleVisError
from stylevis.models import damage

STARTERS = paths.PACKAGE / "starters"
# Starters whose names were free in a release. A model of the user's may have one, and hides the starter.
_ONCE_FREE = ("informal-to-formal",)


def _folder(name: str) -> Path:
    return paths.home() / "models" / files.folder_name(name)


def exists(name: str) -> bool:
    return _folder(name).exists()


def check_free(name: str, overwrite: bool) -> None:
    files.check_name(name)
    if (STARTERS / name / "card.json").exists() and name not in _ONCE_FREE:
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
        damage.write_checksums(scratch)


def remove(name: str) -> None:
    if not exists(name):
        raise StyleVisError(f"You have no model {name!r}, and a starter cannot be removed.")
    files.remove_folder(_folder(name))
