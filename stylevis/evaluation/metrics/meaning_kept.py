"""The measure of meaning that StyleVis recommends. `benchmarks.ratings` holds it against people's ratings."""

from typing import Literal

import numpy as np

from stylevis.evaluation.metric import MeanMetric
from stylevis.evaluation.metrics.entailment import Entailment
from stylevis.evaluation.metrics.meaning import Meaning
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.options import Options, option

# Chosen on half of the sources of Pauli et al.'s ratings. `benchmarks.ratings --choosing` shows the others tried.
ROOT = 4


class MeaningOptions(Options):
    entanglement: Literal["low", "medium", "high"] | None = option(
        None,
        "Meaning entanglement",
        "High if the style is part of the meaning, as sentiment is. By default, the dataset's tag.",
        on_page=False,
    )


class MeaningKept(MeanMetric):
    name = "meaning_kept"
    title = "meaning kept"
    summary = (
        "Meaning kept runs from 0 to 1, by entailment and embeddings together; or by embeddings alone where the style "
        "is part of the meaning, or the language is not English."
    )
    options = MeaningOptions
    rank = 21

    def values(self, rows: Rows, system: System) -> np.ndarray:
        cosine = Meaning().measure(rows, system)[:, 0].clip(0, 1)
        cosine[system.blank] = 0
        if not _uses_entailment(rows):
            return cosine
        return combined(cosine, Entailment().measure(rows, system), ROOT)

    def signature(self, rows: Rows) -> str:
        if _uses_entailment(rows):
            return (
                f"meaning_kept:entailment+cosine|{Meaning().signature(rows)}|{Entailment().signature(rows)}"
            )
        return f"meaning_kept:cosine|{Meaning().signature(rows)}"


def _uses_entailment(rows: Rows) -> bool:
    """Entailment would punish a sentiment transfer for doing its job."""
    return rows.language == "en" and MeaningOptions.settings(rows.settings)["entanglement"] != "high"


def combined(cosine: np.ndarray, entailment: np.ndarray, root: float) -> np.ndarray:
    """A contradiction counts in full. The root spares a rewrite that only adds or drops a flourish."""
    follows, contradicts = entailment[:, :2].mean(axis=1), entailment[:, 2:4].mean(axis=1)
    return np.asarray((1 - contradicts) * (follows * cosine) ** (1 / root))
