"""Reading the files of a folder, an archive or a compressed file into memory.

Nothing is ever unpacked onto the disk, so no name inside an archive can write anywhere.
"""

import bz2
import gzip
import io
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

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_ARCHIVES = (".zip", ".tar", ".tgz", ".txz", ".tar.gz", ".tar.xz", ".tar.bz2")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, OSError, RuntimeError)


def is_archive(name: str) -> bool:
    return name.lower().endswith(_ARCHIVES)


def read_files(path: Path, wanted: Wanted = bool) -> Files:
    """The wanted files of a folder or archive by their inner paths, or a plain file by its name."""
    if not path.exists():
        raise StyleVisError(f"There is no file or folder {path}. Check the path.")
    if not path.is_dir():
        limits.check_file(path.stat().st_size, path.name)
    found: Files = {}
    total = 0
    try:
        for name, size, stream in _members(path, wanted):
            limits.check_unpacked(total + size, path.name)
            suffix = PurePosixPath(name).suffix.lower()
            if suffix in _COMPRESSED and not is_archive(name):
                name, stream = name[: -len(suffix)], _COMPRESSED[suffix](stream)
            found[name] = _read_within_limit(stream, total, path.name)
            total += len(found[name])
    except _DAMAGE as error:
        raise StyleVisError(
            f"{path} cannot be read ({error}). Check that it is whole and not locked."
        ) from error
    return dict(sorted(found.items()))


def _read_within_limit(stream: IO[bytes], already: int, name: str) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 24):
        limits.check_unpacked(already + content.tell() + len(block), name)
        content.write(block)
    return content.getvalue()


def _visible(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return not any(part == "__MACOSX" or (part.startswith((".", "~$")) and part != "..") for part in parts)


def _members(path: Path, wanted: Wanted) -> Iterator[tuple[str, int, IO[bytes]]]:
    if path.is_dir():
        taken = 0
        for file in path.rglob("*"):
            name = file.relative_to(path).as_posix()
            if _visible(name) and wanted(name) and file.is_file():
                limits.check_files(taken := taken + 1, path.name)
                limits.check_file(file.stat().st_size, name)
                with file.open("rb") as stream:
                    yield name, file.stat().st_size, stream
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            limits.check_files(len(zipped.infolist()), path.name)
            for entry in zipped.infolist():
                name = entry.filename.replace("\\", "/")
                if not entry.is_dir() and _visible(name) and wanted(name):
                    yield name, entry.file_size, zipped.open(entry)
    elif is_archive(path.name):
        with tarfile.open(path, "r|*") as tarred:
            for count, member in enumerate(tarred, 1):
                limits.check_files(count, path.name)
                limits.check_unpacked(member.offset_data + member.size, path.name)
                name = member.name.removeprefix("./")
                if (
                    member.isfile()
                    and _visible(name)
                    and wanted(name)
                    and (inner := tarred.extractfile(member))
                ):
                    yield name, member.size, inner
    else:
        with path.open("rb") as stream:
            yield path.name, 0, stream
