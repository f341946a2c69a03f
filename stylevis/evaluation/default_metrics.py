"""Which metrics suit a set of rows, and which one a verdict goes by."""

from collections.abc import Sequence

from stylevis.evaluation import judging
from stylevis.evaluation.metric import Metric
from stylevis.evaluation.metrics import METRICS, named
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import COPY, System

_BY_REFERENCES = ("sari", "bleu", "chrf", "copy_rate", "length_ratio")
_BY_MODELS = ("accuracy", "meaning_kept", "fluency", "joint", "bleu", "chrf")
_LEADING = ("joint", "chrf", "bleu")


def _sari_is_sound(rows: Rows) -> bool:
    """SARI rewards deleting. Where the references keep so little that blank lines beat copying, it misleads."""
    if not rows.dataset.paired:
        return False
    sari = METRICS["sari"]
    copy, blank = (
        sari.aggregate(sari.measure(rows, System(COPY, outputs)).sum(axis=0, keepdims=True))[0]
        for outputs in (rows.inputs, [""] * len(rows.inputs))
    )
    return bool(copy > blank)


def usual(rows: Rows) -> list[Metric]:
    if _sari_is_sound(rows):
        return named([*_BY_REFERENCES, "accuracy"] if rows.judge else _BY_REFERENCES)
    if rows.references and judging.missing(rows):
        return named(["sari", *_BY_MODELS])
    return named(_BY_MODELS)


def headline(rows: Rows, metrics: Sequence[Metric]) -> Metric | None:
    """The soundest of those that were measured."""
    ranking = {metric.name: metric for metric in metrics if metric.higher_is_better is not None}
    if "sari" in ranking and ("joint" not in ranking or _sari_is_sound(rows)):
        return ranking["sari"]
    return next((ranking[name] for name in (*_LEADING, *ranking) if name in ranking), None)
