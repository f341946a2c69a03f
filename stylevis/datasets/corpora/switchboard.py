"""`fluency`: disfluent and fluent utterances, derived from the Switchboard transcripts' markup.

The source is the utterance without markup, punctuation, cut-off words, "uh" and "um". The target also
drops each reparandum, the `x` of `[ x + y ]`.

`switchboard-gender` has the longer of those targets, each with its speaker and the sex that the corpus records.
"""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import pandas as pd

from stylevis.datasets.archives import Files

METADATA = "swda-metadata.csv"
FEWEST_WORDS = 8
_SPLITS = {"train": range(2000, 4000), "dev": range(4500, 5000), "test": range(4000, 4200)}
_NOT_SPOKEN = re.compile(r"\*.*|<+[^>]*>+|\{[A-Z]")  # comments, noises, and the letter of {D ... }
_PIECE = re.compile(r"[\[\]+]|'?[a-z0-9][a-z0-9'&-]*")


def read(files: Files) -> pd.DataFrame:
    rows = []
    for path, content in files.items():
        name = PurePosixPath(path).name
        conversation = int(name.split("_")[2].split(".")[0])
        for split in (split for split, numbers in _SPLITS.items() if conversation in numbers):
            for line, _, markup in _utterances(content.decode("latin-1")):
                source, target = sides(markup)
                if source and target:
                    rows.append((source, target, split, name, line))
    return pd.DataFrame(rows, columns=["source", "target", "split", "file", "line"])


def read_genders(files: Files) -> pd.DataFrame:
    transcripts = {PurePosixPath(path).name: content.decode("latin-1") for path, content in files.items()}
    calls = {call["conversation_no"]: call for call in csv.DictReader(io.StringIO(transcripts.pop(METADATA)))}
    rows = []
    for name, transcript in transcripts.items():
        call = calls[name.split("_")[2].split(".")[0]]
        for line, caller, markup in _utterances(transcript):
            end, text = {"A": "from_caller", "B": "to_caller"}[caller], sides(markup)[1]
            if len(text.split()) >= FEWEST_WORDS:
                rows.append((text, call[f"{end}_sex"].lower(), call[end], name, line))
    return pd.DataFrame(rows, columns=["text", "label", "group", "file", "line"])


def _utterances(transcript: str) -> Iterator[tuple[int, str, str]]:
    """Return each utterance with its first line and its caller. One tagged `+` continues its speaker's last."""
    pieces: dict[tuple[int, str], list[str]] = {}
    last: dict[str, int] = {}
    reader = csv.DictReader(io.StringIO(transcript, newline=""))
    for row in reader:
        if not (row["act_tag"].startswith("+") and row["caller"] in last):
            last[row["caller"]] = reader.line_num
        pieces.setdefault((last[row["caller"]], row["caller"]), []).append(row["text"])
    return ((line, caller, "\n".join(texts)) for (line, caller), texts in pieces.items())


def sides(markup: str) -> tuple[str, str]:
    source, target = [], []
    repairs: list[bool] = []  # for each open bracket, whether its `+` has come
    for piece in _PIECE.findall(_NOT_SPOKEN.sub(" ", markup).lower()):
        if piece == "[":
            repairs.append(False)
        elif piece == "+":
            repairs[-1:] = [True]
        elif piece == "]":
            del repairs[-1:]
        elif piece not in ("uh", "um") and not piece.endswith("-"):
            source.append(piece)
            if all(repairs):
                target.append(piece)
    return " ".join(source), " ".join(target)
