"""Fits the weights of careful mode's soundness, for `stylevis/models/pgst/careful.py`.

Usage: python -m recipes.soundness

The sentences of `swaps.tsv` are model-written. Its first 300 swaps are a seeded draw from WordNet's candidates, the
next 420 are drawn from the close synonyms, and the last 652 are swaps that careful mode made in sentences of
`pairs/`. A model labelled each without seeing its score: 1 if the sentence still reads well and means the same. The
list of close synonyms was pruned with these labels in view, so they test nothing.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from stylevis import models
from stylevis.models.pgst import PgstModel, slots
from stylevis.models.pgst.card import Approach
from stylevis.models.pgst.careful import Features, is_supported
from stylevis.models.pgst.context import ContextualEmbeddings
from stylevis.models.requests import Request

SWAPS = Path(__file__).with_name("swaps.tsv")


def examples(swaps: pd.DataFrame) -> Iterator[tuple[Features, int]]:
    """Yield the features and label of each swap that careful mode would still consider."""
    model = models.get("gender-en")
    assert isinstance(model, PgstModel)
    engine = model.engine()
    embeddings = ContextualEmbeddings(engine.careful.encoder)
    requests = [Request(swap.sentence, model.card.styles.index(swap.target)) for swap in swaps.itertuples()]
    for swap, rewrite in zip(swaps.itertuples(), engine.transfer(requests, Approach()), strict=True):
        slot = next(slot for slot in rewrite.slots or () if slot.start == swap.start)
        was_read = slot.log_probability < 0
        is_known = bool(engine.careful.masked.single_pieces([swap.candidate]))
        for candidate in (each for each in slot.candidates if each.word == swap.candidate):
            was_weighed = candidate.fit is not None if is_known else was_read
            if was_weighed and is_supported(candidate):
                swapped = slots.write(swap.sentence, {slot: candidate.word}, articles=True)
                embeddings.read([swap.sentence, swapped])
                shift = embeddings.shift(swap.sentence, slot, swapped, candidate.word)
                yield Features.of(candidate, slot, shift), swap.sound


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
