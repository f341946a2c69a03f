"""How often a system does nothing."""

from stylevis.evaluation.metric import MeanMetric
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.surface import normalise_surface


class CopyRate(MeanMetric):
    name = "copy_rate"
    title = "copy rate"
    summary = "The copy rate is the share of outputs that equal their source, apart from case and spacing."
    higher_is_better = None
    rank = 60

    def values(self, rows: Rows, system: System) -> list[float]:
        pairs = zip(rows.inputs, system.outputs, strict=True)
        return [_bare(source) == _bare(output) for source, output in pairs]


def _bare(text: str) -> str:
    return normalise_surface(text).replace(" ", "")
