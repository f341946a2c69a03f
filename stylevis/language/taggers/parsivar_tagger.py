"""Parsivar, the PGST paper's tagger for Persian. It has no parser, and is the optional `persian` extra."""

import sys
from collections.abc import Sequence
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from stylevis.errors import StyleVisError
from stylevis.language.taggers.base import Parse, Tagger
from stylevis.language.tokens import is_word, normalise, spans

# By whole tag, or else by the part before the underscore.
_UPOS = {
    "V_AUX": "AUX",
    "V": "VERB",
    "N": "NOUN",
    "ADJ": "ADJ",
    "ADV": "ADV",
    "P": "ADP",
    "PREV": "ADP",
    "CON": "CCONJ",
    "DET": "DET",
    "PRO": "PRON",
    "CLITIC": "PART",
    "NUM": "NUM",
    "INT": "INTJ",
}
_SUBORDINATORS = frozenset({"که", "اگر", "تا", "چون", "زیرا", "اینکه", "وقتی", "هرچند", "اگرچه"})


class ParsivarTagger(Tagger):
    name = "parsivar"
    parses = False
    languages = ("fa",)

    def version(self) -> str | None:
        try:
            version("libwapiti")  # Parsivar installs without it, and then cannot tag
            return version("parsivar")
        except PackageNotFoundError:
            return None

    def install(self) -> None:
        if sys.platform == "win32":
            raise StyleVisError(
                "Parsivar does not run on Windows, where its Wapiti library cannot be built, so the `persian` "
                "extra installs nothing. Use --tagger stanza, or run StyleVis under WSL."
            )
        raise StyleVisError(
            'Parsivar is not installed. With a C compiler at hand, run `pip install ".[persian]"` in the StyleVis '
            "folder, or use --tagger stanza."
        )

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        return [_parse(text) for text in texts]


def _parse(text: str) -> Parse:
    words = [text[start:end] for start, end in spans(text)]
    # Wapiti reads C strings, a token a line, so anything unprintable goes in as a plain mark.
    shown = [normalise(word) if is_word(word) or word.isprintable() else "-" for word in words]
    tags = [tag for _, tag in _model().parse(shown)] if shown else []
    return Parse(words, [_upos(word, tag) for word, tag in zip(shown, tags, strict=True)], tags, [], [])


def _upos(word: str, tag: str) -> str:
    if not is_word(word):
        return "PUNCT"
    if tag == "CON" and word in _SUBORDINATORS:
        return "SCONJ"
    return _UPOS.get(tag) or _UPOS.get(tag.partition("_")[0], "X")


@cache
def _model() -> Any:
    from parsivar import POSTagger

    return POSTagger(tagging_model="wapiti")
