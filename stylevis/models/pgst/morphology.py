"""A word's lemma, and a candidate put into the form of the word that it replaces.

English has lemminflect. Elsewhere a word is its stem between a prefix and a suffix, and a candidate's stem takes
the same two: Parsivar gives the Persian stems, and a word of any other language is its own stem.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from stylevis.models.pgst.vocabulary import WordIndex

_BASE_FORMS = {"NOUN": "NN", "VERB": "VB", "ADJ": "JJ", "ADV": "RB"}
_CACHE_SIZE = 100_000


def stems_of(words: Sequence[str], language: str) -> list[str]:
    """Return the stems for a model to store, so that it needs no stemmer. A Persian verb's is `past&present`."""
    if language != "fa":
        return []
    try:
        from parsivar import FindStems
    except ImportError:
        return []
    stemmer = FindStems()
    return [stemmer.convert_to_stem(word) for word in words]


@dataclass(frozen=True, eq=False)
class Affixes:
    vocabulary: WordIndex
    stems: list[str]

    def lemma(self, word: str, upos: str) -> str:
        at = self.vocabulary.index.get(word)
        return self.stems[at] if self.stems and at is not None else word

    def inflect(self, candidate: str, original: str, upos: str, xpos: str) -> str | None:
        """Return the candidate in that form, or None if it has no such form."""
        old_stems = self.lemma(original, upos).split("&")
        new_stems = self.lemma(candidate, upos).split("&")
        if len(old_stems) != len(new_stems):  # one is a verb and the other is not
            return None
        for old, new in zip(old_stems, new_stems, strict=True):
            if old and old in original:
                form = original.replace(old, new, 1)
                return form if form in self.vocabulary.index else None
        return candidate


class English:
    def lemma(self, word: str, upos: str) -> str:
        return _english_lemma(word, upos) or word

    def inflect(self, candidate: str, original: str, upos: str, xpos: str) -> str | None:
        """Return the candidate in that form, or None if it has no such form."""
        lemma = _english_lemma(candidate, upos)
        return self.form(lemma, original, upos, xpos) if lemma else None

    def form(self, lemma: str, original: str, upos: str, xpos: str) -> str | None:
        """Return the lemma in the original's form, or None if it has no such form."""
        if not xpos:  # there is no tagger, so it is the first tag under which the original has this spelling
            tagged = _forms(self.lemma(original, upos), upos).items()
            xpos = next((tag for tag, spellings in tagged if original in spellings), "")
        if xpos in ("", "VBP", _BASE_FORMS[upos]):
            return lemma
        forms = _forms(lemma, upos)
        spellings = forms.get(xpos)
        if not spellings and xpos == "VBN":  # a regular verb's participle is listed as its past tense only
            spellings = forms.get("VBD")
        return spellings[0] if spellings else None


@lru_cache(maxsize=_CACHE_SIZE)
def _english_lemma(word: str, upos: str) -> str | None:
    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(word, upos).get(upos)
    return lemmas[0] if lemmas else None


@lru_cache(maxsize=_CACHE_SIZE)
def _forms(lemma: str, upos: str) -> dict[str, tuple[str, ...]]:
    """Return the spellings for each Penn Treebank tag."""
    from lemminflect import getAllInflections

    return dict(getAllInflections(lemma, upos))
