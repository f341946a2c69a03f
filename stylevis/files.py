"""Writing files and folders so that a reader sees all of them or nothing."""

import hashlib
import os
import re
import shutil
import socket
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

import psutil
from filelock import FileLock

from stylevis.errors import StyleVisError, listed

MAX_NAME_LENGTH = 80


def digest(text: str, length: int = 16) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]


def check_name(name: str) -> str:
    """Refuse a name that could not be typed back at a command line."""
    fits = 0 < len(name) <= MAX_NAME_LENGTH and name.isprintable() and name == name.strip()
    if not fits or name[0] in "-." or re.search(r"[/\\]", name):
        raise StyleVisError(
            f"{name!r} cannot be a name. Use 1 to {MAX_NAME_LENGTH} characters with no slash, "
            "and do not start with a space, a dot or a hyphen."
        )
    return name


def folder_name(name: str) -> str:
    """Return a folder name that is legal everywhere, and differs for names that differ only in case."""
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "x"
    return f"{readable}-{digest(name, 8)}"


def bare_name(uploaded: str) -> str:
    """Return an uploaded file's name, with no folder in it."""
    return PureWindowsPath(uploaded).name.lstrip(".") or "file"


def _scratch(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_stale_scratch(path.parent)
    return path.with_name(f".{_machine()}-{os.getpid()}-{uuid.uuid4().hex[:12]}.part")


def _machine() -> str:
    return digest(socket.gethostname(), 8)


def _remove_stale_scratch(parent: Path) -> None:
    """Remove the scratch files and folders of processes that were killed."""
    for scratch in parent.glob(f".{_machine()}-*-*.part"):
        if not psutil.pid_exists(int(scratch.name.split("-")[1])):
            shutil.rmtree(scratch, ignore_errors=True)
            with suppress(OSError):
                scratch.unlink()


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block succeeds."""
    scratch = _scratch(path)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with new_file(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder, which takes the place of `path` if the block succeeds."""
    scratch = _scratch(path)
    scratch.mkdir()
    try:
        yield scratch
        for file in filter(Path.is_file, scratch.rglob("*")):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        with FileLock(path.parent / ".lock"):
            _restore(path.parent)
            old = path.with_name(f".{path.name}.old")
            if path.exists():
                path.rename(old)
            scratch.rename(path)
            shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def remove_folder(path: Path) -> None:
    scratch = _scratch(path)
    path.rename(scratch)
    shutil.rmtree(scratch)


def folders(parent: Path) -> list[Path]:
    """Return the finished folders in `parent`, after putting back any whose replacement was cut short."""
    _remove_stale_scratch(parent)
    if any(parent.glob(".*.old")):
        with FileLock(parent / ".lock"):
            _restore(parent)
    return sorted(path for path in parent.glob("[!.]*") if path.is_dir())


def _restore(parent: Path) -> None:
    for old in parent.glob(".*.old"):
        path = old.with_name(old.name[1:].removesuffix(".old"))
        if path.exists():
            shutil.rmtree(old)
        else:
            old.rename(path)


def check_writable(targets: Iterable[Path], overwrite: bool, inputs: Collection[Path] = ()) -> None:
    """Refuse to write over an input, or over a file in a folder of inputs; and over any file, unless asked to."""
    existing = [target for target in dict.fromkeys(targets) if target.exists()]
    for target in existing:
        places = (target, *target.resolve().parents)
        if any(place.samefile(each) for each in inputs if each.exists() for place in places):
            raise StyleVisError(
                f"{target} is one of the inputs, and is never written over. Choose another path."
            )
    if existing and not overwrite:
        raise StyleVisError(
            f"{listed(existing, 3)} is there already. Choose another path, or replace it with --overwrite."
        )
