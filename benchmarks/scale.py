"""Adding, auditing and measuring the similarity of 100,000 pairs, and of a million."""

import csv
import json
import random
import sys
from pathlib import Path

from benchmarks.measuring import STYLEVIS, Verdicts, measure, scratch
from stylevis.datasets import library


def write_pairs(file: Path, count: int) -> None:
    """Distinct pairs of real sentences, about 20 tokens a side: two of Shakespeare's lines joined at random."""
    pairs, generator = (
        library.load("shakespeare").rows[["source", "target"]].to_numpy().tolist(),
        random.Random(0),
    )
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["source", "target"])
        writer.writerows(map(" ".join, zip(*generator.sample(pairs, 2), strict=True)) for _ in range(count))


def main() -> int:
    verdicts, totals = Verdicts(), []
    with scratch() as folder:
        measure(*STYLEVIS, "fetch", "shakespeare")
        for count in (100_000, 1_000_000):
            write_pairs(file := folder / f"{count}.csv", count)
            name, costs = f"pairs-{count}", []
            for step in (("add", name, file), ("audit", name), ("analyze", name, "--only", "similarity")):
                costs.append(cost := measure(*STYLEVIS, *step, "--json"))
                verdicts.figure(f"{step[0]}, {count:,} pairs", cost.seconds, f"s, {cost.gigabytes:.2f} GB")
            if json.loads(costs[0].output)["rows"] != count:
                sys.exit("Some rows were not read.")
            totals.append(sum(cost.seconds for cost in costs))
        verdicts.target("Peak memory at a million pairs", max(cost.gigabytes for cost in costs), "GB", most=2)
        verdicts.target("Time against 100,000 pairs", totals[1] / totals[0], "x", most=12)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
