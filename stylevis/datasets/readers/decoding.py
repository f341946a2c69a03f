"""Bytes to text, and text to lines and cells."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any

import chardet

from stylevis.datasets import limits
from stylevis.errors import StyleVisError, without_options

# chardet weighs only a file's start, where Windows' curly quotes may not have come yet. Without these settings it
# names an ISO encoding that lacks them.
_DETECTION: dict[str, Any] = {
    "prefer_superset": True,
    "exclude_encodings": [f"iso8859-{part}" for part in (3, 4, 10, 14, 15, 16)],
}


class BrokenQuotes(StyleVisError):
    """A quoted cell does not close, so quotation marks may be part of the text."""


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, and the name of its encoding."""
    if not encoding:
        encoding = chardet.detect(content, max_bytes=len(content) + 1, **_DETECTION)["encoding"] or "utf-8"
        is_ascii = encoding.lower().endswith("1252") and content.isascii()
        if is_ascii or (not encoding.lower().startswith("utf") and _is_mostly_utf_8(content)):
            encoding = "utf-8"
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise StyleVisError(f"{encoding!r} is not a text encoding. Try utf-8 or cp1252.") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise StyleVisError(
            f"{name}, line {line}: the byte {content[error.start]:#04x} is not {encoding}. Correct that line, save "
            "the file as UTF-8, or name its encoding with --encoding."
        ) from error
    # Without a byte order mark, or the Ctrl-Z with which DOS programs end a file.
    return text.lstrip("\ufeff").removesuffix("\x1a"), codecs.lookup(encoding).name.removesuffix("-sig")


def _is_mostly_utf_8(content: bytes) -> bool:
    """Say whether the file is UTF-8 with a few bad bytes. Other encodings seldom form its sequences by chance."""
    text = content.decode(errors="replace")
    bad = text.count("\N{REPLACEMENT CHARACTER}")
    return 0 < bad <= len(text) - len(text.encode("ascii", "ignore")) - bad


def plain_text(content: bytes, name: str) -> str:
    """Decode a file whose encoding the user has no way to name."""
    with without_options("Correct that line, or save the file as UTF-8."):
        return decode(content, name)[0]


def with_line_feeds(text: str) -> tuple[str, int]:
    """Return the text with LF ending each line; and how many CRs stood inside lines, where each is now a space."""
    if "\r" not in text:
        return text, 0
    text = re.sub(r"\r+(\n|\Z)", "\n", text)
    strays = text.count("\r")
    if strays > text.count("\n") or "\n" not in text[:-1]:
        return text.replace("\r", "\n"), 0
    return text.replace("\r", " "), strays


def lines(text: str) -> Iterator[str]:
    """Return each line with its LF. `str.splitlines` also breaks at form feeds and U+2028, which would shift rows."""
    return (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def text_lines(content: bytes, name: str) -> list[str]:
    """Read a file with a text on each line. Blank lines count."""
    text, _ = with_line_feeds(plain_text(content, name))
    return [line.removesuffix("\n") for line in lines(text)]


def csv_rows(source: Iterable[str], name: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's cells, with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS + 1))
    reader = csv.reader(source, **dialect)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error) and reader.line_num == line:
            raise limits.text_too_long(name, line) from error
        raise BrokenQuotes(
            f"{name}, line {line}: a quotation mark opens a cell and does not close it properly. Correct the line, "
            "or turn --quoting off (`--no-quoting`) if quotation marks are part of the text."
        ) from error
