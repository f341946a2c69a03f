"""Careful mode's candidates for a word, with whatever rules each out in any sentence."""

from collections.abc import Callable, Iterable

import numpy as np

from stylevis.language import thesaurus
from stylevis.language.embeddings import Encoder
from stylevis.language.lexicon import SLURS
from stylevis.models.explanation import Candidate, Slot
from stylevis.models.pgst import guards
from stylevis.models.pgst.morphology import English
from stylevis.models.pgst.paper import Paper
from stylevis.models.pgst.vocabulary import NEAR_EVEN

LEAST_USES, LEAST_GAIN = 5, 0.05
LEAST_WEIGHT, LEAST_COSINE = 0.02, 0.1  # for a synonym from the thesaurus
LEAST_LIKENESS, MUTUAL = 0.78, 5  # for a neighbour, where there is no thesaurus


class Synonyms:
    def __init__(self, paper: Paper, encoder: Callable[[], Encoder]) -> None:
        self.model, self.paper, self.encoder = paper.model, paper, encoder
        self._vectors: dict[str, np.ndarray] = {}  # of the vocabulary's words that the encoder has whole

    def look_up(self, slots: Iterable[Slot]) -> None:
        """Embed in one batch what `candidates` needs for these words."""
        if self.model.language == "en":
            return
        encoder, words = self.encoder(), set()

        def is_whole(word: str) -> bool:
            return len(encoder.tokenizer.tokenize(word)) == 1

        for slot in slots:
            if is_whole(slot.word) and (near := self.paper.neighbours(slot.word, slot.upos, slot.xpos)):
                words |= {slot.word, *(form for form, *_ in near)}
        new = sorted(word for word in words if word not in self._vectors and is_whole(word))
        self._vectors.update(zip(new, encoder.embed(new), strict=True))

    def gain(self, word: str, candidate: str, target: int) -> float:
        """How much further toward the target label the candidate leans."""
        return (self.model.vocabulary.lean(candidate) - self.model.vocabulary.lean(word)) * (
            1 if target else -1
        )

    def candidates(self, word: str, upos: str, xpos: str, target: int) -> list[Candidate]:
        """For a word that `look_up` has seen."""
        model, found = self.model, {}
        for form, weight in self._listed(word, upos, xpos).items():
            is_close = weight >= LEAST_WEIGHT and (model.similarity(word, form) or 0) >= LEAST_COSINE
            found[form] = (weight, "" if is_close else "a synonym only in a rare sense")
        near = self.paper.neighbours(word, upos, xpos)
        for (form, _, fault), weight in zip(
            near, self._likeness(word, [form for form, *_ in near]), strict=True
        ):
            found.setdefault(form, (weight, fault or "not a synonym" * (weight < LEAST_WEIGHT)))
        lemma, candidates = model.morphology.lemma(word, upos), []
        for form, (weight, fault) in found.items():
            pairs = ((word, form), (lemma, model.morphology.lemma(form, upos)))
            opposed = any(thesaurus.are_opposites(*pair, upos, model.language) for pair in pairs)
            fault = "an antonym" if opposed else fault or self._fault(word, form, upos, target)
            lean = model.vocabulary.lean(form)
            side = int(lean > 0) if abs(lean) > NEAR_EVEN else None
            candidates.append(Candidate(form, model.similarity(word, form), side, fault, closeness=weight))
        return candidates

    def _listed(self, word: str, upos: str, xpos: str) -> dict[str, float]:
        """The thesaurus's synonyms that the corpus has, in the word's form."""
        english, found = self.model.morphology, {}  # type: ignore[var-annotated]
        if isinstance(english, English):
            for synonym, weight in thesaurus.synonyms(english.lemma(word, upos), upos).items():
                form = english.form(synonym, word, upos, xpos)
                if form and form != word and form in self.model.vocabulary.index and form not in SLURS:
                    found.setdefault(form, weight)
        return found

    def _likeness(self, word: str, neighbours: list[str]) -> list[float]:
        """What stands in for a thesaurus's weights in other languages: the encoder's cosine of the two words.

        It counts only for words that the encoder has whole. It finds all others alike.
        """
        known = self._vectors
        cosines = [known[word] @ known[each] if word in known and each in known else 0 for each in neighbours]
        return [max(0, float(cosine) - LEAST_LIKENESS) / (1 - LEAST_LIKENESS) for cosine in cosines]

    def _fault(self, word: str, form: str, upos: str, target: int) -> str:
        vocabulary = self.model.vocabulary
        if reason := guards.protection(form, upos, self.model.language):
            return reason
        if self.model.language != "en" and (form.startswith(word) or word.startswith(form)):
            return "the same lemma"
        if self.model.language != "en" and word not in dict(self.model.neighbours(form, MUTUAL)):
            return "near in one direction only"
        if self.model.is_name(form):
            return "a name"
        if vocabulary.counts[vocabulary.index[form]].sum() < LEAST_USES:
            return "too rare in the corpus"
        if vocabulary.tag(form) not in (upos, vocabulary.tag(word)):
            return "mostly another part of speech"
        return "leans no further toward the target" * (self.gain(word, form, target) < LEAST_GAIN)
