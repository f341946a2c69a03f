"""How well an output reads, beside its source."""

import numpy as np

from stylevis.evaluation.metric import MeanMetric, Need, changed
from stylevis.evaluation.metrics.perplexity import surprisals
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.surface import as_typed
from stylevis.progress import Progress
from stylevis.runtime import pretrained, results
from stylevis.runtime.results import Signature


class Fluency(MeanMetric):
    name = "fluency"
    title = "fluency"
    summary = "Fluency is the source's perplexity under GPT-2 over the output's, at most 1."
    needs = (Need.ENGLISH,)
    rank = 22

    def values(self, rows: Rows, system: System, progress: Progress) -> np.ndarray:
        fluency, blank = np.ones(len(rows.inputs)), system.blank
        fluency[blank] = 0
        if asked := [at for at in changed(rows, system) if not blank[at]]:
            before = results.cached_array(  # once for all systems
                "losses" + results.variant(pretrained.GPT2, rows.digest),
                Signature.of(rows.dataset.info),
                lambda: _losses(rows.inputs, progress),
            )
            after = _losses([system.outputs[at] for at in asked], progress)
            fluency[asked] = np.exp(before[asked] - after).clip(max=1).ravel()
        return fluency

    def signature(self, rows: Rows) -> str:
        return f"fluency:{pretrained.signature(pretrained.GPT2)}"


def _losses(texts: list[str], progress: Progress) -> np.ndarray:
    """Return the loss for each token.

    Tokenised or lower-cased text would surprise GPT-2 for no fault of its wording.
    """
    nats, tokens = np.hsplit(surprisals(list(map(as_typed, texts)), progress), 2)
    return np.asarray(nats / tokens)
