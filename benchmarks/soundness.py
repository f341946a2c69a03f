"""How well careful mode's soundness tells good swaps from bad, beside a regression fitted to the same swaps.

Usage: python -m benchmarks.soundness

The swaps behind the shipped weights were not kept. Those of `swaps.tsv` are others, so for those weights they are
a test set. A model wrote 80 sentences, half everyday and half novel-like. At strength 1 and toward both labels,
`gender-en` scored 1,766 candidates for them, and a seeded 300 were drawn whatever their scores. The same model
labelled each without seeing its score: 1 if the sentence still reads well and means the same. No person has checked
the sentences or the labels.
"""

import csv
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from stylevis import models
from stylevis.models.pgst import PgstModel, soundness
from stylevis.models.pgst.context import Gap
from stylevis.models.pgst.soundness import Features
from stylevis.models.pgst.steps import Approach
from stylevis.models.requests import Request
from stylevis.version import SEED

SWAPS = Path(__file__).with_name("swaps.tsv")
FOLDS = 10
RESAMPLES = 2000
SHIPPED = {
    "intercept": soundness.INTERCEPT,
    "log_closeness": soundness.CLOSENESS_WEIGHT,
    "cosine": soundness.COSINE_WEIGHT,
    "misfit": soundness.MISFIT_WEIGHT,
    "log_probability": soundness.LOG_PROBABILITY_WEIGHT,
}


def features_of(swaps: pd.DataFrame) -> list[Features]:
    """As careful mode computes them now."""
    model = models.get("gender-en")
    assert isinstance(model, PgstModel)
    engine = model.engine()
    requests = [Request(swap.sentence, model.card.styles.index(swap.target)) for swap in swaps.itertuples()]
    transfers = engine.transfer(requests, Approach(strength=1))
    found = []
    for swap, transfer in zip(swaps.itertuples(), transfers, strict=True):
        slots = [slot for slot in transfer.slots or () if slot.start == swap.start]
        candidates = [each for slot in slots for each in slot.candidates if each.word == swap.candidate]
        if not candidates or candidates[0].fit is None:
            sys.exit(
                f"Careful mode no longer scores {swap.candidate!r} for {swap.word!r} in: {swap.sentence}"
            )
        # A transfer's record has every feature but this one.
        gap = Gap(swap.sentence[: swap.start], swap.sentence[slots[0].end :], (swap.candidate,))
        log_probability = engine.careful.masked.log_probabilities([gap])[0][swap.candidate]
        found.append(engine.careful.features(candidates[0], candidates[0].fit, log_probability))
    return found


def auc(swaps: pd.DataFrame, scores: np.ndarray) -> str:
    """With a 95% interval, from resampling whole sentences."""
    labels = swaps["sound"].to_numpy()
    sentences = list(swaps.groupby("sentence").indices.values())
    generator = np.random.default_rng(SEED)
    resampled = []
    for _ in range(RESAMPLES):
        drawn = generator.integers(len(sentences), size=len(sentences))
        rows = np.concatenate([sentences[at] for at in drawn])
        resampled.append(roc_auc_score(labels[rows], scores[rows]))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return f"{roc_auc_score(labels, scores):.3f} ({low:.3f} to {high:.3f})"


def main() -> None:
    swaps = pd.read_csv(SWAPS, sep="\t", comment="#", quoting=csv.QUOTE_NONE, keep_default_na=False)
    features = features_of(swaps)
    table = pd.DataFrame(features)
    shipped = np.array([soundness.soundness(each) for each in features])

    regression = LogisticRegression(C=np.inf, max_iter=1000)  # no penalty: the features differ in scale
    held_out = cross_val_predict(
        regression,
        table,
        swaps["sound"],
        groups=swaps["sentence"],
        cv=GroupKFold(FOLDS),
        method="predict_proba",
    )[:, 1]
    regression.fit(table, swaps["sound"])
    refitted = dict(zip(table.columns, regression.coef_[0], strict=True))
    refitted["intercept"] = regression.intercept_[0]

    print(
        f"{len(swaps)} swaps in {swaps['sentence'].nunique()} sentences, {swaps['sound'].sum()} labelled sound"
    )
    print(f"Shipped scores: {shipped.min():.3f} to {shipped.max():.3f}, mean {shipped.mean():.3f}")
    print(f"AUC of the shipped weights: {auc(swaps, shipped)}")
    print(f"AUC of a new fit, in {FOLDS} folds by sentence: {auc(swaps, held_out)}")
    print(pd.DataFrame({"shipped": SHIPPED, "new fit": refitted}).round(2))


if __name__ == "__main__":
    main()
