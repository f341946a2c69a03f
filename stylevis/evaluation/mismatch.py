"""Outputs that were prepared otherwise than the references, which costs them points for no fault of their wording."""

from collections.abc import Callable

import numpy as np

from stylevis.evaluation import ngrams
from stylevis.evaluation.metrics import bleu
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.levelling import level

_TRIED_ROWS = 200
# Levelling must gain this many points of BLEU; or, where BLEU is low, this share of it and half a point.
_POINTS, _SHARE, _LEAST = 2, 0.1, 0.5


def describe(rows: Rows, system: System) -> str:
    """What follows the system's name in a warning, or nothing."""
    if not rows.references:
        return ""
    pairs = list(zip(system.outputs, rows.references, strict=True))

    def score(prepare: Callable[[str], str], step: int) -> float:
        outputs = [prepare(output) for output, _ in pairs[::step]]
        references = [list(map(prepare, own)) for _, own in pairs[::step]]
        statistics = bleu.statistics(outputs, references, ngrams.into_words(rows, rows.lowercase))
        return float(bleu.Bleu().aggregate(np.sum(statistics, axis=0, keepdims=True))[0])

    for step in (max(1, len(pairs) // _TRIED_ROWS), 1):  # some rows first, since most systems are in order
        plain, levelled = score(str, step), score(level, step)
        if levelled - plain < min(_POINTS, max(_SHARE * plain, _LEAST)):
            return ""
    lower, noticeable = score(str.lower, 1), min(_POINTS, (levelled - plain) / 3)
    gains = {"case": lower - plain, "tokenisation": levelled - lower}
    differences = [what for what, gain in gains.items() if gain > noticeable]
    remedy = "Prepare it as the references are"
    if "case" in differences:
        remedy += ", or score it again in lowercase"
    return (
        f"differs from the references in {' and '.join(differences)}. Its BLEU is {plain:.1f}, and "
        f"{levelled:.1f} once case and spacing are levelled. {remedy}."
    )
