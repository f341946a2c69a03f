"""Careful mode's estimate that a swap reads well and means the same. The paper has nothing like it.

The weights are a logistic regression's, fitted to 220 model-labelled swaps in English novels. Those swaps were
not kept, so the fit cannot be repeated. `benchmarks/soundness.py` tests the weights on 300 other swaps, which
are model-written and model-labelled. They rank those as well as a new fit does: see docs/pgst.md.
Nothing tests them in another language.
"""

import math
from typing import NamedTuple

INTERCEPT = 3.0
CLOSENESS_WEIGHT = 0.8
COSINE_WEIGHT = 2.3
MISFIT_WEIGHT = 0.08
LOG_PROBABILITY_WEIGHT = 0.32


class Features(NamedTuple):
    log_closeness: float  # of the two words in meaning, out of context
    cosine: float  # of their vectors
    misfit: float  # how much less likely than the word the candidate is in its place, in nats below 0
    log_probability: float  # of the candidate in that place

    @classmethod
    def of(cls, *, closeness: float, cosine: float, fit: float, log_probability: float) -> "Features":
        return cls(math.log(closeness), cosine, min(fit, 0), log_probability)


def soundness(features: Features) -> float:
    """From 0 to 1, and higher for a better swap."""
    log_odds = (
        INTERCEPT
        + CLOSENESS_WEIGHT * features.log_closeness
        + COSINE_WEIGHT * features.cosine
        + MISFIT_WEIGHT * features.misfit
        + LOG_PROBABILITY_WEIGHT * features.log_probability
    )
    return 1 / (1 + math.exp(-log_odds))
