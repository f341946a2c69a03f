"""A metric of shouting."""

from stylevis.evaluation.metric import MeanMetric
from stylevis.options import Options, option


class LoudnessOptions(Options):
    marks: int = option(0, "Marks", "How many exclamation marks a loud output has at least.", ge=0)


class Loudness(MeanMetric):
    name = "loudness"
    title = "loudness"
    summary = "Loudness is the share of outputs in capitals."
    options = LoudnessOptions

    def values(self, rows, system):
        marks = self.settings(rows)["marks"]
        return [output.isupper() and output.count("!") >= marks for output in system.outputs]
