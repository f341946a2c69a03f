"""Outputs that are cased or tokenised unlike the references, and a form of text in which that makes no difference."""

import html
import re
import unicodedata
from collections.abc import Sequence

import regex

from stylevis.language.surface import normalise_surface

_TEXTS_READ = 2000
_FEWEST_TEXTS = 3
# A side keeps to a convention if all but this share of its texts do.
_EXCEPTIONS = 0.05
# It differs from the other side if at least this share of that side's texts break the convention.
_LEAST_GAP = 0.5
_RECASED_SHARE = 0.3
# Each convention has a pattern for the texts that follow it, and one for the other texts that could have.
_CONVENTIONS = {
    "case": [(r"\p{Lu}", r"\p{Ll}"), (r"\p{Ll}", r"\p{Lu}")],
    "tokenisation": [
        (r"\w [,.!?;:،؟](?: |$)", r"\w[,.!?;:،؟](?: |$)"),
        (r"\w (?:n['’]t|(?:['’]|&apos;) ?(?:s|t|m|d|re|ve|ll))\b", r"\w['’](?:s|t|m|d|re|ve|ll)\b"),
        (r"\w (?:-|@-@) \w", r"\w-\w"),
        (r"``|''|&quot;", r"[\"“”]"),
        (r"(?i)-[lr]rb-", r"[()]"),
    ],
    "typography": [
        (r"\w’\w", r"\w'\w"),
        (r"[“”]", r'"'),
        (r"\p{Han}[，！？：；]", r"\p{Han}[,!?:;]"),
        (r"[\u0300-\u036f]", r"[\p{Decomposition_Type=Canonical}&&[\p{Latin}\p{Cyrillic}\p{Greek}]]"),
        (r"[يك]", r"[یک]"),
    ],
}
_WORD = regex.compile(r"\w+")
_INNER_WORD = regex.compile(r"(?<=[\w,] )\w+")  # a sentence's first word may rightly change its case
_TOKENISERS_MARKS = {"@-@": "-", "-lrb-": "(", "-rrb-": ")"}


def normalised(text: str) -> str:
    """Return the text in lower case, with plain quotes, and with a space around every punctuation mark."""
    text = unicodedata.normalize("NFKC", html.unescape(text)).lower()
    text = re.sub("|".join(_TOKENISERS_MARKS), lambda mark: _TOKENISERS_MARKS[mark[0]], text)
    return " ".join(regex.findall(r"\w+|\S", normalise_surface(text)))


def conventions(texts: Sequence[str]) -> dict[tuple[str, int], float]:
    """Return the share of the texts that follow each convention, among those that could."""
    sample, shares = texts[:: len(texts) // _TEXTS_READ + 1], {}
    for kind, patterns in _CONVENTIONS.items():
        for number, pair in enumerate(patterns):
            follows, could = (regex.compile(pattern, regex.VERSION1) for pattern in pair)
            votes = [
                bool(follows.search(text)) for text in sample if follows.search(text) or could.search(text)
            ]
            if len(votes) >= _FEWEST_TEXTS:
                shares[kind, number] = sum(votes) / len(votes)
    return shares


def differences(first: dict[tuple[str, int], float], second: dict[tuple[str, int], float]) -> set[str]:
    """Return the kinds of convention in which one whole side differs from the other."""
    found = set()
    for kind, number in first.keys() & second.keys():
        low, high = sorted([first[kind, number], second[kind, number]])
        if high - low >= _LEAST_GAP and (low <= _EXCEPTIONS or high >= 1 - _EXCEPTIONS):
            found.add(kind)
    return found


def spellings(texts: Sequence[str]) -> set[str]:
    """Return the texts' words, as they are cased."""
    return set(_WORD.findall(" ".join(texts)))


def is_recased(outputs: Sequence[str], own_spellings: Sequence[set[str]]) -> bool:
    """Say whether a truecaser has been through the file: many outputs case a word as no source or reference does."""
    step, recased = len(outputs) // _TEXTS_READ + 1, []
    for output, known in zip(outputs[::step], own_spellings[::step], strict=True):
        lowered = set(map(str.lower, known))
        inner_words = _INNER_WORD.findall(output)
        recased.append(any(word not in known and word.lower() in lowered for word in inner_words))
    return sum(recased) >= max(_FEWEST_TEXTS, _RECASED_SHARE * len(recased))
