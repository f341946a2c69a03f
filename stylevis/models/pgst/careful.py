"""Careful mode: swaps of a word for a synonym, each of which must be worth what it costs.

It is not in the paper, and takes the place of its sections 3.3 to 3.5.

A candidate must lean further toward the target label than the word, pass the guards, and fit its place. Swaps
are then tried one at a time, the soundest and strongest first. A gain in style is worth most where the classifier
is undecided, and must pay for the risk that the swap spoils the sentence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy.special import logit

from stylevis.language.embeddings import Encoder
from stylevis.models.pgst import guards, slots
from stylevis.models.pgst.context import Gap, MaskedModel
from stylevis.models.pgst.limits import Limits
from stylevis.models.pgst.paper import Paper
from stylevis.models.pgst.senses import Readings
from stylevis.models.pgst.soundness import LEAST_LOG_PROBABILITY, LEAST_SHIFT, USUAL_SHIFT, soundness
from stylevis.models.pgst.steps import TaggedSentence
from stylevis.models.pgst.synonyms import Synonyms
from stylevis.models.requests import Candidate, Slot
from stylevis.runtime import pretrained

_LEAST_SOUNDNESS_BESIDE_A_SWAP = 0.4
_RISK_OF_ANY_SWAP = 0.3
_ROUNDING = 1e-5  # by which a classifier's score may differ between batches
_CACHE_SIZE = 20_000

# The worth of a gain in style is a bell over the classifier's log-odds of the target label.
_BELL_CENTRE = -0.7
_BELL_WIDTH = 2.2
_BELL_REACH = 20  # in widths; it is flat beyond them
_LEAST_PROBABILITY = 1e-6  # keeps the log-odds finite

_shared_encoder = cache(Encoder)


@dataclass(frozen=True)
class Standing:
    """How a sentence stands after the swaps so far."""

    first_score: float  # the classifier's probability of the target label, before any swap
    score: float
    gained: float = 0  # the sum of the swaps' gains

    def worth(self, gain: float) -> float:
        """Return the gain, in full where the log-odds are just short of even, and less the further they are from
        that.
        """
        first_score = np.clip(self.first_score, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        log_odds = float(logit(first_score)) + self.gained
        distance = abs(log_odds - _BELL_CENTRE) / _BELL_WIDTH
        return gain / math.cosh(min(distance, _BELL_REACH)) ** 2


@dataclass(frozen=True)
class Swap:
    sentence: TaggedSentence
    slot: Slot
    candidate: Candidate
    gain: float  # how much further toward the target label the candidate leans

    def soundness(self, shift: float) -> float:
        return soundness(self.candidate, self.slot, shift)

    def fault(self, shift: float, standing: Standing, limits: Limits) -> str:
        """Return why it is not to be made, if it shifts the word's sense that far; or nothing."""
        sound = self.soundness(shift)
        if sound < limits.soundness:
            return "may not have the same sense here"
        if standing.worth(self.gain) < -limits.risk_price * math.log(sound):
            return "too risky for what it gains"
        return ""

    @property
    def promise(self) -> float:
        """The swap that promises most is tried first."""
        return self.gain / (_RISK_OF_ANY_SWAP - math.log(self.soundness(USUAL_SHIFT)))


class Careful:
    def __init__(self, paper: Paper) -> None:
        self.model = paper.model
        self.synonyms = Synonyms(paper, lambda: self.encoder)
        self._candidates = lru_cache(_CACHE_SIZE)(self.synonyms.candidates)
        self._log_probabilities: dict[Gap, dict[str, float]] = {}

    @cached_property
    def masked(self) -> MaskedModel:
        name, _ = pretrained.careful_for(self.model.language)
        return MaskedModel(name, self.model.vocabulary.words)

    @property
    def encoder(self) -> Encoder:
        _, name = pretrained.careful_for(self.model.language)
        return _shared_encoder(name)

    def choose(self, sentences: Sequence[TaggedSentence], strength: float) -> None:
        """Fill in each slot's candidates, the one chosen, and why the others were dropped."""
        limits = Limits.at(strength)
        self._find_candidates(sentences)
        scores = self._scores(sentences, [self._text(sentence, {}) for sentence in sentences])
        standings = {
            sentence: Standing(first_score=score, score=score)
            for sentence, score in zip(sentences, scores, strict=True)
        }
        self._make_swaps(standings, limits)
        for sentence, standing in standings.items():
            _drop_unchosen(sentence, reached_goal=standing.score >= limits.goal)

    def _find_candidates(self, sentences: Sequence[TaggedSentence]) -> None:
        every_slot = [slot for sentence in sentences for slot in sentence.slots]
        for slot in every_slot:
            if not slot.protected:
                slot.protected = guards.protection(slot.word, slot.upos, self.model.language)
        self.synonyms.look_up(slot for slot in every_slot if not slot.protected)
        for sentence in sentences:
            for slot in sentence.slots:
                if slot.protected:
                    continue
                cached = self._candidates(slot.word, slot.upos, slot.xpos, sentence.target)
                slot.candidates = [
                    replace(candidate) for candidate in cached
                ]  # copies, which this slot marks
                for candidate in slot.usable:
                    if guards.breaks_phrase(self.model, sentence.text, slot, candidate.word):
                        candidate.dropped = "breaks a phrase"

    def _make_swaps(self, standings: dict[TaggedSentence, Standing], limits: Limits) -> None:
        """Round by round, each sentence that is short of the goal tries its best swap."""
        active = [sentence for sentence, standing in standings.items() if standing.score < limits.goal]
        self._measure_fits(active)
        readings = Readings(self.encoder)
        while True:
            best = [self._best_swap(sentence, standings[sentence], limits) for sentence in active]
            swaps = [swap for swap in best if swap is not None]
            if not swaps:
                return
            self._try_swaps(swaps, standings, limits, readings)
            active = [swap.sentence for swap in swaps if standings[swap.sentence].score < limits.goal]

    def _try_swaps(
        self,
        swaps: Sequence[Swap],
        standings: dict[TaggedSentence, Standing],
        limits: Limits,
        readings: Readings,
    ) -> None:
        """Make each swap, or drop its candidate. The classifier and the encoder each see one batch."""
        texts = [self._text(swap.sentence, {swap.slot: swap.candidate.word}) for swap in swaps]
        scores = self._scores([swap.sentence for swap in swaps], texts)
        passed = []
        needed: set[str] = set()
        for swap, text, score in zip(swaps, texts, scores, strict=True):
            if score < standings[swap.sentence].first_score - _ROUNDING:
                swap.candidate.dropped = "would lower the classifier's score"
            else:
                alone = self._write(swap.sentence, {swap.slot: swap.candidate.word})
                passed.append((swap, text, alone, score))
                needed |= {swap.sentence.text, alone, text}

        readings.read(needed)
        for swap, text, alone, score in passed:
            before = standings[swap.sentence]
            shift = readings.shift(swap.sentence.text, swap.slot, alone, swap.candidate.word)
            swap.candidate.dropped = swap.fault(shift, before, limits)
            if readings.similarity(text, swap.sentence.text) < limits.meaning:
                swap.candidate.dropped = "moves the meaning too far"
            if not swap.candidate.dropped:
                swap.slot.chosen = swap.candidate.word
                standings[swap.sentence] = replace(before, score=score, gained=before.gained + swap.gain)

    def _measure_fits(self, sentences: Sequence[TaggedSentence]) -> None:
        gaps = {}
        for sentence in sentences:
            for slot in sentence.slots:
                if slot.usable:
                    words = (slot.word, *(candidate.word for candidate in slot.usable))
                    gaps[slot] = Gap(sentence.text[: slot.start], sentence.text[slot.end :], words)
        self._read_gaps(list(gaps.values()))
        for slot, gap in gaps.items():
            scores = self._log_probabilities[gap]
            slot.log_probability = scores.get(slot.word, LEAST_LOG_PROBABILITY)
            for candidate in slot.usable:
                if candidate.word in scores:
                    candidate.fit = scores[candidate.word] - slot.log_probability

    def _read_gaps(self, gaps: Sequence[Gap]) -> None:
        """Put those that are not remembered through the masked model."""
        if len(self._log_probabilities) > _CACHE_SIZE:
            self._log_probabilities.clear()
        new = [gap for gap in dict.fromkeys(gaps) if gap not in self._log_probabilities]
        self._log_probabilities.update(zip(new, self.masked.log_probabilities(new), strict=True))

    def _best_swap(self, sentence: TaggedSentence, standing: Standing, limits: Limits) -> Swap | None:
        """No word comes twice. Fit was judged among the old words, so beside a new one only a sound swap is made."""
        changed = [slot for slot in sentence.slots if slot.chosen not in (None, slot.word)]
        present = {slot.chosen or slot.word for slot in sentence.slots}
        swaps = []
        for slot in sentence.slots:
            if slot.chosen:
                continue
            is_beside_a_swap = any(_are_adjacent(slot, other) for other in changed)
            for candidate in slot.usable:
                gain = self.synonyms.gain(slot.word, candidate.word, sentence.target)
                swap = Swap(sentence, slot, candidate, gain)
                is_risky = is_beside_a_swap and swap.soundness(USUAL_SHIFT) < _LEAST_SOUNDNESS_BESIDE_A_SWAP
                candidate.dropped = swap.fault(LEAST_SHIFT, standing, limits)  # even at its best
                if not (candidate.dropped or candidate.word in present or is_risky):
                    swaps.append(swap)
        return max(swaps, key=lambda swap: swap.promise, default=None)

    def _text(self, sentence: TaggedSentence, more: dict[Slot, str]) -> str:
        """Return the sentence with the words chosen so far, and these."""
        chosen = {slot: slot.chosen for slot in sentence.slots if slot.chosen}
        return self._write(sentence, chosen | more)

    def _write(self, sentence: TaggedSentence, words: dict[Slot, str]) -> str:
        return slots.write(sentence.text, words, articles=self.model.language == "en")

    def _scores(self, sentences: Sequence[TaggedSentence], texts: Sequence[str]) -> list[float]:
        """Return the classifier's probability of each sentence's target, for a version of its text."""
        of_second_label = self.model.classifier.probabilities(texts)
        wants_second_label = [sentence.target == 1 for sentence in sentences]
        return list(np.where(wants_second_label, of_second_label, 1 - of_second_label))


def _are_adjacent(slot: Slot, other: Slot) -> bool:
    """Say whether at most one character lies between them."""
    return max(slot.start - other.end, other.start - slot.end) <= 1


def _drop_unchosen(sentence: TaggedSentence, reached_goal: bool) -> None:
    for slot in (slot for slot in sentence.slots if not slot.picked):
        if slot.chosen:
            reason = "another is better"
        elif reached_goal:
            reason = "not needed"
        else:
            reason = "too near another word"
        for candidate in slot.usable:
            if candidate.word != slot.chosen:
                candidate.dropped = reason
