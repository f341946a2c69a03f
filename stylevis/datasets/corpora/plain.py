"""The corpora that are tables or line-aligned files as they come."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from stylevis.datasets.archives import Files
from stylevis.datasets.dataset import SPLITS, paired_columns


def member(files: Files, name: str) -> bytes:
    for path, content in files.items():
        if PurePosixPath(path).match(name):
            return content
    raise LookupError(f"{name} is missing")


def _lines(content: bytes) -> list[str]:
    # A few lines of these corpora are not UTF-8. The audit reports what was replaced as junk.
    return [line.decode(errors="replace").strip() for line in content.rstrip(b"\r\n").splitlines()]


def _aligned(files: Files, names: Sequence[str]) -> pd.DataFrame:
    sides = [_lines(member(files, name)) for name in names]
    if len({len(side) for side in sides}) > 1:
        lengths = (f"{name} has {len(side):,} lines" for name, side in zip(names, sides, strict=True))
        raise ValueError(", ".join(lengths))
    rows = pd.DataFrame(dict(zip(paired_columns(len(names)), sides, strict=True)))
    return rows.assign(file=names[0], line=rows.index + 1)


def _table(files: Files, name: str, columns: list[int], header: bool = False, **dialect: Any) -> pd.DataFrame:
    """Read the columns at these positions as the source, the target and any further references."""
    reader = csv.reader(io.StringIO(member(files, name).decode(), newline=""), **dialect)
    rows = []
    line = 1
    for cells in reader:
        if cells:
            rows.append((*(cells[column] for column in columns), name, line))
        line = reader.line_num + 1
    if header:
        rows = rows[1:]
    return pd.DataFrame(rows, columns=[*paired_columns(len(columns)), "file", "line"])


def _present(files: Files, pattern: str) -> Iterator[tuple[str, str]]:
    names = {PurePosixPath(path).name for path in files}
    return ((split, pattern.format(split)) for split in SPLITS if pattern.format(split) in names)


def shakespeare(files: Files) -> pd.DataFrame:
    return pd.concat(
        _aligned(files, [f"{stem}.original.nltktok", f"{stem}.modern.nltktok"]).assign(split=split)
        for split, stem in zip(SPLITS, ("train", "valid", "test"), strict=True)
    )


def flickr(files: Files) -> pd.DataFrame:
    rows = _aligned(files, ["romantic_train.txt", "funny_train.txt"])
    return rows.assign(split=np.repeat(SPLITS, [6000, 500, 500]))


def gyafc(files: Files) -> pd.DataFrame:
    parts = [_aligned(files, ["train/informal", "train/formal"]).assign(split="train")]
    for split, folder in (("dev", "tune"), ("test", "test")):
        names = [f"{folder}/informal", *(f"{folder}/formal.ref{number}" for number in range(4))]
        parts.append(_aligned(files, names).assign(split=split))
    return pd.concat(parts)


def bias(files: Files) -> pd.DataFrame:
    return pd.concat(
        _table(files, name, [3, 4], delimiter="\t", quoting=csv.QUOTE_NONE).assign(split=split)
        for split, name in _present(files, "biased.word.{}")
    )


def disfl_qa(files: Files) -> pd.DataFrame:
    """Read Disfl-QA. Each file is one long line, so a row's `line` is its position in the file."""
    rows = [
        (pair["disfluent"], pair["original"], split, name, position)
        for split, name in _present(files, "{}.json")
        for position, pair in enumerate(json.loads(member(files, name)).values(), 1)
    ]
    return pd.DataFrame(rows, columns=["source", "target", "split", "file", "line"])


def paradetox(files: Files) -> pd.DataFrame:
    return _table(files, "paradetox.tsv", [0, 1, 2, 3], header=True, delimiter="\t")


def positive_frames(files: Files) -> pd.DataFrame:
    return pd.concat(
        _table(files, name, [1, 2], header=True).assign(split=split)
        for split, name in _present(files, "whole{}.csv")
    )


def shekasteh(files: Files) -> pd.DataFrame:
    return pd.concat(
        _table(files, name, [0, 2], delimiter="\t", quoting=csv.QUOTE_NONE).assign(split=split)
        for split, name in _present(files, "{}.tsv")
    )


def yelp_gender(files: Files) -> pd.DataFrame:
    parts = []
    for split in SPLITS:
        for label in ("male", "female"):
            name = f"{label}_only.{split}.en"
            rows = pd.DataFrame({"text": _lines(member(files, name))})
            parts.append(rows.assign(label=label, split=split, file=name, line=rows.index + 1))
    return pd.concat(parts)


def turkcorpus(files: Files) -> pd.DataFrame:
    parts = []
    for split, stem in (("dev", "tune.truecase.detok"), ("test", "test.truecase.detok")):
        names = [f"{stem}.orig", *(f"{stem}.simp.{number}" for number in range(8))]
        parts.append(_aligned(files, names).assign(split=split))
    return pd.concat(parts)


def yelp_sentiment(files: Files) -> pd.DataFrame:
    parts = []
    for number, label in enumerate(("negative", "positive")):
        for split, name in _present(files, f"{{}}.{number}"):
            rows = pd.DataFrame({"text": _lines(member(files, name))})
            if split == "test":
                for reference in range(4):
                    rows[f"reference_{reference + 1}"] = _lines(
                        member(files, f"reference{reference}.{number}")
                    )
            parts.append(rows.assign(label=label, split=split, file=name, line=rows.index + 1))
    return pd.concat(parts).sort_values("split", key=lambda splits: splits.map(SPLITS.index), kind="stable")
