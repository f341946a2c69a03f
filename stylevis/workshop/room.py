"""The room's secrets and settings. They are kept on disk, so that everyone stays signed in across a restart."""

import json
import os
import secrets
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from stylevis import files, paths
from stylevis.errors import StyleVisError

FORMAT = 1
VARIABLE = "STYLEVIS_ROOM"  # set by `stylevis serve` to the address to join at, when a code is needed

WARM = "STYLEVIS_WARM"
_ALPHABET = "ACDEFHJKMNPRTWXY3479"  # nothing that a projector makes look like something else


@dataclass(frozen=True)
class Room:
    code: str
    secret: str  # the host's
    key: str  # signs the cookies
    allow_offensive: bool = False
    datasets: tuple[str, ...] = ()  # the only ones on show; with none named, all

    @classmethod
    def new(cls) -> "Room":
        return cls(code=_letters(6), secret=_letters(16), key=secrets.token_hex(32))

    @property
    def identity(self) -> str:
        return files.digest(self.key)

    def allows(self, offensive: bool) -> bool:
        return self.allow_offensive or not offensive

    def shows(self, dataset: str, offensive: bool) -> bool:
        return self.allows(offensive) and (dataset in self.datasets or not self.datasets)


def _letters(count: int) -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(count))


def matches(typed: str, expected: str) -> bool:
    """Compare a typed code with the expected one, ignoring case, spaces and hyphens."""
    return secrets.compare_digest("".join(filter(str.isalnum, typed)).upper().encode(), expected.encode())


def _file() -> Path:
    return paths.home() / "workshop.json"


def stored() -> Room | None:
    try:
        return _parse(_file().read_bytes())
    except FileNotFoundError:
        return None


@lru_cache(maxsize=4)
def _parse(content: bytes) -> Room:
    try:
        document = json.loads(content)
        if document["format"] > FORMAT:
            raise StyleVisError(
                f"{_file()} was saved by a newer StyleVis. Upgrade, or start again with `stylevis serve "
                "--new-code`."
            )
        return TypeAdapter(Room).validate_python(document)
    except (ValueError, KeyError, TypeError) as error:
        raise StyleVisError(
            f"{_file()} is damaged. Start again with `stylevis serve --workshop --new-code`; tags and ratings are "
            "kept."
        ) from error


def save(room: Room) -> None:
    with files.new_file(_file()) as scratch:
        scratch.touch(mode=0o600)
        with scratch.open("w", encoding="utf-8") as file:
            json.dump({"format": FORMAT, **asdict(room)}, file)
            file.flush()
            os.fsync(file.fileno())


def address() -> str:
    return os.environ.get(VARIABLE, "")


def current() -> Room | None:
    """Return the room that this server holds, or None if it serves only the person at the machine."""
    if not address():
        return None
    if room := stored():
        return room
    raise StyleVisError("The workshop's codes have been deleted. The host must start the server again.")


def set_offensive(allowed: bool) -> None:
    if room := current():
        save(replace(room, allow_offensive=allowed))


def follow(dataset: str, renamed: str) -> None:
    if (room := current()) and dataset in room.datasets:
        save(replace(room, datasets=tuple(renamed if name == dataset else name for name in room.datasets)))


def invitation(room: Room) -> str:
    """Return the link in the QR code, which fills in the join code."""
    return f"{address()}/join?code={room.code}"


def without_local_paths(message: str) -> str:
    """Return a message without this machine's folders, if others may read it."""
    if not address():
        return message
    folders = {
        paths.home(): "STYLEVIS_HOME",
        paths.cache(): "STYLEVIS_CACHE",
        paths.PACKAGE: "stylevis",
        Path.home(): "~",
    }
    for folder, name in folders.items():
        if folder.parent != folder:  # the root is part of every path
            message = message.replace(str(folder), name)
    return message


def put_on_show(dataset: str) -> None:
    """Add a dataset to those on show, in a room that shows only some."""
    if (room := current()) and room.datasets and dataset not in room.datasets:
        save(replace(room, datasets=(*room.datasets, dataset)))
