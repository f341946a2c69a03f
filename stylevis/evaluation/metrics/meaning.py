"""The cosine of an output's embedding and its source's."""

import numpy as np

from stylevis.evaluation.metric import MeanMetric, changed
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language import embeddings
from stylevis.progress import Progress
from stylevis.runtime import pretrained, results
from stylevis.runtime.results import Signature


class Meaning(MeanMetric):
    name = "meaning"
    title = "cosine"
    summary = "The cosine is between the embeddings of an output and its source. It can miss a changed fact."
    rank = 42

    def values(self, rows: Rows, system: System, progress: Progress) -> np.ndarray:
        cosines, asked = np.ones(len(rows.inputs)), changed(rows, system)
        if not asked:
            return cosines
        encoder = pretrained.encoder_for(rows.language)
        before = results.cached_array(  # once for all systems
            "embeddings" + results.variant(encoder, rows.digest),
            Signature.of(rows.dataset.info),
            lambda: embeddings.embed(rows.inputs, encoder, progress),
        )
        after = embeddings.embed([system.outputs[at] for at in asked], encoder, progress)
        cosines[asked] = (before[asked] * after).sum(axis=1)
        return cosines

    def signature(self, rows: Rows) -> str:
        return f"meaning:{pretrained.encoder_for(rows.language)}"
