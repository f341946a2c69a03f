"""Paper mode: sections 3.3 to 3.5 as published. Nothing here protects the meaning.

`beam` says what is assumed where the paper is silent. Slurs are never candidates.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from stylevis.language.tokens import normalise, spans
from stylevis.models.pgst import beam
from stylevis.models.pgst.parts import Pgst
from stylevis.models.pgst.steps import Approach, TaggedSentence
from stylevis.models.requests import Candidate, Slot

NEIGHBOURS = 10
_CACHE_SIZE = 50_000


class Near(NamedTuple):
    """One of a word's nearest neighbours."""

    form: str  # that of the word, if it can take it
    cosine: float
    fault: str = ""  # why it cannot stand in for the word


class Paper:
    def __init__(self, model: Pgst) -> None:
        self.model = model
        self.neighbours = lru_cache(_CACHE_SIZE)(self._neighbours)
        self._nearest: dict[str, list[tuple[str, float]]] = {}

    def look_up(self, words: Iterable[str]) -> None:
        """Words searched for together cost one pass over the vectors."""
        new = {word for word in words if word not in self._nearest}
        self._nearest |= self.model.neighbours_of(new, NEIGHBOURS)

    def _neighbours(self, word: str, upos: str, xpos: str) -> list[Near]:
        """Return the ten nearest words in this word's form, after the filters that need no label."""
        self.look_up([word])
        morphology = self.model.morphology
        found = []
        forms = set()
        for near, cosine in self._nearest.get(word, ()):
            form = morphology.inflect(near, word, upos, xpos)
            if self.model.is_name(near) or (form and self.model.is_name(form)):
                found.append(Near(near, cosine, "a name"))
            elif form == word or morphology.lemma(near, upos) == morphology.lemma(word, upos):
                found.append(Near(near, cosine, "the same lemma"))
            elif not form or form not in self.model.vocabulary.index:
                found.append(Near(near, cosine, "cannot take this word's form"))
            elif form not in forms:
                forms.add(form)
                found.append(Near(form, cosine))
        return found

    def choose(self, sentence: TaggedSentence, approach: Approach) -> None:
        """Fill in each slot's candidates, the one chosen, and why the others were dropped."""
        for slot in sentence.slots:
            if not slot.protected:
                slot.candidates = self._candidates(slot, sentence.target, approach)
        open_slots = {slot.start: slot for slot in sentence.slots if slot.usable and not slot.picked}
        picks = {slot.start: slot.chosen for slot in sentence.slots if slot.chosen}

        lattice: dict[int, list[beam.Option]] = {}  # by where the token starts
        for start, end in spans(sentence.text):
            if start in open_slots:
                lattice[start] = [_option(candidate) for candidate in open_slots[start].usable]
            elif start in picks:
                lattice[start] = [(picks[start], beam.NOT_SUGGESTED)]
            else:
                lattice[start] = [(normalise(sentence.text[start:end]), beam.NOT_SUGGESTED)]
        path, _ = beam.search(list(lattice.values()), self.model.ngrams, self.model.vocabulary.index)

        taken = dict(zip(lattice, path, strict=True))
        for start, slot in open_slots.items():
            slot.chosen = slot.usable[taken[start]].word
            for candidate in slot.usable:
                if candidate.word != slot.chosen:
                    candidate.dropped = "a lower BeamScore"

    def _candidates(self, slot: Slot, target: int, approach: Approach) -> list[Candidate]:
        found = []
        for form, cosine, fault in self.neighbours(slot.word, slot.upos, slot.xpos):
            side = self.model.side_of(form, approach.word_classifier)
            if not fault and side != target:
                fault = "not of the target label"
            found.append(Candidate(form, similarity=cosine, side=side, dropped=fault))
        return found


def _option(candidate: Candidate) -> beam.Option:
    assert candidate.similarity is not None  # every neighbour has a cosine
    return candidate.word, candidate.similarity
