"""Careful mode: swaps of a word for a synonym, each of which must be worth what it costs.

A candidate must lean further toward the target label than the word, pass the guards, and fit its place. Swaps
are then tried one at a time, the soundest and strongest first. A gain in style is worth most where the classifier
is undecided, and must pay for the fit and the meaning that it loses.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy.special import logit

from stylevis.language.embeddings import Encoder
from stylevis.models.explanation import Candidate, Slot
from stylevis.models.pgst import guards, slots
from stylevis.models.pgst.context import Gap, MaskedModel
from stylevis.models.pgst.paper import Paper
from stylevis.models.pgst.steps import Sentence
from stylevis.models.pgst.synonyms import Synonyms
from stylevis.runtime import pretrained

LEAST_FIT = -7.0
_USUAL_LOG_PROBABILITY = -7.0
_SOUND = 0.4
_ROUNDING = 1e-5
_REMEMBERED = 20_000
_encoder = cache(Encoder)


@dataclass(frozen=True)
class Limits:
    goal: float  # the classifier's probability of the target label at which to stop
    soundness: float  # the least for a swap
    meaning: float  # the least cosine between the sentence and its source
    fit_price: float  # the style, in log-odds, that a swap must gain for each nat of fit that it loses
    meaning_price: float  # and for each unit of cosine

    @classmethod
    def at(cls, strength: float) -> "Limits":
        columns = np.array(list(_BY_STRENGTH.values())).T
        return cls(*(float(np.interp(strength, list(_BY_STRENGTH), column)) for column in columns))


_BY_STRENGTH = {
    0.0: (0, 1, 1, 0.05, 2),
    0.2: (0.7, 0.65, 0.9, 0.03, 2),
    0.4: (0.9, 0.4, 0.8, 0.02, 1.5),
    0.6: (0.97, 0.07, 0.65, 0.011, 0.6),
    0.8: (0.99, 0.04, 0.6, 0.005, 0.3),
    1.0: (0.999, 0.02, 0.5, 0, 0),
}


@dataclass
class Standing:
    """How a sentence stands after the swaps so far."""

    first_score: float  # the classifier's probability of the target label
    score: float
    gained: float = 0
    meaning: float = 1

    def worth(self, gain: float) -> float:
        """The gain, in full where the log-odds are just short of even, and less the further they are from that."""
        odds = float(logit(np.clip(self.first_score, 1e-6, 1 - 1e-6))) + self.gained
        return gain / math.cosh(min(abs(odds + 0.7) / 2.2, 20)) ** 2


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
        every = [slot for sentence in sentences for slot in sentence.slots]
        for slot in every:
            slot.protected = slot.protected or guards.protection(slot.word, slot.upos, self.model.language)
        self.synonyms.look_up(slot for slot in every if not slot.protected)
        for sentence in sentences:
            for slot in sentence.slots:
                pool = [] if slot.protected else self._pool(slot.word, slot.upos, slot.xpos, sentence.target)
                slot.candidates = list(map(replace, pool))
                for candidate in slot.usable:
                    if guards.breaks_phrase(self.model, sentence.text, slot, candidate.word):
                        candidate.dropped = "breaks a phrase"
        scores = self._scores(sentences, [self._text(each, {}) for each in sentences])
        standings = {each: Standing(score, score) for each, score in zip(sentences, scores, strict=True)}
        self._swap(standings, limits)
        for sentence, standing in standings.items():
            unused = "too near another word" if standing.score < limits.goal else "not needed"
            for slot in sentence.slots:
                for candidate in (each for each in slot.usable if each.word != slot.chosen):
                    candidate.dropped = "another is better" if slot.chosen else unused

    def _swap(self, standings: dict[Sentence, Standing], limits: Limits) -> None:
        """Round by round, each sentence that is short of the goal tries its best swap."""
        active = [each for each, standing in standings.items() if standing.score < limits.goal]
        self._check_fit(active, limits)
        vectors: dict[str, np.ndarray] = {}
        while offers := {
            each: offer for each in active if (offer := self._best(each, standings[each], limits))
        }:
            active = list(offers)
            texts = [self._text(each, {slot: new.word}) for each, (slot, new) in offers.items()]
            tried = {}
            for each, text, score in zip(active, texts, self._scores(active, texts), strict=True):
                if score < standings[each].first_score - _ROUNDING:
                    offers[each][1].dropped = "would lower the classifier's score"
                else:
                    tried[each] = text, score
            unseen = sorted(
                {t for each, (text, _) in tried.items() for t in (each.text, text)} - set(vectors)
            )
            vectors.update(zip(unseen, self.encoder.embed(unseen), strict=True))
            for each, (text, score) in tried.items():
                slot, new = offers[each]
                was, meaning = standings[each], float(vectors[text] @ vectors[each.text])
                gain = self.synonyms.gain(slot.word, new.word, each.target)
                cost = limits.meaning_price * (was.meaning - meaning) - limits.fit_price * (new.fit or 0)
                if meaning < limits.meaning or was.worth(gain) < cost:
                    new.dropped = "moves the meaning too far for what it gains"
                else:
                    slot.chosen = new.word
                    standings[each] = Standing(was.first_score, score, was.gained + gain, meaning)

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

    def _best(self, sentence: Sentence, standing: Standing, limits: Limits) -> tuple[Slot, Candidate] | None:
        """No word comes twice. Fit was judged among the old words, so beside a new one only a sound swap is made."""
        changed = [slot for slot in sentence.slots if slot.chosen not in (None, slot.word)]
        present, offers = {slot.chosen or slot.word for slot in sentence.slots}, {}
        for slot in (each for each in sentence.slots if not each.chosen and standing.score < limits.goal):
            is_beside = any(max(slot.start - other.end, other.start - slot.end) < 2 for other in changed)
            for candidate in slot.usable:
                gain, lost = (
                    self.synonyms.gain(slot.word, candidate.word, sentence.target),
                    -(candidate.fit or 0),
                )
                if standing.worth(gain) < limits.fit_price * lost:
                    candidate.dropped = "fits too badly for what it gains"
                elif candidate.word not in present and not (is_beside and candidate.soundness < _SOUND):
                    offers[slot, candidate] = gain * candidate.soundness**0.5 - limits.fit_price * max(
                        lost, 0
                    )
        return max(offers, key=offers.__getitem__, default=None)

    def _text(self, sentence: Sentence, more: dict[Slot, str]) -> str:
        chosen = {slot: slot.chosen for slot in sentence.slots if slot.chosen}
        return slots.write(sentence.text, chosen | more, self.model.language == "en")

    def _scores(self, sentences: Sequence[Sentence], texts: Sequence[str]) -> list[float]:
        """The classifier's probability of each sentence's target, for a version of its text."""
        second = self.model.classifier.probabilities(texts)
        return list(np.where([each.target for each in sentences], second, 1 - second))
