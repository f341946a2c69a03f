"""What careful mode's strength means: when to stop, and what a swap may cost."""

from dataclasses import astuple, dataclass

import numpy as np


@dataclass(frozen=True)
class Limits:
    goal: float  # the classifier's probability of the target label at which to stop
    soundness: float  # the least for a swap
    meaning: float  # the least cosine between the sentence and its source
    fit_price: float  # the style, in log-odds, that a swap must gain for each nat of fit that it loses
    meaning_price: float  # and for each unit of cosine

    @classmethod
    def at(cls, strength: float) -> "Limits":
        """Each limit is interpolated between the two nearest strengths of the table."""
        strengths = list(_BY_STRENGTH)
        table = np.array([astuple(limits) for limits in _BY_STRENGTH.values()])
        values = [float(np.interp(strength, strengths, column)) for column in table.T]
        return cls(*values)


# Set on dev sentences of `eltec`, as docs/pgst.md describes.
_BY_STRENGTH = {
    0.0: Limits(goal=0, soundness=1, meaning=1, fit_price=0.05, meaning_price=2),
    0.2: Limits(goal=0.7, soundness=0.65, meaning=0.9, fit_price=0.03, meaning_price=2),
    0.4: Limits(goal=0.9, soundness=0.4, meaning=0.8, fit_price=0.02, meaning_price=1.5),
    0.6: Limits(goal=0.97, soundness=0.07, meaning=0.65, fit_price=0.011, meaning_price=0.6),
    0.8: Limits(goal=0.99, soundness=0.04, meaning=0.6, fit_price=0.005, meaning_price=0.3),
    1.0: Limits(goal=0.999, soundness=0.02, meaning=0.5, fit_price=0, meaning_price=0),
}
