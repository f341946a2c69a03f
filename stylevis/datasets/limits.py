"""How large an input may be. Each limit is far above real use, and stops a runaway file early."""

from stylevis.errors import StyleVisError

FILE_BYTES = 1_000_000_000
UNPACKED_BYTES = 2_000_000_000
FILES = 10_000
ROWS = 10_000_000
COLUMNS = 1_000
TEXT_CHARACTERS = 100_000
LINE_BYTES = 16_000_000
NESTING = 20

_SMALLER = "Split it, or add a sample of it."


def check_file(size: int, name: str) -> None:
    if size > FILE_BYTES:
        raise StyleVisError(f"{name} is larger than the limit of {FILE_BYTES:,} bytes. {_SMALLER}")


def check_unpacked(size: int, name: str) -> None:
    if size > UNPACKED_BYTES:
        raise StyleVisError(f"{name} unpacks to more than the limit of {UNPACKED_BYTES:,} bytes. {_SMALLER}")


def check_files(count: int, name: str) -> None:
    if count > FILES:
        raise StyleVisError(
            f"{name} holds more than the limit of {FILES:,} files. Give the data files alone."
        )


def check_rows(count: int, name: str) -> None:
    if count > ROWS:
        raise StyleVisError(f"{name} has more than the limit of {ROWS:,} rows. {_SMALLER}")


def check_columns(count: int, name: str) -> None:
    if count > COLUMNS:
        raise StyleVisError(f"{name} has more than the limit of {COLUMNS:,} columns. Keep the ones you need.")


def line_too_long(name: str) -> StyleVisError:
    return StyleVisError(
        f"{name} has a line that is longer than the limit of {LINE_BYTES:,} bytes. Put each text on a line "
        "of its own."
    )


def text_too_long(name: str, line: int) -> StyleVisError:
    return StyleVisError(
        f"{name}, line {line}: a text is longer than the limit of {TEXT_CHARACTERS:,} characters. "
        "Split it into sentences or paragraphs, or close the quotation mark that swallowed the next rows."
    )


def too_deep(name: str, line: int) -> StyleVisError:
    return StyleVisError(
        f"{name}, line {line}: the data is nested deeper than the limit of {NESTING} levels. Flatten it."
    )
