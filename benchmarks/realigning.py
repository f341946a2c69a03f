"""How often does the alignment repair save a wrong pair, and how many right ones does it keep?

Each trial takes 200 to 800 lines of a corpus, and removes, adds or blanks lines at up to three places.
"""

import argparse
import logging
import random
import tempfile
from pathlib import Path
from statistics import mean

import stylevis

CORPORA = ("bible", "shakespeare", "flickr", "disfl-qa", "paradetox")
OUT_OF_LINE = range(9570, 9585)  # in Shakespeare as published, so that its own pairs are wrong there
Pair = tuple[str, str]
Line = tuple[int | None, str]  # which pair it belongs to, and its text


def pairs_of(dataset: stylevis.Dataset) -> list[Pair]:
    rows = dataset.select("train")
    if dataset.name == "shakespeare":
        rows = rows[~rows["line"].isin(OUT_OF_LINE)]
    rows = rows[["source", "target"]].map(lambda text: " ".join(text.split()))
    return list(zip(rows["source"], rows["target"], strict=True))


def _damaged(pairs: list[Pair], others: list[Pair], chance: random.Random) -> list[list[Line]]:
    sides: list[list[Line]] = [[(number, pair[side]) for number, pair in enumerate(pairs)] for side in (0, 1)]
    faults = [chance.choice(["remove", "add"])]
    faults += chance.choices(["remove", "add", "blank"], k=chance.randint(0, 2))
    for fault, place in zip(faults, chance.sample(range(len(pairs) - 10), len(faults)), strict=True):
        side = chance.randrange(2)
        lines = sides[side]
        at, count = min(place, len(lines) - 10), chance.choice([1, 1, 1, 2, 7, 40])
        if fault == "remove":
            del lines[at : min(at + count, len(lines) - 10)]
        elif fault == "add":
            lines[at:at] = [(None, pair[side]) for pair in chance.sample(others, count)]
        else:
            lines[at] = (None, "")
    return sides


def trial(corpus: list[Pair], seed: int, folder: Path) -> tuple[list[Pair], float]:
    """The pairs of the repaired copy that are wrong, and the share of the right ones that it keeps."""
    chance = random.Random(seed)
    size = chance.choice([200, 400, 800])
    start = chance.randrange(len(corpus) - size)
    pairs = corpus[start : start + size]
    sides = _damaged(pairs, corpus[:start] + corpus[start + size :], chance)
    for name, lines in zip(("a.src", "a.tgt"), sides, strict=True):
        (folder / name).write_text("".join(f"{text}\n" for _, text in lines), "utf-8")
    mended = stylevis.load(folder / "a.src", folder / "a.tgt", realign=True, language="en").rows
    kept, right = list(zip(mended["source"], mended["target"], strict=True)), set(pairs)
    whole = ({number for number, _ in sides[0]} & {number for number, _ in sides[1]}) - {None}
    return [pair for pair in kept if pair not in right], sum(pair in right for pair in kept) / len(whole)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--trials", type=int, default=40, help="for each corpus")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        for name in options.corpora:
            corpus = pairs_of(stylevis.load(name))
            seeds = range(options.first_seed, options.first_seed + options.trials)
            wrong, kept = zip(*(trial(corpus, seed, Path(folder)) for seed in seeds), strict=True)
            print(
                f"{name}: {sum(map(bool, wrong))} of {options.trials} copies hold a wrong pair, and "
                f"{sum(share < 0.95 for share in kept)} keep under 95%. Kept: {mean(kept):.1%} on average, "
                f"{min(kept):.1%} at least."
            )


if __name__ == "__main__":
    main()
