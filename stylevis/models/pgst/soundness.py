"""Careful mode's estimate that a swap reads well and means the same. The paper has nothing like it.

The weights are a logistic regression's, which `recipes/soundness.py` fits to model-labelled English swaps.
Nothing tests them in another language.
"""

import math
from typing import NamedTuple, Self

from scipy.special import expit

from stylevis.models.explanation import Candidate

WORST_FIT = -12.0  # in nats; below that, the masked model only shows that it does not know the word
LEAST_SHIFT, USUAL_SHIFT = 0.002, 0.02


class Features(NamedTuple):
    is_listed: float  # among the close synonyms
    log_closeness: float  # of the two words in meaning, out of context
    cosine: float  # of their vectors
    is_adverb: float
    is_adjective: float
    misfit: float  # how much less likely than the word the candidate is in its place, in nats below 0
    log_shift: float  # of the sentence's embedding, as 1 − cosine. A wrong sense moves it further

    @classmethod
    def of(cls, candidate: Candidate, upos: str, shift: float) -> Self:
        return cls(
            is_listed=candidate.is_listed,
            log_closeness=math.log(candidate.closeness),
            cosine=candidate.similarity or 0,
            is_adverb=upos == "ADV",
            is_adjective=upos == "ADJ",
            misfit=min(max(candidate.fit or 0, WORST_FIT), 0),
            log_shift=math.log(max(shift, LEAST_SHIFT)),
        )


INTERCEPT = -2.46
WEIGHTS = Features(
    is_listed=1.99,
    log_closeness=0.19,
    cosine=0.7,
    is_adverb=0.9,
    is_adjective=0.57,
    misfit=0.08,
    log_shift=-0.63,
)


def soundness(features: Features) -> float:
    """From 0 to 1, and higher for a better swap."""
    return float(
        expit(INTERCEPT + sum(weight * value for weight, value in zip(WEIGHTS, features, strict=True)))
    )
