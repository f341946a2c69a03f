"""The cache of results. A result's signature is its key, and a damaged entry counts as absent."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter, ValidationError

from stylevis import files, paths
from stylevis.datasets.dataset import Info
from stylevis.language.taggers import Tagger
from stylevis.version import SEED, __version__

T = TypeVar("T")
METHOD = 2  # raise it when any measure would give another figure for the same input
log = logging.getLogger(__name__)
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class Signature:
    """All that a result depends on. The fingerprint covers the texts, their splits and the language."""

    data: str
    sample: int | None = None
    tagger: str | None = None

    @classmethod
    def of(cls, info: Info, sample: int | None = None, tagger: Tagger | None = None) -> "Signature":
        whole = sample is None or sample >= info.size
        return cls(info.fingerprint, None if whole else sample, tagger.signature if tagger else None)

    def __str__(self) -> str:
        return (
            f"data:{self.data}|sample:{self.sample or 'all'}|tagger:{self.tagger or 'none'}|seed:{SEED}"
            f"|method:{METHOD}|stylevis:{__version__}"
        )


def variant(*parts: object) -> str:
    """What tells apart results of one kind that share a signature."""
    return "-" + files.digest(repr(parts), 12)


def path_of(name: str, signature: Signature, suffix: str) -> Path:
    return paths.cache() / "results" / signature.data / f"{name}-{files.digest(str(signature))}{suffix}"


def read(kind: type[T], signature: Signature, variant: str = "") -> T | None:
    return _read(kind, _json_path(kind, signature, variant))


def every(kind: type[T], signature: Signature) -> list[T]:
    """Every variant of a result that the cache holds, the oldest first."""
    pattern = _json_path(kind, signature, "-*")
    found = sorted(pattern.parent.glob(pattern.name), key=lambda path: path.stat().st_mtime_ns)
    return [result for path in found if (result := _read(kind, path)) is not None]


def _read(kind: type[T], path: Path) -> T | None:
    try:
        result: T | None = _parse(kind, path.read_bytes())  # type: ignore[arg-type]
        return result
    except (OSError, UnicodeError, ValidationError):
        return None


@lru_cache(maxsize=64)
def _parse(kind: type, content: bytes) -> Any:
    """Every visitor to a page gets the same object, so nothing may change a result."""
    checksum, _, body = content.decode().partition("\n")
    return _adapter(kind).validate_json(body) if checksum.strip() == files.digest(body) else None


def cached(kind: type[T], signature: Signature, compute: Callable[[], T], variant: str = "") -> T:
    if (result := read(kind, signature, variant)) is None:
        result = compute()
        body = _adapter(kind).dump_json(result).decode()
        with _best_effort():
            files.write_text(_json_path(kind, signature, variant), f"{files.digest(body)}\n{body}")
    return result


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table | None:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(columns)
    except (OSError, ValueError, pa.ArrowException):
        return None


def write_table(path: Path, table: pa.Table) -> None:
    with _best_effort(), files.new_file(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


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
