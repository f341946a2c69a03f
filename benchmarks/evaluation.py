"""`stylevis evaluate` against `sacrebleu --paired-bs`, with one more system, and with ten times the rows.

Usage: python -m benchmarks.evaluation. STYLEVIS_MIRROR must hold `yelp-sentiment.tar.xz`.
"""

import os
import shutil
import sys
from pathlib import Path

from benchmarks.measuring import STYLEVIS, Cost, Verdicts, empty_cache, measure, scratch
from stylevis.datasets import library
from stylevis.evaluation.metrics import METRICS

FEW_ROWS = 100


def write_lines(file: Path, lines: list[str]) -> Path:
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return file


def evaluate(*arguments: object) -> Cost:
    return measure(*STYLEVIS, "evaluate", "yelp-sentiment", *arguments)


def main() -> int:
    verdicts = Verdicts()
    with scratch() as folder:
        measure(*STYLEVIS, "fetch", "yelp-sentiment")
        shutil.unpack_archive(
            Path(os.environ["STYLEVIS_MIRROR"], "yelp-sentiment.tar.xz"), folder, filter="data"
        )
        test = library.load("yelp-sentiment").select("test")
        copy = write_lines(folder / "copy.txt", test["text"].tolist())
        references = [
            write_lines(folder / name, test[name].tolist()) for name in test.filter(like="reference")
        ]
        systems = []
        for system in sorted((folder / "outputs" / "yelp").iterdir()):
            lines = [
                line
                for side in (0, 1)
                for line in (system / f"test.{side}.tsf").read_text("utf-8").splitlines()
            ]
            systems.append(write_lines(folder / "systems" / system.name, lines))

        # Its first input is what it tests the others against, as StyleVis does with copying.
        rival = measure(
            sys.executable,
            "-m",
            "sacrebleu",
            *references,
            "-i",
            copy,
            *systems,
            "-m",
            "bleu",
            "chrf",
            "--paired-bs",
            "-f",
            "text",
        )
        eleven = ("--metrics", "bleu,chrf", "--outputs", folder / "systems")
        ours = evaluate(*eleven)
        verdicts.figure("sacrebleu --paired-bs: BLEU and chrF, 11 systems and copying", rival.seconds, "s")
        verdicts.figure("stylevis evaluate, on an empty cache", ours.seconds, "s")
        verdicts.target("Speed against sacrebleu", rival.seconds / ours.seconds, "x", least=1.5)

        cache = Path(os.environ["STYLEVIS_CACHE"])
        before = {file: file.stat().st_mtime_ns for file in cache.rglob("array-*")}
        twelve = evaluate(*eleven, "--outputs", references[0])
        written = [file for file in cache.rglob("array-*") if before.get(file) != file.stat().st_mtime_ns]
        verdicts.figure("The same with a twelfth system", twelve.seconds, "s")
        verdicts.target("Systems computed for that", len(written) / 2, "", least=1, most=1)

        costs = []
        for rows in (FEW_ROWS, 10 * FEW_ROWS):
            empty_cache(folder)
            every = (
                "--metrics",
                ",".join(name for name in METRICS if not name.startswith(("bertscore", "rubric"))),
                "--entanglement",
                "low",
            )
            costs.append(evaluate(*every, "--sample", rows, "--outputs", folder / "systems" / "DualRL"))
            verdicts.figure(
                f"Every metric but BERTScore and the rubric, one system, {rows:,} rows",
                costs[-1].seconds,
                "s",
            )
        verdicts.target("Time for ten times the rows", costs[1].seconds / costs[0].seconds, "x", most=11)
        verdicts.target("Peak memory", costs[1].gigabytes, "GB", most=3)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
