"""Fits the weights of careful mode's soundness, for `stylevis/models/pgst/soundness.py`.

Usage: python -m recipes.soundness

The sentences of `swaps.tsv` are model-written. Its first 300 swaps are a seeded draw from WordNet's candidates, and the
other 420 from the close synonyms. A model labelled each without seeing its score: 1 if the sentence still reads well
and means the same. The list of close synonyms was pruned with these labels in view, so they test nothing.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from stylevis import models
from stylevis.models.pgst import PgstModel, slots
from stylevis.models.pgst.soundness import Features
from stylevis.models.pgst.steps import Approach
from stylevis.models.requests import Request

SWAPS = Path(__file__).with_name("swaps.tsv")


def examples(swaps: pd.DataFrame) -> Iterator[tuple[Features, int]]:
    """Of the swaps that careful mode would still weigh."""
    model = models.get("gender-en")
    assert isinstance(model, PgstModel)
    engine = model.engine()
    requests = [Request(swap.sentence, model.card.styles.index(swap.target)) for swap in swaps.itertuples()]
    for swap, rewrite in zip(swaps.itertuples(), engine.transfer(requests, Approach()), strict=True):
        slot = next(slot for slot in rewrite.slots or () if slot.start == swap.start)
        for candidate in slot.candidates:
            if candidate.word == swap.candidate and candidate.fit is not None:
                swapped = slots.write(swap.sentence, {slot: candidate.word}, articles=True)
                before, after = engine.careful.encoder.embed([swap.sentence, swapped])
                yield Features.of(candidate, slot.upos, 1 - float(before @ after)), swap.sound


def main() -> None:
    swaps = pd.read_csv(SWAPS, sep="\t", skiprows=1, quoting=csv.QUOTE_NONE, keep_default_na=False)
    features, labels = zip(*examples(swaps), strict=True)
    regression = LogisticRegression(C=np.inf, max_iter=1000)  # no penalty: the features differ in scale
    regression.fit(np.array(features, float), labels)
    print(f"# From {len(labels)} of {len(swaps)} swaps.")
    print(f"INTERCEPT = {regression.intercept_[0]:.2f}")
    print(f"WEIGHTS = {Features(*regression.coef_[0].round(2).tolist())}")


if __name__ == "__main__":
    main()
