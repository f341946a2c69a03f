"""Careful mode: the fewest swaps of a word for a synonym that bring the classifier round.

A candidate must lean further toward the target label than the word, pass the guards, and fit its place. Swaps
are then made one at a time, the soundest and strongest first, while the sentence keeps its sense.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from stylevis import pretrained
from stylevis.language.embeddings import Encoder
from stylevis.transfer.pgst import guards, slots
from stylevis.transfer.pgst.context import Gap, MaskedModel
from stylevis.transfer.pgst.paper import Paper
from stylevis.transfer.pgst.steps import Candidate, Sentence, Slot
from stylevis.transfer.pgst.synonyms import LEAST_GAIN, Synonyms

LEAST_FIT = -7.0
_USUAL_LOG_PROBABILITY = -7.0
_ROUNDING = 1e-5
_REMEMBERED = 20_000
_encoder = cache(Encoder)


@dataclass(frozen=True)
class Limits:
    goal: float  # the classifier's probability of the target label at which to stop
    soundness: float  # the least for a swap
    meaning: float  # the least cosine between the sentence and its source
    price: float  # the style that a swap must gain for each nat of fit that it loses

    @classmethod
    def at(cls, strength: float) -> "Limits":
        strengths = (0, 0.2, 0.4, 0.6, 0.8, 1)
        goals = (0, 0.65, 0.85, 0.95, 0.97, 0.99)
        soundness = (1, 0.65, 0.4, 0.1, 0.05, 0.02)
        meanings = (1, 0.9, 0.85, 0.73, 0.7, 0.6)
        prices = (0.1, 0.1, 0.06, 0.025, 0.01, 0)
        return cls(
            *(float(np.interp(strength, strengths, each)) for each in (goals, soundness, meanings, prices))
        )


def soundness(closeness: float, cosine: float, fit: float, log_probability: float) -> float:
    """Roughly, the chance that a swap reads well and means the same.

    The weights are a logistic regression's, on 220 model-labelled swaps in English novels.
    """
    score = 3.0 + 0.8 * math.log(closeness) + 2.3 * cosine + 0.08 * min(fit, 0) + 0.32 * log_probability
    return 1 / (1 + math.exp(-score))


class Careful:
    def __init__(self, paper: Paper) -> None:
        self.model, self.synonyms = paper.model, Synonyms(paper, lambda: self.encoder)
        self._pool = lru_cache(_REMEMBERED)(self.synonyms.candidates)
        self._fits: dict[Gap, dict[str, float]] = {}

    @cached_property
    def masked(self) -> MaskedModel:
        return MaskedModel(pretrained.careful_for(self.model.language)[0], self.model.vocabulary.words)

    @property
    def encoder(self) -> Encoder:
        return _encoder(pretrained.careful_for(self.model.language)[1])

    def choose(self, sentences: Sequence[Sentence], strength: float) -> None:
        limits = Limits.at(strength)
        for sentence in sentences:
            for slot in sentence.slots:
                slot.protected = slot.protected or guards.protection(
                    slot.word, slot.upos, self.model.language
                )
                pool = [] if slot.protected else self._pool(slot.word, slot.upos, slot.xpos, sentence.target)
                slot.candidates = list(map(replace, pool))
                for candidate in slot.usable:
                    if guards.breaks_phrase(self.model, sentence.text, slot, candidate.word):
                        candidate.dropped = "breaks a phrase"
        scores = dict(
            zip(sentences, self._scores(sentences, [self._text(each, {}) for each in sentences]), strict=True)
        )
        self._swap(scores, limits)
        for sentence in sentences:
            unused = "too near another word" if scores[sentence] < limits.goal else "not needed"
            for slot in sentence.slots:
                for candidate in (each for each in slot.usable if each.word != slot.chosen):
                    candidate.dropped = "another is better" if slot.chosen else unused

    def _swap(self, scores: dict[Sentence, float], limits: Limits) -> None:
        """Round by round, each sentence that is short of the goal tries its best swap. `scores` is kept current."""
        active = [each for each, score in scores.items() if score < limits.goal]
        self._check_fit(active, limits)
        sources = dict(zip(active, self.encoder.embed([each.text for each in active]), strict=True))
        while offers := {
            each: offer for each in active if scores[each] < limits.goal and (offer := self._best(each))
        }:
            active = list(offers)
            texts = [self._text(each, {slot: new.word}) for each, (slot, new) in offers.items()]
            tried = zip(offers.items(), self._scores(active, texts), self.encoder.embed(texts), strict=True)
            for (each, (slot, new)), score, meaning in tried:
                if score < scores[each] - _ROUNDING:
                    new.dropped = "would lower the classifier's score"
                elif meaning @ sources[each] < limits.meaning:
                    new.dropped = "moves the sentence's meaning too far"
                else:
                    slot.chosen, scores[each] = new.word, score

    def _check_fit(self, sentences: Sequence[Sentence], limits: Limits) -> None:
        gaps = {
            slot: Gap(
                each.text[: slot.start], each.text[slot.end :], (slot.word, *(c.word for c in slot.usable))
            )
            for each in sentences
            for slot in each.slots
            if slot.usable
        }
        if len(self._fits) > _REMEMBERED:
            self._fits.clear()
        new = list(dict.fromkeys(gap for gap in gaps.values() if gap not in self._fits))
        self._fits.update(zip(new, self.masked.log_probabilities(new), strict=True))
        targets = {slot: each.target for each in sentences for slot in each.slots}
        for slot, gap in gaps.items():
            scores = self._fits[gap]
            for candidate in slot.usable:
                if candidate.word in scores and slot.word in scores:
                    fit = candidate.fit = scores[candidate.word] - scores[slot.word]
                    # Only English's model is good enough for a word's own probability to tell anything.
                    own = (
                        scores[candidate.word]
                        if self.model.language == "en"
                        else _USUAL_LOG_PROBABILITY + min(fit, 0)
                    )
                    candidate.soundness = soundness(candidate.closeness, candidate.similarity or 0, fit, own)
                if (
                    candidate.fit is None
                    or candidate.fit < LEAST_FIT
                    or candidate.soundness < limits.soundness
                ):
                    candidate.dropped = "does not fit the context"
                elif (
                    self.synonyms.gain(slot.word, candidate.word, targets[slot])
                    < LEAST_GAIN - limits.price * candidate.fit
                ):
                    candidate.dropped = "gains too little for what it costs in fit"

    def _best(self, sentence: Sentence) -> tuple[Slot, Candidate] | None:
        """Fit was judged among the original words, so a word next to a changed one stays. No word comes twice."""
        changed = [slot for slot in sentence.slots if slot.chosen not in (None, slot.word)]
        present = {slot.chosen or slot.word for slot in sentence.slots}
        offers = {
            (slot, candidate): self.synonyms.gain(slot.word, candidate.word, sentence.target)
            * candidate.soundness
            for slot in sentence.slots
            if not slot.chosen and not any(max(slot.start - o.end, o.start - slot.end) < 2 for o in changed)
            for candidate in slot.usable
            if candidate.word not in present
        }
        return max(offers, key=offers.__getitem__, default=None)

    def _text(self, sentence: Sentence, more: dict[Slot, str]) -> str:
        chosen = {slot: slot.chosen for slot in sentence.slots if slot.chosen}
        return slots.write(sentence.text, chosen | more, self.model.language == "en")

    def _scores(self, sentences: Sequence[Sentence], texts: Sequence[str]) -> list[float]:
        """The classifier's probability of each sentence's target, for a version of its text."""
        second = self.model.classifier.probabilities(texts)
        return list(np.where([each.target for each in sentences], second, 1 - second))
