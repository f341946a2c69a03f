"""The keys that `evaluate --json` has at its top for a single system, and in `sweep` for each variant."""

from typing import Any

import numpy as np

from stylevis.evaluation import judging
from stylevis.evaluation.contingency import Contingency
from stylevis.evaluation.metric import Need
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoring import Scored

KEYS = (
    "bleu",
    "self_bleu",
    "word_overlap",
    "meaning",
    "accuracy",
    "perplexity",
    "trade_off",
    "judge_trade_off",
    "g_score",
    "h_score",
)


def document(rows: Rows, scored: Scored, copy: Scored) -> dict[str, Any]:
    """A metric that was not measured is None."""
    copied, system = _figures(copy), scored.system
    contingency: dict[str, Any] = {"judge": None, "classifier": None}
    if any(Need.JUDGE in METRICS[name].needs for name in scored.statistics):
        contingency["judge"] = judging.contingency(rows, system.outputs).to_dict()
    if system.own:
        contingency["classifier"] = Contingency.of(*map(np.array, system.own)).to_dict()
    return {
        "system": system.file or system.name,
        "rows": str(rows),
        **_figures(scored),
        "copy_bleu": copied["bleu"],
        "source_perplexity": copied["perplexity"],
        "copy": copied,
        "contingency": contingency,
        "signature": scored.signature(rows),
    }


def _figures(scored: Scored) -> dict[str, float | None]:
    """A system with no classifier of its own has the judge's trade-off."""
    figures: dict[str, float | None] = dict.fromkeys(KEYS)
    for name, statistics in scored.statistics.items():
        [value] = METRICS[name].aggregate(statistics.sum(axis=0, keepdims=True))
        figures[name] = float(value) if np.isfinite(value) else None
    if figures["trade_off"] is None:
        figures["trade_off"] = figures["judge_trade_off"]
    return figures
