"""Rows that are far longer than the rest, or whose sides differ far more in length."""

from collections.abc import Iterator

import numpy as np

from stylevis.analysis.audit.check import Audited, Fault, RowCheck

OUTLIER_DEVIATIONS = 5
LONG_TOKENS = 50
UNEVEN_TOKENS = 10
_LEAST_DEVIATION = 0.3  # of log lengths, so that very even data has no outliers
_MAD_TO_DEVIATION = 1.4826


def _deviations(values: np.ndarray) -> np.ndarray:
    """Return each value's distance from the median, in robust standard deviations."""
    centred = values - np.median(values)
    return centred / max(_MAD_TO_DEVIATION * float(np.median(np.abs(centred))), _LEAST_DEVIATION)


class LengthOutlier(RowCheck):
    kind = "length_outlier"
    title = "Odd lengths"
    remedy = "Drop odd lengths"
    rank = 20

    def faults(self, audited: Audited) -> Iterator[Fault]:
        lengths = np.column_stack([side.lengths for side in audited.sides])
        longest = lengths.max(axis=1)
        odd = (_deviations(np.log(longest)) > OUTLIER_DEVIATIONS) & (longest >= LONG_TOKENS)
        what = "far longer than the rest."
        if audited.dataset.paired:
            source, target = lengths.T
            odd_ratio = np.abs(_deviations(np.log(source / target))) > OUTLIER_DEVIATIONS
            odd |= odd_ratio & (np.abs(source - target) >= UNEVEN_TOKENS)
            what = "far longer than the rest, or with one side several times the length of the other."
        yield Fault(odd, what, "Read them: such rows are often cut short, merged or wrongly paired.")
