"""An evaluation's results as tables, for the terminal and for the Experiments page."""

from collections.abc import Sequence

import pandas as pd

from stylevis.evaluation.scoring import COPY, Evaluation
from stylevis.models.pgst.tables import Approaches, Classified

TITLES = {
    "judge_trade_off": "trade-off, judge",
    "trade_off": "trade-off, own",
    "accuracy": "ACC",
    "bleu": "BLEU",
    "self_bleu": "self-BLEU",
    "word_overlap": "word overlap",
    "meaning": "meaning",
    "perplexity": "perplexity",
    "g_score": "G-score",
    "h_score": "H-score",
}


def systems(evaluations: Sequence[Evaluation]) -> pd.DataFrame:
    """Copying, and then each system, on the same rows."""
    every = [(COPY, evaluations[0].copy), *((each.system, each.measures) for each in evaluations)]
    rows = [
        {"system": name, **own.figures()} | ({} if own.own else {"trade_off": None}) for name, own in every
    ]
    table = pd.DataFrame(rows, columns=["system", *TITLES]).astype(dict.fromkeys(TITLES, float))
    return table.rename(columns=TITLES).dropna(axis="columns", how="all")


def approaches(found: Approaches) -> pd.DataFrame:
    return pd.DataFrame(
        {"approach": name, "scored by": by, **each.accuracies}
        | {"stays right": each.right_right, "fooled (f)": each.right_wrong}
        | {"helped (h)": each.wrong_right, "stays wrong": each.wrong_wrong}
        | {"trade-off": each.trade_off.value, "95%": f"{each.trade_off.low:.1f} to {each.trade_off.high:.1f}"}
        | {"t": each.t, "p": None if each.p is None else f"{each.p:.1e}"}
        for by, table in (("CNN+LSTM", found.own), ("judge", found.judge))
        for name, each in table.items()
    )


def classifiers(found: Sequence[Classified]) -> pd.DataFrame:
    grouped = any(each.accuracies.unseen_groups for each in found)
    return pd.DataFrame(
        {"classifier": each.classifier, "training rows": each.rows}
        | {"seen authors" if grouped else "held-out rows": f"{each.accuracies.usual:.1%}"}
        | ({"unseen authors": f"{each.accuracies.unseen_groups:.1%}"} if grouped else {})
        for each in found
    )
