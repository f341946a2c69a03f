"""Outliers in length, and in the ratio of a pair's lengths."""

from collections.abc import Iterator

import numpy as np

from stylevis.analysis.audit.check import Audited, Fault, RowCheck

OUTLIER_DEVIATIONS = 5
LONG_TOKENS = 50
UNEVEN_TOKENS = 10
_MIN_DEVIATION = 0.3  # of log lengths, so that very even data has no outliers
_MAD_TO_DEVIATION = 1.4826


def _robust_z(values: np.ndarray) -> np.ndarray:
    """Return each value's distance from the median, in robust standard deviations."""
    centred = values - np.median(values)
    return centred / max(_MAD_TO_DEVIATION * float(np.median(np.abs(centred))), _MIN_DEVIATION)


class LengthOutlier(RowCheck):
    kind = "length_outlier"
    title = "Length outliers"
    remedy = "Drop length outliers"
    rank = 20

    def faults(self, audited: Audited) -> Iterator[Fault]:
        return audited.in_each_language(self._faults)

    def _faults(self, audited: Audited) -> Iterator[Fault]:
        lengths = np.column_stack([side.lengths for side in audited.sides])
        longest = lengths.max(axis=1)
        is_outlier = (_robust_z(np.log(longest)) > OUTLIER_DEVIATIONS) & (longest >= LONG_TOKENS)
        what = "far longer than the rest."
        if audited.dataset.paired:
            source, target = lengths.T
            is_ratio_outlier = np.abs(_robust_z(np.log(source / target))) > OUTLIER_DEVIATIONS
            is_outlier |= is_ratio_outlier & (np.abs(source - target) >= UNEVEN_TOKENS)
            what = "far longer than the rest, or with one side several times the length of the other."
        yield Fault(is_outlier, what, "Read them: such rows are often cut short, merged or wrongly paired.")
