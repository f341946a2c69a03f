"""Which metrics suit a dataset, and which one its verdicts go by. Neither depends on the rows that are scored."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from stylevis.evaluation import judging, track_record
from stylevis.evaluation.judging import JudgeAccuracy
from stylevis.evaluation.metric import Metric
from stylevis.evaluation.metrics import METRICS, named
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import COPY, System

_DECIDING_ROWS = 2000
BY_REFERENCES = ("sari", "bleu", "chrf")
_JOINT = ("accuracy", "style_gain", "meaning_kept", "fluency", "joint")


class Headline(NamedTuple):
    metric: str
    reason: str


def _objection_to_sari(rows: Rows) -> str:
    """Say why SARI would mislead on this dataset, if it would. A fixed set of its held-out rows decides."""
    dataset = rows.dataset
    if not dataset.paired:
        return "the texts are unpaired" if dataset.reference_columns else "there are no references"
    has_judge_with_record = track_record.has_done_better("joint", "sari", rows) and not judging.missing(rows)
    if has_judge_with_record and not judging.accuracy(rows).is_weak:
        return "it has followed people better than SARI on this task and language"
    split = next(split for split in ("test", "dev", "train") if dataset.info.splits[split])
    deciding, sari = Rows(dataset, split, sample=_DECIDING_ROWS, reverse=rows.reverse), METRICS["sari"]
    copy, blank = (
        sari.aggregate(sari.measure(deciding, System(COPY, outputs)).sum(axis=0, keepdims=True))[0]
        for outputs in (deciding.inputs, [""] * len(deciding.inputs))
    )
    if copy > blank:
        return ""
    return (
        f"SARI rewards deleting here: blank lines score {blank:.1f} on this dataset, and copying {copy:.1f}"
    )


def usual_metrics(rows: Rows) -> list[Metric]:
    names = list(BY_REFERENCES) if rows.references else []
    has_judge = not judging.missing(rows)
    if _objection_to_sari(rows) and (has_judge or not rows.references):
        names += _JOINT
    elif has_judge:
        names.append("accuracy")
    wanted = named([*names, "copy_rate", "length_ratio"])
    return sorted(wanted, key=lambda metric: metric.rank)


def choose(
    rows: Rows, measured: Mapping[str, Metric], judge: JudgeAccuracy | None, missing: Collection[str]
) -> Headline | None:
    """Choose among the metrics that were measured and that can rank systems."""
    if rows.rank_by in measured:
        return Headline(str(rows.rank_by), "it was asked for")
    if "sari" in measured or "joint" in measured:
        objection = _objection_to_sari(rows)
        if "sari" in measured and not objection:
            return Headline("sari", "this dataset's references keep much of their sources")
        if "sari" in measured and judge and judge.is_weak:
            return Headline("sari", "the judge is too weak for the joint score")
        if "joint" in measured:
            return Headline("joint", objection or "SARI was not measured")
    overall = [name for name, metric in measured.items() if metric.is_overall]
    # Where the joint score was wanted and could not be had, its other parts would only crown the least change.
    for name in ("sari", "chrf", "bleu", *overall, *(() if "joint" in missing else measured)):
        if name in measured:
            return Headline(name, "no sounder metric was measured")
    return None
