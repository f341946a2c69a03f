"""A word's lemma, and a candidate put into the form of the word that it replaces.

English has lemminflect. Elsewhere a word is its stem between a prefix and a suffix, and a candidate's stem takes
the same two: Parsivar gives the Persian stems, and a word of any other language is its own stem.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from stylevis.models.pgst.vocabulary import Vocabulary

_BASE_FORMS = {"NOUN": "NN", "VERB": "VB", "ADJ": "JJ", "ADV": "RB"}


def stems_of(words: Sequence[str], language: str) -> list[str]:
    """What a model stores, so that using it needs no stemmer. A Persian verb has two stems: `past&present`."""
    if language != "fa":
        return []
    try:
        from parsivar import FindStems
    except ImportError:
        return []
    return list(map(FindStems().convert_to_stem, words))


@dataclass(frozen=True, eq=False)
class Affixes:
    vocabulary: Vocabulary
    stems: list[str]

    def lemma(self, word: str, upos: str) -> str:
        at = self.vocabulary.index.get(word)
        return self.stems[at] if self.stems and at is not None else word

    def inflect(self, candidate: str, original: str, upos: str, xpos: str) -> str | None:
        """None if the candidate has no such form."""
        old, new = self.lemma(original, upos).split("&"), self.lemma(candidate, upos).split("&")
        if len(old) != len(new):  # one is a verb and the other is not
            return None
        for own, other in zip(old, new, strict=True):
            if own and own in original:
                form = original.replace(own, other, 1)
                return form if form in self.vocabulary.index else None
        return candidate


class English:
    def lemma(self, word: str, upos: str) -> str:
        return _english_lemma(word, upos) or word

    def inflect(self, candidate: str, original: str, upos: str, xpos: str) -> str | None:
        lemma = _english_lemma(candidate, upos)
        return lemma and self.form(lemma, original, upos, xpos)

    def form(self, lemma: str, original: str, upos: str, xpos: str) -> str | None:
        """The lemma in the original's form. If that is a word's plain form or it has no tag, the lemma itself."""
        if not xpos:
            xpos = next(
                (tag for tag, forms in _forms(self.lemma(original, upos), upos).items() if original in forms),
                "",
            )
        if xpos in ("", "VBP", _BASE_FORMS[upos]):
            return lemma
        forms = _forms(lemma, upos)
        return next(iter(forms.get(xpos) or (forms.get("VBD", ()) if xpos == "VBN" else ())), None)


@lru_cache(maxsize=100_000)
def _english_lemma(word: str, upos: str) -> str | None:
    from lemminflect import getAllLemmas

    return next(iter(getAllLemmas(word, upos).get(upos, ())), None)


@lru_cache(maxsize=100_000)
def _forms(lemma: str, upos: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllInflections

    return dict(getAllInflections(lemma, upos))
