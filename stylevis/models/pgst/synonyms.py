"""Careful mode's candidates for a word, with whatever rules each out in any sentence."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from stylevis.language import thesaurus
from stylevis.language.embeddings import Encoder
from stylevis.language.lexicon import SLURS
from stylevis.models.pgst import guards
from stylevis.models.pgst.morphology import English
from stylevis.models.pgst.paper import Paper
from stylevis.models.pgst.vocabulary import NEAR_EVEN
from stylevis.models.requests import Candidate, Slot

LEAST_USES = 5
LEAST_GAIN = 0.05
LEAST_CLOSENESS = 0.02
LEAST_COSINE = 0.1  # of the word vectors, for a synonym from the thesaurus
# Where there is no thesaurus:
LEAST_LIKENESS = 0.78  # the encoder's cosine at which closeness is 0
MUTUAL_NEIGHBOURS = 5  # the word must be among this many of the candidate's own


class _Proposal(NamedTuple):
    closeness: float  # in meaning, from 0 to 1
    fault: str  # why it is no synonym, or nothing
    is_listed: bool = False  # among the close synonyms, or in a language that has no list of them


class Synonyms:
    def __init__(self, paper: Paper, encoder: Callable[[], Encoder]) -> None:
        self.model = paper.model
        self.paper = paper
        self.encoder = encoder  # loaded only when it is needed
        self._embeddings: dict[str, np.ndarray] = {}  # of the vocabulary's words that the encoder has whole

    def look_up(self, slots: Iterable[Slot]) -> None:
        """Embed in one batch what `candidates` needs for these words."""
        if self.model.language == "en":
            return
        encoder = self.encoder()

        def is_whole(word: str) -> bool:
            return len(encoder.tokenizer.tokenize(word)) == 1

        words: set[str] = set()
        for slot in slots:
            if is_whole(slot.word):
                for near in self.paper.neighbours(slot.word, slot.upos, slot.xpos):
                    words |= {slot.word, near.form}
        new = sorted(word for word in words if word not in self._embeddings and is_whole(word))
        self._embeddings.update(zip(new, encoder.embed(new), strict=True))

    def gain(self, word: str, candidate: str, target: int) -> float:
        """Return how much further toward the target label the candidate leans."""
        toward_second = self.model.vocabulary.lean(candidate) - self.model.vocabulary.lean(word)
        return toward_second if target == 1 else -toward_second

    def candidates(self, word: str, upos: str, xpos: str, target: int) -> list[Candidate]:
        """Return the thesaurus's synonyms and then the other neighbours, for a word that `look_up` has seen."""
        proposals = self._from_thesaurus(word, upos, xpos)
        for form, proposal in self._from_neighbours(word, upos, xpos).items():
            proposals.setdefault(form, proposal)
        candidates = []
        for form, (closeness, fault, is_listed) in proposals.items():
            if self._are_opposites(word, form, upos):
                fault = "an antonym"
            elif not fault:
                fault = self._fault(word, form, upos, target)
            candidates.append(
                Candidate(
                    form,
                    similarity=self.model.similarity(word, form),
                    side=self.side(form),
                    dropped=fault,
                    closeness=closeness,
                    is_listed=is_listed,
                )
            )
        return candidates

    def _from_thesaurus(self, word: str, upos: str, xpos: str) -> dict[str, _Proposal]:
        """Return those that the corpus has, in the word's form. Only English has a thesaurus."""
        english = self.model.morphology
        if not isinstance(english, English):
            return {}
        found: dict[str, _Proposal] = {}
        lemma = english.lemma(word, upos)
        listed, weights = thesaurus.close_synonyms(lemma, upos), thesaurus.synonyms(lemma, upos)
        for synonym in (*listed, *weights):
            form = english.form(synonym, word, upos, xpos)
            if not form or form == word or form not in self.model.vocabulary.index or form in SLURS:
                continue
            closeness, cosine = weights.get(synonym, 0), self.model.similarity(word, form)
            is_close = closeness >= LEAST_CLOSENESS and cosine is not None and cosine >= LEAST_COSINE
            fault = "" if is_close or synonym in listed else "a synonym only in a rare sense"
            if form.startswith(word) and synonym not in listed:  # WordNet has "smaller" beside "small"
                fault = "derived from the word"
            found.setdefault(form, _Proposal(max(closeness, LEAST_CLOSENESS), fault, synonym in listed))
        return found

    def _from_neighbours(self, word: str, upos: str, xpos: str) -> dict[str, _Proposal]:
        found: dict[str, _Proposal] = {}
        for form, _, fault in self.paper.neighbours(word, upos, xpos):
            closeness = self._likeness(word, form)
            if not fault and closeness < LEAST_CLOSENESS:
                fault = "not a synonym"
            found.setdefault(form, _Proposal(closeness, fault, is_listed=self.model.language != "en"))
        return found

    def _likeness(self, word: str, other: str) -> float:
        """Return what stands in for a thesaurus's weights in other languages: the encoder's cosine, rescaled.

        It counts only for words that the encoder has whole. It finds all others alike.
        """
        if word not in self._embeddings or other not in self._embeddings:
            return 0.0
        cosine = float(self._embeddings[word] @ self._embeddings[other])
        return max(0, cosine - LEAST_LIKENESS) / (1 - LEAST_LIKENESS)

    def _are_opposites(self, word: str, other: str, upos: str) -> bool:
        """Compare them as they stand, and as lemmas."""
        language = self.model.language
        if thesaurus.are_opposites(word, other, upos, language):
            return True
        lemma = self.model.morphology.lemma
        return thesaurus.are_opposites(lemma(word, upos), lemma(other, upos), upos, language)

    def side(self, word: str) -> int | None:
        lean = self.model.vocabulary.lean(word)
        if abs(lean) <= NEAR_EVEN:
            return None
        return int(lean > 0)

    def _fault(self, word: str, form: str, upos: str, target: int) -> str:
        """Return why a synonym may not replace the word, or nothing."""
        vocabulary = self.model.vocabulary
        if reason := guards.protection(form, upos, self.model.language):
            return reason
        if self.model.language != "en":
            if form.startswith(word) or word.startswith(form):
                return "the same lemma"
            if word not in dict(self.model.neighbours(form, MUTUAL_NEIGHBOURS)):
                return "near in one direction only"
        if self.model.is_name(form):
            return "a name"
        if vocabulary.counts[vocabulary.index[form]].sum() < LEAST_USES:
            return "too rare in the corpus"
        if vocabulary.tag(form) not in (upos, vocabulary.tag(word)):
            return "mostly another part of speech"
        if self.gain(word, form, target) < LEAST_GAIN:
            return "leans no further toward the target"
        return ""
