"""Taking away differences that come from how a dataset was built: case, spacing, tokenisation, quotes."""

import re

from rapidfuzz.distance import Indel

from stylevis.language.tokens import normalise, spans

_QUOTES = re.compile(r"``|''|[“”„«»]|&quot;")
_CLITIC = re.compile(r"(?<=\w) ?(?:(n) ?' ?(t)|' ?(s|m|d|re|ve|ll|t))\b", re.IGNORECASE)
_BEFORE = re.compile(r" (?=[,.!?;:%)\]،؛؟])")
_AFTER = re.compile(r"(?<=[(\[$]) ")
_QUOTED = re.compile(r'" ?([^"]*?) ?"')
_HYPHEN = re.compile(r"(?<=\w) - (?=\w)")


def detokenize(text: str) -> str:
    """Plain quotes, and spaces where a person would type them."""
    text = _QUOTES.sub('"', " ".join(text.split()).replace("’", "'").replace("‘", "'"))
    text = _CLITIC.sub(lambda match: match[0].replace(" ", ""), text)
    return _QUOTED.sub(r'"\1"', _AFTER.sub("", _BEFORE.sub("", text)))


def level(text: str) -> str:
    """The text with nothing left of its case, spacing, tokenisation or kind of quotation mark."""
    return _HYPHEN.sub("-", detokenize(normalise(text)))


def level_pair(source: str, target: str) -> tuple[str, str]:
    """Both sides detokenised, and the source in the target's case wherever they share a word.

    A model trained on such pairs keeps the case that it is given.
    """
    source, target = detokenize(source), detokenize(target)
    places, words = spans(source), [target[start:end] for start, end in spans(target)]
    edits = Indel.opcodes(
        [normalise(source[start:end]) for start, end in places], list(map(normalise, words))
    )
    for edit in reversed(list(edits)):
        for step in reversed(range(edit.src_end - edit.src_start if edit.tag == "equal" else 0)):
            (start, end), word = places[edit.src_start + step], words[edit.dest_start + step]
            if (
                edit.dest_start + step or not edit.src_start + step
            ):  # a capital for opening the target stays there
                source = source[:start] + word + source[end:]
    return (source[:1].upper() + source[1:] if target[:1].isupper() else source), target
