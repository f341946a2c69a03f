"""A text's tokens as the guard sees them, and the details among them that an entailment model would overlook."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import regex

from stylevis.language.tokens import ADDRESS, is_word, normalise, spans

_ATOMIC = regex.compile(
    rf"{ADDRESS}|\b[ru]/\w+|(?<!\S)/\w+|\d+(?:[.,:/]\d+)+|(?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}])\X"
)
_NEGATION = regex.compile(
    r"no|not|never|nor|neither|none|nothing|nobody|nowhere|without|cannot|nay|nah|nope|naught|nought|lest|ne'er|idk|idc|dunno|dnt"
    r"|\w+n't|(?:do|does|did|is|are|was|were|has|have|had|would|could|should|ai|ca|wo)nt"
)
# Names in any case, as chat types them. March, May and August are also plain words.
_DAY_OR_MONTH = regex.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|april|june|july|(?:septem|octo|novem|decem)ber"
)
_PERSONS = (
    "i me my mine myself we us our ours ourselves",
    "you your yours yourself yourselves thou thee thy thine thyself ye u ur",
    "he him his himself",
    "she her hers herself",
    "they them their theirs themselves",
)
_PERSON_OF = {word: person for person, words in enumerate(_PERSONS) for word in words.split()}
_CLITICS = {"n't": "not", "not": "not", "'m": "am", "'re": "are", "'ll": "will", "'ve": "have", "'t": "it"}
_CONTRACTION = regex.compile(r"(?!ain't)(\w+?)((?<!^(?:i|o|upo))n't|(?<=can)not|'m|'re|'ll|'ve|'t)")
_IRREGULAR = {"wo": "will", "ca": "can", "sha": "shall"}
_ENDING = regex.compile(r"(?<=\w\w)(?:'s|'?st|'?d|e?s|e?th|est|ed|ing|in'?|e)$")


class Tokens:
    """A text's tokens, in which an address, a number or an emoji is one."""

    def __init__(self, text: str) -> None:
        atomic = [match.span() for match in _ATOMIC.finditer(text)]
        parts = [span for span in spans(text) if not any(a < span[1] and span[0] < b for a, b in atomic)]
        self.text, self.spans = text, sorted([*atomic, *parts])
        self.typed = [text[start:end] for start, end in self.spans]
        self.folded = list(map(normalise, self.typed))

    def between(self, first: int, after: int) -> str:
        return self.text[self.spans[first][0] : self.spans[after - 1][1]] if first < after else ""

    def words(self, first: int, after: int | None) -> list[str]:
        """Return the words of a run of tokens, with contractions written out."""
        return [part for word in self.folded[first:after] if is_word(word) for part in written_out(word)]

    def gaps(self, first: int, after: int) -> tuple[str, str]:
        """Return the spaces on the two sides of a run of tokens."""
        edges = [0, *(edge for span in self.spans for edge in span), len(self.text)]
        left = self.text[edges[2 * first] : edges[2 * first + 1]]
        right = self.text[edges[2 * after] : edges[2 * after + 1]]
        return left, right

    def translated(self, first: int, after: int, translations: Mapping[str, str]) -> str:
        """Return a run of tokens with its words translated."""
        text = self.between(first, after)
        for at in reversed(range(first, after)):
            if phrase := translations.get(self.folded[at]):
                start, end = (edge - self.spans[first][0] for edge in self.spans[at])
                text = text[:start] + phrase + text[end:]
        return text

    def detail(self, at: int) -> str | None:
        """Return `emoji`, `address`, `number` or `name` if the token is one."""
        typed = self.typed[at]
        if typed[0].isdigit():
            return "number"
        if _ATOMIC.fullmatch(typed):
            return "address" if typed.isascii() or is_word(typed) else "emoji"
        if _DAY_OR_MONTH.fullmatch(self.folded[at]):
            return "name"
        follows_a_word = at > 0 and (is_word(self.typed[at - 1]) or self.typed[at - 1] == ",")
        is_capitalised = typed[0].isupper() and not typed.isupper() and not typed.startswith(("I'", "I’"))
        return "name" if is_capitalised and follows_a_word and not is_negation(self.folded[at]) else None


def written_out(word: str) -> tuple[str, ...]:
    match = _CONTRACTION.fullmatch(regex.sub(r"nt$", "n't", word) if is_negation(word) else word)
    return (_IRREGULAR.get(match[1], match[1]), _CLITICS[match[2]]) if match else (word,)


def is_negation(word: str) -> bool:
    return bool(_NEGATION.fullmatch(word))


def persons(words: Sequence[str]) -> set[int]:
    return {_PERSON_OF[word] for word in words if word in _PERSON_OF}


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Return what the forms of a word share, such as `goeth` and `goes`, or `6pm` and `6`."""
    if word[0].isdigit():
        return regex.sub(r"\D", "", word)
    bare = regex.sub(r"['-]", "", _ENDING.sub("", word))
    return regex.sub(r"(?<=\w)(\w)\1$", r"\1", regex.sub(r"i$", "y", bare))
