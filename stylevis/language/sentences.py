"""Where English sentences end, by rule, so that it needs no tagger."""

import re

_ABBREVIATIONS = "".join(
    rf"(?<!\b{short})" for short in ("Mr", "Mrs", "Dr", "St", "Messrs", "Rev", "[A-HJ-Z]")
)
_END = re.compile(rf"""{_ABBREVIATIONS}(?<![.!?])[.!?]+["'”’)]*(?=\s+["'“‘(]*[A-Z])""")


def sentences(text: str) -> list[str]:
    """The text cut after each sentence. Joining the pieces gives it back."""
    ends = [match.end() for match in _END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
