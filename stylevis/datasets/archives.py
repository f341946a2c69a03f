"""Reading the files of a folder, an archive or a compressed file into memory.

Nothing is ever unpacked onto the disk, so no name inside an archive can write anywhere.
"""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from stylevis.datasets import limits
from stylevis.errors import StyleVisError

Files = dict[str, bytes]
Wanted = Callable[[str], bool]
Members = Iterator[tuple[str, IO[bytes]]]

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_ARCHIVES = (".zip", ".tar", ".tgz", ".txz", ".tar.gz", ".tar.xz", ".tar.bz2")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, OSError, RuntimeError)


def is_archive(name: str) -> bool:
    return name.lower().endswith(_ARCHIVES)


def read_files(path: Path, wanted: Wanted = lambda name: True) -> Files:
    """Return the wanted files of a folder or archive by their inner paths, or a plain file by its name."""
    if not path.exists():
        raise StyleVisError(f"There is no file or folder {path}. Check the path.")
    try:
        _check_limits(path, wanted)
        return dict(sorted((name, stream.read()) for name, stream in _unpacked(path, wanted)))
    except _DAMAGE as error:
        raise StyleVisError(
            f"{path} cannot be read ({error}). Check that it is whole and not locked."
        ) from error


def _check_limits(path: Path, wanted: Wanted) -> None:
    """Make a first pass that keeps nothing, so that refusing a runaway file takes no memory."""
    if path.is_file():
        limits.check_file(path.stat().st_size, path.name)
    size = 0
    for count, (name, stream) in enumerate(_unpacked(path, wanted), 1):
        limits.check_files(count, path.name)
        lines = 0
        while block := stream.read(limits.LINE_BYTES):
            size += len(block)
            limits.check_unpacked(size, path.name)
            if name.lower().endswith((".parquet", ".arrow", ".feather", ".xlsx", ".xlsm")):
                continue
            if name.lower().endswith(".json"):  # which may be a single line, but not a single text
                breaks = block.count(b'"')
            else:
                breaks = max(block.count(b"\n"), block.count(b"\r"))
                lines += breaks
                limits.check_rows(lines - 1, name)
            if not breaks and len(block) == limits.LINE_BYTES:
                raise limits.line_too_long(name)


def _unpacked(path: Path, wanted: Wanted) -> Members:
    def is_taken(name: str) -> bool:
        return not _is_hidden(name) and wanted(name)

    for name, stream in _members(path, is_taken):
        name = name.encode(errors="surrogateescape").decode(errors="replace")
        suffix = PurePosixPath(name).suffix.lower()
        if suffix in _COMPRESSED and not is_archive(name):
            yield name[: -len(suffix)], _COMPRESSED[suffix](stream)
        else:
            yield name, stream


def _is_hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any(part == "__MACOSX" or (part.startswith((".", "~$")) and part != "..") for part in parts)


def _members(path: Path, is_taken: Wanted) -> Members:
    if path.is_dir():
        for file in filter(Path.is_file, path.rglob("*")):
            name = file.relative_to(path).as_posix()
            if is_taken(name):
                limits.check_file(file.stat().st_size, name)
                with file.open("rb") as stream:
                    yield name, stream
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                name = entry.filename.replace("\\", "/")
                if not entry.is_dir() and is_taken(name):
                    yield name, zipped.open(entry)
    elif is_archive(path.name):
        with tarfile.open(path, "r|*") as tarred:
            for count, member in enumerate(tarred, 1):
                limits.check_files(count, path.name)
                limits.check_unpacked(member.offset_data + member.size, path.name)
                name = member.name.removeprefix("./")
                if member.isfile() and is_taken(name) and (inner := tarred.extractfile(member)):
                    yield name, inner
    else:
        with path.open("rb") as stream:
            yield path.name, stream
