"""Whether time grows only as the job does: with long texts, many labels, templated rows and many files."""

from pathlib import Path

import pandas as pd

from benchmarks.measuring import STYLEVIS, Verdicts, measure
from stylevis.datasets import library

SENTENCES, LONG_TEXTS = 13_000, 10  # about 15,000 words in each
FILES = 5_000


def _add(name: str, table: pd.DataFrame, folder: Path) -> None:
    table.to_parquet(folder / f"{name}.parquet")
    measure(*STYLEVIS, "add", name, folder / f"{name}.parquet", "--language", "en")


def _long_texts(pairs: pd.DataFrame, folder: Path, verdicts: Verdicts) -> None:
    short = pairs[:SENTENCES].assign(split="train")
    short.loc[SENTENCES * 4 // 5 :, "split"] = "test"
    joined = {"source": " ".join, "target": " ".join, "split": "first"}
    long = short.groupby(short.index // (SENTENCES // LONG_TEXTS)).agg(joined)
    seconds: dict[str, list[float]] = {}
    for name, table in (("short", short), ("long", long)):
        _add(name, table, folder)
        (outputs := folder / f"{name}.txt").write_text(
            "\n".join(table.query("split == 'test'")["target"]), "utf-8"
        )
        for verb, *rest in (
            ("train rules",),
            ("evaluate", "--outputs", outputs, "--metrics", "sari,bleu,chrf,accuracy"),
            ("audit",),
        ):
            seconds.setdefault(verb, []).append(measure(*STYLEVIS, *verb.split(), name, *rest).seconds)
    for verb, (in_sentences, in_long_texts) in seconds.items():
        verdicts.target(
            f"{verb}: ten long pairs against their sentences", in_long_texts / in_sentences, "x", most=1.5
        )


def _many_labels(pairs: pd.DataFrame, folder: Path, verdicts: Verdicts) -> None:
    seconds = []
    for count in (2, 10):
        labels = [f"part {row * count // len(pairs)}" for row in pairs.index]
        table = pd.DataFrame({"text": pairs["source"], "label": labels, "author": pairs.index // 200})
        _add(f"labels-{count}", table, folder)
        seconds.append(measure(*STYLEVIS, "audit", f"labels-{count}").seconds)
    verdicts.target("audit: ten labels against two", seconds[1] / seconds[0], "x", most=2.5)


def _templated(pairs: pd.DataFrame, folder: Path, verdicts: Verdicts) -> None:
    seconds = []
    for count in (100_000, 1_000_000):
        table = pairs.iloc[pd.RangeIndex(count) % len(pairs)].reset_index(drop=True)
        _add(f"templated-{count}", table.apply(lambda side: side + " " + side.index.astype(str)), folder)
        seconds.append(measure(*STYLEVIS, "audit", f"templated-{count}").seconds)
    verdicts.figure("audit, a million templated pairs", seconds[1], "s")
    verdicts.target("audit: a million templated pairs against 100,000", seconds[1] / seconds[0], "x", most=12)


def _many_files(pairs: pd.DataFrame, folder: Path, verdicts: Verdicts) -> None:
    seconds = []
    for count in (2, FILES):
        for number in range(count):
            file = folder / f"files-{count}" / ("old", "new")[number % 2] / f"{number}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(" ".join(pairs.iloc[number : number + 20, number % 2]), "utf-8")
        seconds.append(
            measure(*STYLEVIS, "add", f"files-{count}", folder / f"files-{count}", "--labelled").seconds
        )
    verdicts.target("add: each file of a folder", (seconds[1] - seconds[0]) / FILES * 1000, "ms", most=5)


def check(folder: Path, verdicts: Verdicts) -> None:
    """It needs `shakespeare` to have been fetched."""
    pairs = library.load("shakespeare").rows[["source", "target"]]
    for part in (_long_texts, _many_labels, _templated, _many_files):
        part(pairs, folder, verdicts)
