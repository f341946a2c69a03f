"""Paper mode: sections 3.3 to 3.5 as published. Nothing here protects the meaning."""

from collections.abc import Iterable
from functools import lru_cache

from stylevis.language.tokens import normalise, spans
from stylevis.models.explanation import Candidate, Slot
from stylevis.models.pgst import beam
from stylevis.models.pgst.model import Pgst
from stylevis.models.pgst.steps import Options, Sentence

NEIGHBOURS = 10
Near = tuple[str, float, str]  # its form, its cosine, and why it cannot stand in for the word


class Paper:
    def __init__(self, model: Pgst) -> None:
        self.model = model
        self.neighbours = lru_cache(50_000)(self._neighbours)
        self._nearest: dict[str, list[tuple[str, float]]] = {}

    def look_up(self, words: Iterable[str]) -> None:
        """Words searched for together cost one pass over the vectors."""
        self._nearest |= self.model.neighbours_of({w for w in words if w not in self._nearest}, NEIGHBOURS)

    def _neighbours(self, word: str, upos: str, xpos: str) -> list[Near]:
        """The ten nearest words in this word's form, after the filters that need no label."""
        morphology, found, forms = self.model.morphology, [], set()
        self.look_up([word])
        for near, cosine in self._nearest.get(word, ()):
            form = morphology.inflect(near, word, upos, xpos)
            if self.model.is_name(near) or (form and self.model.is_name(form)):
                found.append((near, cosine, "a name"))
            elif form == word or morphology.lemma(near, upos) == morphology.lemma(word, upos):
                found.append((near, cosine, "the same lemma"))
            elif not form or form not in self.model.vocabulary.index:
                found.append((near, cosine, "cannot take this word's form"))
            elif form not in forms:
                forms.add(form)
                found.append((form, cosine, ""))
        return found

    def choose(self, sentence: Sentence, options: Options) -> None:
        for slot in sentence.slots:
            slot.candidates = [] if slot.protected else self._candidates(slot, sentence.target, options)
        slots, lattice = {slot.start: slot for slot in sentence.slots}, {}
        for start, end in spans(sentence.text):
            own = slots.get(start)
            open_to = (
                [(each.word, each.similarity or 0) for each in own.usable] if own and not own.picked else []
            )
            fixed = (own and own.chosen) or normalise(sentence.text[start:end])
            lattice[start] = open_to or [(fixed, beam.NOT_SUGGESTED)]
        path, _ = beam.search(list(lattice.values()), self.model.ngrams, self.model.vocabulary.index)
        for (start, each), taken in zip(lattice.items(), path, strict=True):
            if (own := slots.get(start)) and own.usable and not own.picked:
                own.chosen = each[taken][0]
                for candidate in own.usable:
                    candidate.dropped = "a lower BeamScore" * (candidate.word != own.chosen)

    def _candidates(self, slot: Slot, target: int, options: Options) -> list[Candidate]:
        found = []
        for word, cosine, fault in self.neighbours(slot.word, slot.upos, slot.xpos):
            side = self.model.side_of(word, options.word_classifier)
            found.append(Candidate(word, cosine, side, fault or "not of the target label" * (side != target)))
        return found
