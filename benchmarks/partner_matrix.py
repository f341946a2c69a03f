"""What pre-training on one corpus does for another: the dev loss after fine-tuning, with each partner and with none.

Usage: python -m benchmarks.partner_matrix

It needs the corpora fetched, and about two hours on two cores. Each result is added to `partner_matrix.tsv` as it
comes, and a run carries on from there. Delete that file to measure afresh. `benchmarks.partners` reads it.
"""

from pathlib import Path

import joblib
import pandas as pd
import torch

from stylevis.datasets import library
from stylevis.models.gpt2 import data
from stylevis.models.gpt2.data import Pair
from stylevis.models.gpt2.trainer import BATCH_TOKENS, Trainer, Weights
from stylevis.runtime import pretrained

RESULTS = Path(__file__).with_suffix(".tsv")
CORPORA = ("shakespeare", "fluency", "paradetox", "disfl-qa", "flickr", "bible")
SEEDS = (0, 1)
PRE_TRAINING_PAIRS = 1000
FINE_TUNING_PAIRS = 300
DEV_PAIRS = 100
NO_PARTNER = "none"


def pairs(name: str, split: str, count: int, seed: int) -> list[Pair]:
    rows = library.load(name).select(split).sample(count, random_state=seed)
    return list(zip(rows["source"], rows["target"], strict=True))


def train(name: str, count: int, seed: int, start: Weights | None) -> tuple[Weights, float]:
    """One epoch, by the recipe of `stylevis train gpt2`. Returns the weights and the dev loss for each token."""
    tokenizer, model = pretrained.load(pretrained.GPT2, "AutoModelForCausalLM", attn_implementation="eager")
    trainer = Trainer(model, "cpu", full=False, seed=seed)
    if start:
        trainer.set_weights(start)
    examples = data.examples(tokenizer, pairs(name, "train", count, seed))
    batches = data.batches(examples, BATCH_TOKENS, 1, seed)
    for step, batch in enumerate(batches):
        trainer.step(batch, step, len(batches))
    dev = data.examples(tokenizer, pairs(name, "dev", DEV_PAIRS, seed))
    return trainer.weights(), trainer.loss(data.batches(dev, BATCH_TOKENS, 1, seed))


def measure(partner: str, seed: int) -> None:
    torch.set_num_threads(1)
    done = pd.read_csv(RESULTS, sep="\t").query("partner == @partner and seed == @seed")
    targets = [name for name in CORPORA if name != partner and name not in set(done["target"])]
    start = None
    if targets and partner != NO_PARTNER:
        start, _ = train(partner, PRE_TRAINING_PAIRS, seed, None)
    for target in targets:
        _, loss = train(target, FINE_TUNING_PAIRS, seed, start)
        with RESULTS.open("a") as results:
            results.write(f"{target}\t{partner}\t{seed}\t{loss:.4f}\n")


def main() -> None:
    if not RESULTS.exists():
        RESULTS.write_text("target\tpartner\tseed\tloss\n")
    runs = [joblib.delayed(measure)(partner, seed) for seed in SEEDS for partner in (NO_PARTNER, *CORPORA)]
    joblib.Parallel(n_jobs=-1)(runs)


if __name__ == "__main__":
    main()
