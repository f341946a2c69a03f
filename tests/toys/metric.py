"""A metric of shouting."""

from stylevis.evaluation.metric import MeanMetric


class Loudness(MeanMetric):
    name = "loudness"
    title = "loudness"
    summary = "Loudness is the share of outputs in capitals."

    def values(self, rows, system, progress):
        return [output.isupper() for output in system.outputs]
