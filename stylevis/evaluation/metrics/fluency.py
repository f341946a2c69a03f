"""How well an output reads, beside its source."""

import numpy as np

from stylevis.evaluation.metric import MeanMetric, Need, changed
from stylevis.evaluation.metrics.perplexity import surprisals
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.surface import as_typed
from stylevis.runtime import pretrained, results


class Fluency(MeanMetric):
    name = "fluency"
    title = "fluency"
    summary = "Fluency is the source's perplexity under GPT-2 over the output's, at most 1."
    needs = (Need.ENGLISH,)
    rank = 22

    def values(self, rows: Rows, system: System) -> np.ndarray:
        fluency, blank = np.ones(len(rows.inputs)), system.blank
        fluency[blank] = 0
        if asked := [at for at in changed(rows, system) if not blank[at]]:
            key = results.key(
                rows.fingerprint, "losses", pretrained.GPT2, rows.digest
            )  # once for all systems
            before = results.cached_array(key, lambda: _losses(rows.inputs))
            after = _losses([system.outputs[at] for at in asked])
            fluency[asked] = np.exp(before[asked] - after).clip(max=1).ravel()
        return fluency

    def signature(self, rows: Rows) -> str:
        return f"fluency:{pretrained.signature(pretrained.GPT2)}"


def _losses(texts: list[str]) -> np.ndarray:
    """Return the loss for each token.

    Tokenised or lower-cased text would surprise GPT-2 for no fault of its wording.
    """
    nats, tokens = np.hsplit(surprisals(list(map(as_typed, texts))), 2)
    return np.asarray(nats / tokens)
