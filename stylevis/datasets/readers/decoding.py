"""Bytes to text, and text to lines."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

import chardet

from stylevis.errors import StyleVisError, without_options

# chardet weighs only a file's start, where Windows' curly quotes may not have come yet. Without these settings it
# names an ISO encoding that lacks them.
_DETECTION: dict[str, Any] = {
    "prefer_superset": True,
    "exclude_encodings": [f"iso8859-{part}" for part in (3, 4, 10, 14, 15, 16)],
}


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, and the name of its encoding."""
    if not encoding:
        detected = chardet.detect(content, max_bytes=len(content) + 1, **_DETECTION)["encoding"] or "utf-8"
        encoding = (
            "utf-8" if not detected.lower().startswith("utf") and _is_mostly_utf_8(content) else detected
        )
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
    """Other encodings seldom form UTF-8's sequences by chance. Read as one, such a file would be garbled all over."""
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
