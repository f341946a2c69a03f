"""The cache of results. A damaged entry counts as absent."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter, ValidationError

from stylevis import files, paths
from stylevis.version import SEED, __version__

T = TypeVar("T")
METHOD = 4  # raise it when any measure would give another figure for the same input
_VERSION = f"{__version__}-{METHOD}"
_may_compute = ContextVar("may_compute", default=True)
log = logging.getLogger(__name__)
adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Data(Protocol):
    @property
    def fingerprint(self) -> str: ...
    @property
    def size(self) -> int: ...
    @property
    def where(self) -> tuple[str, ...]: ...


class Tool(Protocol):
    @property
    def signature(self) -> str: ...


@dataclass(frozen=True)
class Signature:
    """What a reader needs to repeat a result. The fingerprint covers the texts, their splits and the language."""

    data: str
    sample: int | None = None
    tagger: str | None = None
    where: tuple[str, ...] = ()

    @classmethod
    def of(cls, info: Data, sample: int | None = None, tagger: Tool | None = None) -> "Signature":
        whole = sample is None or sample >= info.size
        return cls(
            info.fingerprint, None if whole else sample, tagger.signature if tagger else None, info.where
        )

    def __str__(self) -> str:
        filters = "".join(f"|where:{condition.replace('|', ',')}" for condition in self.where)
        return (
            f"data:{self.data}{filters}|sample:{self.sample or 'all'}|tagger:{self.tagger or 'none'}|seed:{SEED}"
            f"|method:{METHOD}|stylevis:{__version__}"
        )


class Key(NamedTuple):
    """The name of a result: the fingerprint of its data, and a digest of all else that it depends on."""

    fingerprint: str
    digest: str

    def path(self, name: str) -> Path:
        return folder_of(self.fingerprint) / f"{name}-{_VERSION}-{self.digest}"


class _NotCached(Exception):
    """A result is missing where nothing may be computed."""


def key(fingerprint: str, *parts: object) -> Key:
    return Key(fingerprint, files.digest(repr(parts)))


def folder_of(fingerprint: str) -> Path:
    return paths.cache() / "results" / fingerprint


def cached(kind: type[T], key: Key, compute: Callable[[], T]) -> T:
    if (result := read(kind, key)) is None:
        if not may_compute():
            raise _NotCached
        result = compute()
        write(result, kind, key)
    return result


def if_cached(call: Callable[[], T]) -> T | None:
    """Make a call if the cache has all that it asks for, and otherwise return None at once."""
    token = _may_compute.set(False)
    try:
        return call()
    except _NotCached:
        return None
    finally:
        _may_compute.reset(token)


def may_compute() -> bool:
    return _may_compute.get()


def read(kind: type[T], key: Key) -> T | None:
    return read_file(kind, key.path(kind.__name__))


def every(kind: type[T], fingerprint: str) -> list[T]:
    """Return every result of one kind that the cache holds for some data, the oldest first."""
    pattern = Key(fingerprint, "*").path(kind.__name__)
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


def write(result: T, kind: type[T], key: Key) -> None:
    body = adapter(kind).dump_json(result).decode()
    with _best_effort():
        files.write_text(key.path(kind.__name__), f"{files.digest(body)}\n{body}")


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table | None:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(columns)
    except (OSError, ValueError, pa.ArrowException):
        return None


def write_table(path: Path, table: pa.Table) -> None:
    with _best_effort(), files.new_file(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


def cached_array(key: Key, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """Cache a result that is a table of numbers."""
    if table := read_table(key.path("array")):
        return np.column_stack(table.columns)
    array = np.asarray(compute(), float)
    write_table(key.path("array"), pa.table({str(number): column for number, column in enumerate(array.T)}))
    return array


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
