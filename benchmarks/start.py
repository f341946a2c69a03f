"""Two short commands from a cold start, in turns with the same commands of another checkout.

Usage: python -m benchmarks.start CHECKOUT, where CHECKOUT has commit d0f4c99.
"""

import compileall
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.measuring import STYLEVIS, Verdicts, scratch
from stylevis.datasets import library

RUNS, ROWS = 9, 200


def seconds(checkout: Path, place: Path, *arguments: object) -> float:
    """Time a command of that checkout, with an empty cache for its scores."""
    for scores in place.glob("cache/results/*/*"):
        scores.unlink()
    environment = os.environ | {"STYLEVIS_HOME": str(place / "home"), "STYLEVIS_CACHE": str(place / "cache")}
    began = time.perf_counter()
    subprocess.run(
        [*STYLEVIS, *map(str, arguments)], cwd=checkout, env=environment, capture_output=True, check=True
    )
    return time.perf_counter() - began


def main() -> int:
    verdicts = Verdicts()
    with scratch() as folder:
        places = {Path(__file__).parent.parent: folder / "ours", Path(sys.argv[1]): folder / "theirs"}
        pairs = library.load("bible").select("test")[["source", "target"]][:ROWS]
        pairs.assign(split="test").to_csv(folder / "pairs.csv", index=False)
        (folder / "outputs.txt").write_text("\n".join(pairs["target"]), "utf-8")
        for checkout, place in places.items():
            compileall.compile_dir(checkout / "stylevis", quiet=1)
            seconds(checkout, place, "add", "small", folder / "pairs.csv")
        for command in (
            ["list"],
            ["evaluate", "small", "--outputs", folder / "outputs.txt", "--metrics", "bleu"],
        ):
            turns = [[seconds(*each, *command) for each in places.items()] for _ in range(RUNS)]
            ours, theirs = map(statistics.median, zip(*turns, strict=True))
            verdicts.figure(str(command[0]), ours, f"s, against {theirs:.2f} s")
            verdicts.target(f"{command[0]}, against the other checkout", ours / theirs, "x", most=2 / 3)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
