"""Adding, auditing, measuring and finding the changes of 100,000 pairs and of a million, and of awkward data."""

import csv
import json
import random
import sys
from pathlib import Path

from benchmarks import growth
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
        verdicts.target(
            "changes on bible, from a cold start", measure(*STYLEVIS, "changes", "bible").seconds, "s", most=5
        )
        measure(*STYLEVIS, "fetch", "shakespeare")
        for count in (100_000, 1_000_000):
            write_pairs(file := folder / f"{count}.csv", count)
            name, costs = f"pairs-{count}", {}
            for verb, *rest in (("add", file), ("audit",), ("analyze", "--only", "similarity"), ("changes",)):
                costs[verb] = cost = measure(*STYLEVIS, verb, name, *rest, "--json")
                verdicts.figure(f"{verb}, {count:,} pairs", cost.seconds, f"s, {cost.gigabytes:.2f} GB")
            if json.loads(costs["add"].output)["rows"] != count:
                sys.exit("Some rows were not read.")
            totals.append(sum(cost.seconds for cost in costs.values()))
        verdicts.target(
            "Peak memory at a million pairs", max(cost.gigabytes for cost in costs.values()), "GB", most=2
        )
        verdicts.target("Time against 100,000 pairs", totals[1] / totals[0], "x", most=12)
        verdicts.target(
            "changes against similarity", costs["changes"].seconds / costs["analyze"].seconds, "x", most=2
        )
        growth.check(folder, verdicts)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
