"""Rule-based sentence splitting for English, which needs no tagger."""

import re

_ABBREVIATIONS = "".join(
    rf"(?<!\b{short})" for short in ("Mr", "Mrs", "Dr", "St", "Messrs", "Rev", "[A-HJ-Z]")
)
_END = re.compile(rf"""{_ABBREVIATIONS}(?<![.!?])[.!?]+["'”’)]*(?=\s+["'“‘(]*[A-Z])""")
MOST_WORDS = 70  # in one piece; a longer sentence is cut, at punctuation if it has any
_CORRECTION = re.compile(
    r"\s*(no|or|oh|oops|sorry|wait|actually|rather|i mean|scratch that|u[hm]|er)\b", re.IGNORECASE
)


def sentences(text: str) -> list[str]:
    """Return the text cut after each sentence. Joining the pieces gives it back."""
    ends = [match.end() for match in _END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def pieces(text: str) -> list[str]:
    """Return lines, cut into sentences. A correction ("No, sorry, ...") stays with what it corrects."""
    found: list[str] = []
    for line in text.splitlines(keepends=True):
        joined: list[str] = []
        for sentence in sentences(line):
            if joined and _CORRECTION.match(sentence):
                joined[-1] += sentence
            else:
                joined.append(sentence)
        found += [part for sentence in joined for part in _within_length(sentence)]
    return found


def _within_length(sentence: str) -> list[str]:
    parts = []
    words = re.findall(r"\s*\S+\s*", sentence) or [sentence]
    while len(words) > MOST_WORDS:
        pauses = [at for at in range(MOST_WORDS // 3, MOST_WORDS) if words[at].rstrip()[-1] in ",;:.!?"]
        cut = pauses[-1] + 1 if pauses else MOST_WORDS
        parts.append("".join(words[:cut]))
        words = words[cut:]
    return [*parts, "".join(words)]
