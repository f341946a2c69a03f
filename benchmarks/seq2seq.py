"""Training T5 and BART on 2,000 `bible` pairs: each must take at most 15 minutes, and beat copying."""

import sys

from benchmarks.measuring import STYLEVIS, Verdicts, measure, scratch
from stylevis import models
from stylevis.models.checkpoints.card import Seq2SeqCard
from stylevis.runtime import pretrained

BASES = ("google/flan-t5-small", "facebook/bart-base")
PAIRS, MINUTES = 2000, 15


def main() -> int:
    verdicts = Verdicts()
    with scratch():
        for base in BASES:
            pretrained.locate(base)  # the download is not timed
            name = base.partition("/")[2]
            cost = measure(
                *STYLEVIS, "train", "seq2seq", "bible", "--base", base, "--pairs", PAIRS, "--as", name
            )
            card = models.get(name).card
            assert isinstance(card, Seq2SeqCard)
            verdicts.target(f"{name}: training and scoring", cost.seconds / 60, "min", most=MINUTES)
            verdicts.figure(f"{name}: peak memory", cost.gigabytes, "GB")
            verdicts.figure(f"{name}: BLEU", card.scores.bleu.value, "")
            verdicts.target(
                f"{name}: gain over copying, lower 95% bound", card.scores.gain.low, "", least=0.01
            )
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
