"""`stylevis analyze --scheduler` on 20,000 and 200,000 pairs, with two Dask workers on loopback and an empty cache."""

import json
import sys

from benchmarks.measuring import STYLEVIS, Verdicts, empty_cache, measure, scratch
from benchmarks.scale import write_pairs
from tests.cluster import Cluster


def main() -> int:
    verdicts, seconds = Verdicts(), []
    with scratch() as folder:
        measure(*STYLEVIS, "fetch", "shakespeare")
        for count in (20_000, 200_000):
            write_pairs(file := folder / f"{count}.csv", count)
            measure(*STYLEVIS, "add", name := f"pairs-{count}", file)
            empty_cache(folder)
            with Cluster(folder) as cluster:
                cost = measure(*STYLEVIS, "analyze", name, "--scheduler", cluster.address, "--json")
                verdicts.figure(
                    f"A worker's memory after {count:,} pairs", cluster.largest_worker() / 1e9, "GB"
                )
            if not json.loads(cost.output)["ablation"]["FF"]:
                sys.exit("The analysis is incomplete.")
            verdicts.figure(f"analyze, {count:,} pairs", cost.seconds, f"s, {cost.gigabytes:.2f} GB")
            seconds.append(cost.seconds)
        verdicts.target("Time at 200,000 pairs against 20,000", seconds[1] / seconds[0], "x", most=10)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
