"""PGST's speed on `eltec`'s short dev sentences. With --train, also the cost of training both starters."""

import os
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import STYLEVIS, Verdicts, measure, scratch
from stylevis import models
from stylevis.datasets import library
from stylevis.evaluation.rows import Rows
from stylevis.models import store
from stylevis.models.requests import Request

BULK, SINGLE = 2000, 50


def seconds(texts: list[str], mode: str, name: str = "gender-en") -> float:
    """By the path that `stylevis transfer` takes."""
    model, began = models.get(name), time.perf_counter()
    [settings] = models.settings_for([model], {"mode": mode})
    for ticket in [model.submit(Request(text), settings) for text in texts]:
        ticket.answer(None).checked()
    return time.perf_counter() - began


def main() -> int:
    verdicts = Verdicts()
    with scratch():
        measure(*STYLEVIS, "fetch", "eltec")
        measure(*STYLEVIS, "add", "couplets", Path(os.environ["STYLEVIS_MIRROR"], "ganjoor-couplets.tsv.xz"))
        for name, dataset in (("gender-en", "eltec"), ("gender-fa", "couplets")):
            texts = Rows(library.load(dataset), "dev", max_words=25, sample=BULK + SINGLE).inputs
            for mode in ("paper", "careful"):  # loading is not timed
                seconds(store.examples(models.get(name).folder), mode, name)
            alone = [seconds([text], "careful", name) for text in texts[:: len(texts) // SINGLE]]
            verdicts.figure(f"{name}, careful, one sentence: median", float(np.median(alone)), "s")
            verdicts.target(
                f"{name}, careful, one sentence: slowest of {len(alone)}", max(alone), "s", most=1
            )
            verdicts.target(
                f"{name}, paper, in bulk", BULK / seconds(texts[:BULK], "paper", name), "/s", least=100
            )
            if "--train" in sys.argv:
                cost = measure(*STYLEVIS, "train", "pgst", dataset)
                verdicts.target(f"Training {name}", cost.seconds / 60, "min", most=30)
                verdicts.target(f"Training {name}, peak memory", cost.gigabytes, "GB", most=6)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
