"""The cosine of an output's embedding and its source's."""

import numpy as np

from stylevis.evaluation.metric import MeanMetric, changed
from stylevis.evaluation.pieces import scores_in_pieces
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.embeddings import Encoder
from stylevis.runtime import pretrained, results


class Meaning(MeanMetric):
    name = "meaning"
    title = "meaning"
    summary = (
        "Meaning is the cosine of the embeddings of an output and its source. It can miss a changed fact."
    )
    rank = 42

    def values(self, rows: Rows, system: System) -> np.ndarray:
        cosines, asked = np.ones(len(rows.inputs)), changed(rows, system)
        if not asked:
            return cosines
        name = pretrained.encoder_for(rows.language)
        encoder = Encoder(name)
        key = results.key(rows.fingerprint, "embeddings", name, rows.digest)  # once for all systems
        vectors = results.cached_array(key, lambda: encoder.embed(rows.inputs))
        known = dict(zip(rows.inputs, vectors, strict=True))

        def cosine(sources: list[str], outputs: list[str]) -> np.ndarray:
            new = [source for source in sources if source not in known]
            known.update(zip(new, encoder.embed(new), strict=True))
            before = np.array([known[source] for source in sources])
            return np.asarray((before * encoder.embed(outputs)).sum(axis=1, keepdims=True))

        sources, outputs = [rows.inputs[at] for at in asked], [system.outputs[at] for at in asked]
        cosines[asked] = scores_in_pieces(sources, outputs, encoder.tokenizer, cosine).ravel()
        return cosines

    def signature(self, rows: Rows) -> str:
        return f"meaning:{pretrained.signature(pretrained.encoder_for(rows.language))}"
