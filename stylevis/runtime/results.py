"""The cache of results. A result's signature is its key, and a damaged entry counts as absent."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter, ValidationError

from stylevis import files, paths
from stylevis.version import SEED, __version__

T = TypeVar("T")
METHOD = 3  # raise it when any measure would give another figure for the same input
log = logging.getLogger(__name__)
adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Data(Protocol):
    @property
    def fingerprint(self) -> str: ...
    @property
    def size(self) -> int: ...


class Tool(Protocol):
    @property
    def signature(self) -> str: ...


@dataclass(frozen=True)
class Signature:
    """All that a result depends on. The fingerprint covers the texts, their splits and the language."""

    data: str
    sample: int | None = None
    tagger: str | None = None

    @classmethod
    def of(cls, info: Data, sample: int | None = None, tagger: Tool | None = None) -> "Signature":
        whole = sample is None or sample >= info.size
        return cls(info.fingerprint, None if whole else sample, tagger.signature if tagger else None)

    def __str__(self) -> str:
        return (
            f"data:{self.data}|sample:{self.sample or 'all'}|tagger:{self.tagger or 'none'}|seed:{SEED}"
            f"|method:{METHOD}|stylevis:{__version__}"
        )


def variant(*parts: object) -> str:
    """Return what tells apart results of one kind that share a signature."""
    return "-" + files.digest(repr(parts), 12)


def folder_of(fingerprint: str) -> Path:
    return paths.cache() / "results" / fingerprint


def path_of(name: str, signature: Signature, suffix: str) -> Path:
    return folder_of(signature.data) / f"{name}-{files.digest(str(signature))}{suffix}"


def read(kind: type[T], signature: Signature, variant: str = "") -> T | None:
    return read_file(kind, _json_path(kind, signature, variant))


def every(kind: type[T], signature: Signature) -> list[T]:
    """Return every variant of a result that the cache holds, the oldest first."""
    pattern = _json_path(kind, signature, "-*")
    found = sorted(pattern.parent.glob(pattern.name), key=lambda path: path.stat().st_mtime_ns)
    return [result for path in found if (result := read_file(kind, path)) is not None]


def read_file(kind: Any, path: Path) -> Any:
    try:
        return _parse(kind, path.read_bytes())
    except (OSError, UnicodeError, ValidationError):
        return None


@lru_cache(maxsize=64)
def _parse(kind: type, content: bytes) -> Any:
    """Every visitor to a page gets the same object, so nothing may change a result."""
    checksum, _, body = content.decode().partition("\n")
    return adapter(kind).validate_json(body) if checksum.strip() == files.digest(body) else None


def cached(kind: type[T], signature: Signature, compute: Callable[[], T], variant: str = "") -> T:
    if (result := read(kind, signature, variant)) is None:
        result = compute()
        write(result, kind, signature, variant)
    return result


def write(result: T, kind: type[T], signature: Signature, variant: str = "") -> None:
    body = adapter(kind).dump_json(result).decode()
    with _best_effort():
        files.write_text(_json_path(kind, signature, variant), f"{files.digest(body)}\n{body}")


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table | None:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(columns)
    except (OSError, ValueError, pa.ArrowException):
        return None


def write_table(path: Path, table: pa.Table) -> None:
    with _best_effort(), files.new_file(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


def cached_array(name: str, signature: Signature, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """Cache a result that is a table of numbers."""
    path = path_of(name, signature, ".parquet")
    if held := read_table(path):
        return np.column_stack(held.columns)
    array = np.asarray(compute(), float)
    write_table(path, pa.table({str(number): column for number, column in enumerate(array.T)}))
    return array


def _json_path(kind: type, signature: Signature, variant: str) -> Path:
    return path_of(kind.__name__.lower() + variant, signature, ".result")


@contextmanager
def _best_effort() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.warning(
            "The cache in %s cannot be written (%s). Free some space, or set STYLEVIS_CACHE.",
            paths.cache(),
            error,
        )
