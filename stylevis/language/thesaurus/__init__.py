"""Synonyms and antonyms: for English from WordNet 3.0 and a short list, and for Persian a list of antonyms."""

import lzma
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("wordnet.tsv.xz")
_NEGATING_PREFIXES = {
    "en": ("un", "in", "im", "il", "ir", "dis", "non", "mis"),
    "fa": ("ن", "نا", "بی", "بی\u200c", "م", "غیر"),
}


@cache
def _entries() -> dict[str, str]:
    lines = lzma.decompress(TABLE.read_bytes()).decode().splitlines()
    return dict(line.split("\t", 1) for line in lines)


def _entry(lemma: str, upos: str) -> tuple[list[str], list[str]]:
    """Return its synonyms, each as `word:percent`, and its opposites."""
    weighted, _, opposites = _entries().get(f"{lemma} {upos}", "").partition("\t")
    return weighted.split(), opposites.split()


def synonyms(lemma: str, upos: str) -> dict[str, float]:
    """Return English synonyms, each with a weight in 0..1 for how likely it is to share the sense that is meant."""
    weighted, _ = _entry(lemma, upos)
    return {word: int(percent) / 100 for word, percent in (each.split(":") for each in weighted)}


def close_synonyms(lemma: str, upos: str) -> list[str]:
    """Return English synonyms that can mostly stand where the word does, from a model-written list."""
    return _close().get((lemma, upos), [])


@cache
def _close() -> dict[tuple[str, str], list[str]]:
    found: dict[tuple[str, str], list[str]] = {}
    upos = ""
    for line in TABLE.with_name("close-synonyms.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            upos = line.strip("[]")
        elif not line.startswith("#"):
            for word in line.partition(">")[0].split():
                found.setdefault((word, upos), []).extend(
                    each for each in line.split() if each not in (word, ">")
                )
    return found


def are_opposites(first: str, second: str, upos: str, language: str) -> bool:
    """Say whether they are opposites by the table or list, or by a negating affix."""
    if language == "en":
        _, opposites = _entry(first, upos)
        if second in opposites:
            return True
    if language == "fa" and any(
        (first in one and second in other) or (first in other and second in one) for one, other in _persian()
    ):
        return True
    shorter, longer = sorted((first, second), key=len)
    if language == "en" and longer.endswith("less"):
        return longer.removesuffix("less") in (shorter, shorter.removesuffix("ful"))
    return any(longer == prefix + shorter for prefix in _NEGATING_PREFIXES.get(language, ()))


@cache
def _persian() -> list[tuple[list[str], list[str]]]:
    lines = TABLE.with_name("persian-opposites.txt").read_text("utf-8").splitlines()
    pairs = (line.split("|") for line in lines if not line.startswith("#"))
    return [(one.split(), other.split()) for one, other in pairs]
