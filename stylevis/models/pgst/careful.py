"""Careful mode, which swaps words for synonyms. It is not in the paper, and replaces its sections 3.3 to 3.5.

A candidate must lean further toward the target label than the word, pass the guards, and fit its place. Swaps
are then tried one at a time, the soundest and strongest first. A gain in style counts most where the classifier
is undecided, and must outweigh the risk that the swap spoils the sentence.
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from stylevis.language.embeddings import Encoder
from stylevis.models.pgst import candidates, slots
from stylevis.models.pgst.candidates import Neighbours, Synonyms
from stylevis.models.pgst.context import ContextualEmbeddings, Gap, MaskedModel
from stylevis.models.pgst.slots import TaggedSentence
from stylevis.models.requests import Candidate, Slot
from stylevis.runtime import pretrained


@dataclass(frozen=True)
class Limits:
    """What a strength means: when to stop, and what a swap may cost."""

    goal: float  # the classifier's probability of the target label at which to stop
    soundness: float  # the least for a swap
    meaning: float  # the least cosine between the sentence and its source
    risk_price: float  # the style, in log-odds, that a swap must gain for each nat of soundness that it lacks

    @classmethod
    def at(cls, strength: float) -> "Limits":
        """Interpolate each limit between the two nearest strengths of the table."""
        columns = zip(*map(astuple, _BY_STRENGTH.values()), strict=True)
        return cls(*(float(np.interp(strength, list(_BY_STRENGTH), column)) for column in columns))


# Set on dev sentences of `eltec`, as docs/methods.md describes.
_BY_STRENGTH = {
    0.0: Limits(goal=0, soundness=1, meaning=1, risk_price=1),
    0.2: Limits(goal=0.7, soundness=0.85, meaning=0.9, risk_price=0.3),
    0.4: Limits(goal=0.8, soundness=0.75, meaning=0.85, risk_price=0.2),
    0.6: Limits(goal=0.9, soundness=0.6, meaning=0.8, risk_price=0.1),
    0.8: Limits(goal=0.99, soundness=0.2, meaning=0.7, risk_price=0.06),
    1.0: Limits(goal=0.9999, soundness=0.005, meaning=0.5, risk_price=0),
}


WORST_FIT = -12.0  # in nats
MIN_LOG_PROBABILITY = -8.0  # also that of a word that the masked model does not know
UNSUPPORTED_SOUNDNESS = 0.1  # at most
MIN_SHIFT, USUAL_SHIFT = 0.08, 0.2


class Features(NamedTuple):
    is_listed: float  # among the close synonyms
    log_closeness: float  # of the two words in meaning, out of context
    is_adverb: float
    is_adjective: float
    log_probability: float  # of the word in its place, from which the misfit is counted
    misfit: float  # how much less likely than the word the candidate is in its place, in nats below 0
    log_shift: float  # of the word's sense in this sentence

    @classmethod
    def of(cls, candidate: Candidate, slot: Slot, shift: float) -> Self:
        return cls(
            is_listed=candidate.is_listed,
            log_closeness=math.log(candidate.closeness),
            is_adverb=slot.upos == "ADV",
            is_adjective=slot.upos == "ADJ",
            log_probability=max(slot.log_probability, MIN_LOG_PROBABILITY),
            misfit=min(max(candidate.fit or 0, WORST_FIT), 0),
            log_shift=math.log(max(shift, MIN_SHIFT)),
        )


# `recipes/soundness.py` fits this logistic regression to model-labelled English swaps. No other language is tested.
INTERCEPT = -0.31
WEIGHTS = Features(
    is_listed=1.75,
    log_closeness=0.15,
    is_adverb=0.53,
    is_adjective=0.36,
    log_probability=0.2,
    misfit=0.41,
    log_shift=-1.55,
)


def is_supported(candidate: Candidate) -> bool:
    """Say whether the list of close synonyms or the masked model knows it. The regression saw only such ones."""
    return candidate.is_listed or candidate.fit is not None


def soundness(candidate: Candidate, slot: Slot, shift: float) -> float:
    """Return the estimated probability that a swap reads well and means the same."""
    features = Features.of(candidate, slot, shift)
    log_odds = INTERCEPT + sum(weight * value for weight, value in zip(WEIGHTS, features, strict=True))
    return min(float(expit(log_odds)), 1 if is_supported(candidate) else UNSUPPORTED_SOUNDNESS)


_MIN_ADJACENT_SOUNDNESS = 0.4
_RISK_OF_ANY_SWAP = 0.3
_ROUNDING = 1e-5  # by which a classifier's score may differ between batches
_CACHE_SIZE = 20_000

# A gain in style is weighted by a bell curve over the classifier's log-odds of the target label.
_BELL_CENTRE = -0.7
_BELL_WIDTH = 2.2
_BELL_REACH = 20  # in widths; it is flat beyond them
_MIN_PROBABILITY = 1e-6  # keeps the log-odds finite

_shared_encoder = cache(Encoder)


@dataclass(frozen=True)
class _State:
    """A sentence's style after the swaps so far."""

    first_score: float  # the classifier's probability of the target label, before any swap
    score: float
    gained: float = 0  # the sum of the swaps' gains

    def utility(self, gain: float) -> float:
        """Weight a gain in style: fully where the classifier is undecided, and less the surer it is."""
        first_score = np.clip(self.first_score, _MIN_PROBABILITY, 1 - _MIN_PROBABILITY)
        log_odds = float(logit(first_score)) + self.gained
        distance = abs(log_odds - _BELL_CENTRE) / _BELL_WIDTH
        return gain / math.cosh(min(distance, _BELL_REACH)) ** 2


@dataclass(frozen=True)
class Swap:
    sentence: TaggedSentence
    slot: Slot
    candidate: Candidate
    gain: float  # how much further toward the target label the candidate leans

    def fault(self, shift: float, state: _State, limits: Limits) -> str:
        """Return why the swap is rejected if it shifts the word's sense that far, or else nothing."""
        sound = soundness(self.candidate, self.slot, shift)
        if sound < limits.soundness:
            return "may not have the same sense here"
        if state.utility(self.gain) < -limits.risk_price * math.log(sound):
            return "too risky for what it gains"
        return ""

    @property
    def priority(self) -> float:
        """Return the gain for each unit of risk. The swap with the highest is tried first."""
        return self.gain / (_RISK_OF_ANY_SWAP - math.log(soundness(self.candidate, self.slot, USUAL_SHIFT)))


class Careful:
    def __init__(self, neighbours: Neighbours) -> None:
        self.model = neighbours.model
        self.synonyms = Synonyms(neighbours, lambda: self.encoder)
        self._candidates = lru_cache(_CACHE_SIZE)(self.synonyms.candidates)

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
        limits, embeddings = Limits.at(strength), ContextualEmbeddings(self.encoder)
        self._find_candidates(sentences)
        scores = self._scores(sentences, [self._text(sentence, {}) for sentence in sentences])
        states = {sentence: _State(score, score) for sentence, score in zip(sentences, scores, strict=True)}
        active = [sentence for sentence in sentences if states[sentence].score < limits.goal]
        self._measure_fits(active)
        # In each round, every sentence that is short of the goal tries its best swap.
        while swaps := [swap for each in active if (swap := self._best_swap(each, states[each], limits))]:
            self._try_swaps(swaps, states, limits, embeddings)
            active = [swap.sentence for swap in swaps if states[swap.sentence].score < limits.goal]
        for sentence, state in states.items():
            _drop_unchosen(sentence, reached_goal=state.score >= limits.goal)

    def _find_candidates(self, sentences: Sequence[TaggedSentence]) -> None:
        every_slot = [slot for sentence in sentences for slot in sentence.slots]
        for slot in every_slot:
            if not slot.protected:
                slot.protected = candidates.protection(slot.word, slot.upos, self.model.language)
        self.synonyms.look_up(slot for slot in every_slot if not slot.protected)
        for sentence in sentences:
            for slot in sentence.slots:
                if slot.protected:
                    continue
                cached = self._candidates(slot.word, slot.upos, slot.xpos, sentence.target)
                slot.candidates = list(map(replace, cached))  # copies, which this slot marks
                for candidate in slot.usable:
                    if candidates.breaks_phrase(self.model, sentence.text, slot, candidate.word):
                        candidate.dropped = "breaks a phrase"

    def _try_swaps(
        self,
        swaps: Sequence[Swap],
        states: dict[TaggedSentence, _State],
        limits: Limits,
        embeddings: ContextualEmbeddings,
    ) -> None:
        """Make each swap, or drop its candidate. The classifier and the encoder each see one batch."""
        texts = [self._text(swap.sentence, {swap.slot: swap.candidate.word}) for swap in swaps]
        scores = self._scores([swap.sentence for swap in swaps], texts)
        passed = []
        needed: set[str] = set()
        for swap, text, score in zip(swaps, texts, scores, strict=True):
            if score < states[swap.sentence].first_score - _ROUNDING:
                swap.candidate.dropped = "would lower the classifier's score"
            else:
                alone = self._write(swap.sentence, {swap.slot: swap.candidate.word})
                passed.append((swap, text, alone, score))
                needed |= {swap.sentence.text, alone, text}

        embeddings.read(needed)
        for swap, text, alone, score in passed:
            before = states[swap.sentence]
            shift = embeddings.shift(swap.sentence.text, swap.slot, alone, swap.candidate.word)
            swap.candidate.dropped = swap.fault(shift, before, limits)
            if embeddings.similarity(text, swap.sentence.text) < limits.meaning:
                swap.candidate.dropped = "moves the meaning too far"
            if not swap.candidate.dropped:
                swap.slot.chosen = swap.candidate.word
                states[swap.sentence] = replace(before, score=score, gained=before.gained + swap.gain)

    def _measure_fits(self, sentences: Sequence[TaggedSentence]) -> None:
        """Ask the masked model how likely each word and its candidates are in their place."""
        gaps = {}
        for sentence in sentences:
            for slot in (slot for slot in sentence.slots if slot.usable):
                words = (slot.word, *(candidate.word for candidate in slot.usable))
                gaps[slot] = Gap(sentence.text[: slot.start], sentence.text[slot.end :], words)
        for slot, scores in zip(gaps, self.masked.log_probabilities(list(gaps.values())), strict=True):
            slot.log_probability = scores.get(slot.word, MIN_LOG_PROBABILITY)
            for candidate in slot.usable:
                if candidate.word in scores:
                    candidate.fit = scores[candidate.word] - slot.log_probability

    def _best_swap(self, sentence: TaggedSentence, state: _State, limits: Limits) -> Swap | None:
        """Return the swap to try next. It repeats no word, and beside a changed word it must be sound.

        That is because its fit was measured among the original words.
        """
        changed = [slot for slot in sentence.slots if slot.chosen not in (None, slot.word)]
        present = {slot.chosen or slot.word for slot in sentence.slots}
        swaps = []
        for slot in sentence.slots:
            if slot.chosen:
                continue
            is_adjacent = any(max(slot.start - other.end, other.start - slot.end) <= 1 for other in changed)
            for candidate in slot.usable:
                gain = self.synonyms.gain(slot.word, candidate.word, sentence.target)
                swap = Swap(sentence, slot, candidate, gain)
                is_risky = is_adjacent and soundness(candidate, slot, USUAL_SHIFT) < _MIN_ADJACENT_SOUNDNESS
                candidate.dropped = swap.fault(MIN_SHIFT, state, limits)  # even at its best
                if not (candidate.dropped or candidate.word in present or is_risky):
                    swaps.append(swap)
        return max(swaps, key=lambda swap: swap.priority, default=None)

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
