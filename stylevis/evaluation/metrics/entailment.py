"""Whether an output and its source follow from each other."""

import numpy as np

from stylevis.evaluation.metric import Metric, Need, changed
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language import classifiers
from stylevis.language.levelling import as_typed
from stylevis.progress import Progress
from stylevis.runtime import pretrained


class Entailment(Metric):
    name = "entailment"
    title = "entailment"
    summary = (
        "Entailment is the mean probability that an output follows from its source, and the source from it."
    )
    needs = (Need.ENGLISH,)
    rank = 43

    def statistics(self, rows: Rows, system: System, progress: Progress) -> np.ndarray:
        """The probabilities that the output follows, that the source does, and that each is contradicted; and 1."""
        found = np.tile([1.0, 1, 0, 0, 1], (len(rows.inputs), 1))
        if asked := changed(rows, system):
            sources = [as_typed(rows.inputs[at]) for at in asked]
            outputs = [as_typed(system.outputs[at]) for at in asked]
            both_ways = [sources + outputs, outputs + sources]
            said = classifiers.probabilities(
                pretrained.ENTAILMENT, both_ways, "Checking entailment", progress
            )
            labels = classifiers.labels(pretrained.ENTAILMENT)
            found[asked, :2] = said[:, labels.index("entailment")].reshape(2, -1).T
            found[asked, 2:4] = said[:, labels.index("contradiction")].reshape(2, -1).T
        found[system.blank, :2] = 0
        return found

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        return np.asarray(sums[:, :2].mean(axis=1) / sums[:, -1])

    def signature(self, rows: Rows) -> str:
        return f"entailment:{pretrained.ENTAILMENT}"
