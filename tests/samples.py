"""Small made-up datasets."""

import random
from pathlib import Path

import pandas as pd

import stylevis
from stylevis.datasets import library

INPUTS = Path(__file__).parent / "inputs"
NOUNS = [
    a + b
    for a in ("bar", "cor", "del", "fan", "gil", "hob", "kim", "lor", "mun", "pat")
    for b in ("na", "ket", "son", "ley", "dor", "wick", "ton", "mer")
]


def pairs(count, seed=0):
    """Casual and polite requests. Each row has its own nouns, so a shift by a line shows."""
    generator, rows = random.Random(seed), []
    for _ in range(count):
        thing = " ".join(generator.sample(NOUNS, generator.randint(3, 5)))
        rows.append((f"hey gimme the {thing}", f"please send me the {thing} when it is convenient"))
    return pd.DataFrame(rows, columns=["casual", "polite"])


def authored(authors=12, each=60, marker=False):
    """Every author has pet words. With `marker`, the label has one too."""
    generator, rows = random.Random(0), []
    for author in range(authors):
        label = ("north", "south")[author % 2]
        for _ in range(each):
            words = [*generator.sample(NOUNS, 4), f"pet{author}", *[label] * marker]
            rows.append((" ".join(words), label, f"author {author}"))
    return pd.DataFrame(rows, columns=["text", "label", "author"])


def load(table, name="sample", **options):
    return stylevis.load(table, name=name, **{"language": "en", **options})


def saved(table, name="sample", **options):
    library.save(load(table, name, **options))
    return library.load(name)


STYLES = {
    "plain": ("big small quick happy", "house road car child", "saw liked bought wanted"),
    "grand": (
        "enormous tiny rapid joyful",
        "mansion avenue vehicle infant",
        "observed admired purchased desired",
    ),
}


def two_styles():
    chance, rows = random.Random(0), []
    for label, parts in [*STYLES.items()] * 300:
        adjective, noun, verb = (chance.choice(words.split()) for words in parts)
        rows.append((f"They {verb} the {adjective} {noun} in {chance.randrange(1800, 2000)}.", label))
    return pd.DataFrame(rows, columns=["text", "label"])


def scores(document, number=0):
    """One system's figures, from what `evaluate --json` prints. Number -1 is copying."""
    system = document["baselines"][0] if number < 0 else document["systems"][number]
    return {name: score["value"] for name, score in system["scores"].items()}
