"""Whether an output and its source follow from each other."""

from functools import partial

import numpy as np

from stylevis.evaluation.metric import Metric, Need, changed
from stylevis.evaluation.pieces import scores_in_pieces
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language import classifiers
from stylevis.language.surface import as_typed
from stylevis.runtime import pretrained


class Entailment(Metric):
    name = "entailment"
    title = "entailment"
    summary = (
        "Entailment is the mean probability that an output follows from its source, and the source from it."
    )
    needs = (Need.ENGLISH,)
    rank = 43

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        """Return the probabilities that the output follows, that the source does, and that each is contradicted;
        and 1.
        """
        found = np.tile([1.0, 1, 0, 0, 1], (len(rows.inputs), 1))
        if asked := changed(rows, system):
            sources, outputs = [rows.inputs[at] for at in asked], [system.outputs[at] for at in asked]
            found[asked, :4] = scores_in_pieces(
                list(map(as_typed, sources)),
                list(map(as_typed, outputs)),
                classifiers.load(pretrained.ENTAILMENT)[0],
                partial(_both_ways),
            )
        return found

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        return np.asarray(sums[:, :2].mean(axis=1) / sums[:, -1])

    def signature(self, rows: Rows) -> str:
        return f"entailment:{pretrained.signature(pretrained.ENTAILMENT)}"


def _both_ways(sources: list[str], outputs: list[str]) -> np.ndarray:
    columns = [sources + outputs, outputs + sources]
    said = classifiers.probabilities(pretrained.ENTAILMENT, columns, "Checking entailment")
    labels = classifiers.labels(pretrained.ENTAILMENT)
    return np.hstack(
        [said[:, labels.index(label)].reshape(2, -1).T for label in ("entailment", "contradiction")]
    )
