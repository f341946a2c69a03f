"""Bytes to text, and text to lines."""

import codecs
import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

from stylevis.errors import StyleVisError
from stylevis.language.identify import identify

# Only CR and LF end a line. `str.splitlines` also breaks at form feeds and U+2028, which would shift rows.
_LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")
# What spreadsheets and editors write. With every code page on offer, a short file is a lottery.
_LIKELY = ["cp1252", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1250", "cp1251", "cp1256", "cp1253"]
_LIKELY += ["cp1255", "cp1254", "cp932", "gb18030", "cp949", "cp950", "mac_roman"]
_BY_LANGUAGE = dict.fromkeys(("pl", "cs", "sk", "hu", "sl", "hr", "bs", "ro"), "cp1250") | {"tr": "cp1254"}


def decode(content: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding."""
    try:
        chosen = codecs.lookup(encoding or _detect(content, name)).name
        text = content.decode(chosen)
    except LookupError as error:
        raise StyleVisError(
            f"{encoding!r} is not a text encoding. Try --encoding utf-8 or cp1252."
        ) from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise StyleVisError(
            f"{name}, line {line}: the byte {content[error.start]:#04x} is not {error.encoding}. Correct that "
            "line, save the file as UTF-8, or name its encoding with --encoding."
        ) from error
    return text.lstrip("\ufeff").removesuffix("\x1a"), chosen


def _detect(content: bytes, name: str) -> str:
    if content.count(b"\0", 0, 1000) < min(len(content), 1000) / 8 and not content.startswith(
        (b"\xff\xfe", b"\xfe\xff")
    ):
        text = content.decode(errors="replace")
        broken = text.count("\ufffd") - content.count("\ufffd".encode())
        # UTF-8 with a few stray bytes is still UTF-8: read as a code page, every accent would be garbled.
        sound = len(text) - len(text.encode("ascii", "ignore")) - broken
        if broken * 2 <= sound or re.search("[a-z][’”…—à-ü][a-z ]", text):
            return "utf-8"
    matches = from_bytes(content, cp_isolation=_LIKELY, preemptive_behaviour=False, threshold=0.5)
    if (best := matches.best()) is None:
        raise StyleVisError(
            f"{name} does not look like text. Save it as CSV in UTF-8, or name its encoding with --encoding."
        )
    western = next((match for match in matches if "cp1252" in match.could_be_from_charset), None)
    if western and western.chaos <= best.chaos + 0.05 and _mostly_ascii_words(str(western)[:100_000]):
        # The Latin code pages differ in a few letters, and only the language tells which is meant.
        return _BY_LANGUAGE.get(identify(content[:20_000].decode("cp1250", "ignore").splitlines()), "cp1252")
    return best.encoding


def _mostly_ascii_words(text: str) -> bool:
    """Western text has a lone accent here and there; another alphabet read as Western has runs of them."""
    return len(re.findall(r"[^\x00-\x7f]{3}", text)) * 10 <= len(re.findall(r"[^\x00-\x7f]", text))


def lines(text: str) -> Iterator[str]:
    """Each line, ending in LF whichever way the file ended it."""
    return (match[0].rstrip("\r\n") + "\n" for match in _LINE.finditer(text))


def text_lines(content: bytes, name: str) -> list[str]:
    """A file with a text on each line, in any encoding. Blank lines count."""
    return [line[:-1] for line in lines(decode(content, name, None)[0])]
