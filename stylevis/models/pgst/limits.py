"""What careful mode's strength means: when to stop, and what a swap may cost."""

from dataclasses import astuple, dataclass

import numpy as np


@dataclass(frozen=True)
class Limits:
    goal: float  # the classifier's probability of the target label at which to stop
    soundness: float  # the least for a swap
    meaning: float  # the least cosine between the sentence and its source
    risk_price: float  # the style, in log-odds, that a swap must gain for each nat of soundness that it lacks

    @classmethod
    def at(cls, strength: float) -> "Limits":
        """Each limit is interpolated between the two nearest strengths of the table."""
        strengths = list(_BY_STRENGTH)
        table = np.array([astuple(limits) for limits in _BY_STRENGTH.values()])
        values = [float(np.interp(strength, strengths, column)) for column in table.T]
        return cls(*values)


# Set on dev sentences of `eltec`, as docs/pgst.md describes.
_BY_STRENGTH = {
    0.0: Limits(goal=0, soundness=1, meaning=1, risk_price=1),
    0.2: Limits(goal=0.7, soundness=0.85, meaning=0.9, risk_price=0.3),
    0.4: Limits(goal=0.8, soundness=0.75, meaning=0.85, risk_price=0.2),
    0.6: Limits(goal=0.9, soundness=0.6, meaning=0.8, risk_price=0.1),
    0.8: Limits(goal=0.99, soundness=0.2, meaning=0.7, risk_price=0.06),
    1.0: Limits(goal=0.9999, soundness=0.005, meaning=0.5, risk_price=0),
}
