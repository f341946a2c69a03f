"""Normalising what preprocessing leaves in a text: case, spacing, tokenisation and quotation marks."""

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
    """Return the text with plain quotes, and spaces where a person would type them."""
    text = _QUOTES.sub('"', " ".join(text.split()).replace("’", "'").replace("‘", "'"))
    text = _CLITIC.sub(lambda match: match[0].replace(" ", ""), text)
    return _QUOTED.sub(r'"\1"', _AFTER.sub("", _BEFORE.sub("", text)))


def normalise_surface(text: str) -> str:
    """Return the text with nothing left of its case, spacing, tokenisation or kind of quotation mark."""
    return _HYPHEN.sub("-", detokenize(normalise(text)))


def normalise_pair(source: str, target: str) -> tuple[str, str]:
    """Return both sides detokenised, and the source in the target's case wherever they share a word.

    A model trained on such pairs keeps the case that it is given.
    """
    source, target = detokenize(source), detokenize(target)
    places = spans(source)
    source_words = [normalise(source[start:end]) for start, end in places]
    target_words = [target[start:end] for start, end in spans(target)]
    shared: list[tuple[int, int]] = []
    for edit in Indel.opcodes(source_words, list(map(normalise, target_words))):
        if edit.tag == "equal":
            shared += zip(
                range(edit.src_start, edit.src_end), range(edit.dest_start, edit.dest_end), strict=True
            )
    for in_source, in_target in reversed(shared):  # from the end, since a word's length may change
        if in_target == 0 and in_source > 0:  # a capital for opening the target stays there
            continue
        start, end = places[in_source]
        source = source[:start] + target_words[in_target] + source[end:]
    if target[:1].isupper():
        source = source[:1].upper() + source[1:]
    return source, target


def as_typed(text: str) -> str:
    """Return the text with the spacing, capitals and final stop that a pretrained model expects."""
    text = re.sub(r"\bi\b", "I", detokenize(text))
    if text[-1:].isalnum():
        text += "."
    return text[:1].upper() + text[1:]
