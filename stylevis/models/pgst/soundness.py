"""Careful mode's estimate that a swap reads well and means the same. The paper has nothing like it.

The weights are a logistic regression's, which `recipes/soundness.py` fits to model-labelled English swaps.
Nothing tests them in another language.
"""

import math
from typing import NamedTuple, Self

from scipy.special import expit

from stylevis.models.requests import Candidate, Slot

WORST_FIT = -12.0  # in nats
LEAST_LOG_PROBABILITY = -8.0  # also that of a word that the masked model does not know
UNVOUCHED_SOUNDNESS = 0.1  # at most
LEAST_SHIFT, USUAL_SHIFT = 0.08, 0.2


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
            log_probability=max(slot.log_probability, LEAST_LOG_PROBABILITY),
            misfit=min(max(candidate.fit or 0, WORST_FIT), 0),
            log_shift=math.log(max(shift, LEAST_SHIFT)),
        )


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


def is_vouched_for(candidate: Candidate) -> bool:
    """Say whether the list of close synonyms or the masked model supports it.

    The regression is fitted to these alone.
    """
    return candidate.is_listed or candidate.fit is not None


def soundness(candidate: Candidate, slot: Slot, shift: float) -> float:
    """Return a figure from 0 to 1, which is higher for a better swap."""
    features = Features.of(candidate, slot, shift)
    log_odds = INTERCEPT + sum(weight * value for weight, value in zip(WEIGHTS, features, strict=True))
    return min(float(expit(log_odds)), 1 if is_vouched_for(candidate) else UNVOUCHED_SOUNDNESS)
