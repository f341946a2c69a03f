"""What a file format is. A file is in one if it has the format's suffix, or starts as the format does."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Table

_START = 100_000  # characters, by which a text format is known


def suffix(file: str) -> str:
    return PurePosixPath(file).suffix.lower()


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    suffixes: tuple[str, ...] = ()
    rank: int = 100  # the lowest is tried first


@dataclass(frozen=True, kw_only=True)
class BinaryFormat(Format):
    magic: bytes
    read: Callable[[bytes, str, ReadOptions], list[Table]]

    def fits(self, content: bytes, file: str) -> bool:
        return suffix(file) in self.suffixes or content.startswith(self.magic)


@dataclass(frozen=True, kw_only=True)
class TextFormat(Format):
    read: Callable[[str, str], Table]  # from the decoded text and the file's name
    pattern: str = ""

    def fits(self, text: str, file: str) -> bool:
        return suffix(file) in self.suffixes or bool(self.pattern and re.search(self.pattern, text[:_START]))
