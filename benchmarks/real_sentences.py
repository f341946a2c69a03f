"""People's sentences to try each starter on. `dev` is for tuning, and `test` only for reporting.

No starter is trained on any of these corpora, apart from `gender-en`, whose test rows are by unseen authors. `appdia`
is not in the catalogue, so its archive must be in the folder that STYLEVIS_MIRROR names.
"""

import os
import re
import tarfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

import stylevis
from recipes.more_pairs import formality
from stylevis.datasets.dataset import Dataset
from stylevis.language.sentences import sentences
from stylevis.language.surface import detokenize
from stylevis.version import SEED

SIZE = 200
SHORTEST = 5  # words
# Chat's abbreviations and slang, contractions with or without their apostrophe, shouting, and trailing off.
_INFORMAL = re.compile(
    r"(?i:\b(?:lol|lmao|omg|tbh|imo|btw|idk|u|ur|ya|yeah|yep|nope|nah|ok|dude|bro|guys?|gonna|wanna|gotta|kinda|cuz|"
    r"tho|super|pretty|awesome|yummy|cool|stuff|wow|haha|ugh|meh|totally|im|ive|thats|youre|aint|\w+(?:n['’]t|['’]"
    r"(?:m|re|ll|ve))|(?:do|does|did|is|was|ca|wo)nt)\b)|\b[A-Z]{4,}\b|[!?]|\.\.\.|&"
)


@dataclass(frozen=True)
class Trial:
    """Sentences, and the dataset whose train split teaches a judge their two styles."""

    rows: pd.DataFrame  # `source`, and `target` where people rewrote it
    judged_by: Dataset
    source_side: int = 0


def trial(starter: str, split: str) -> Trial:
    if starter == "toxic-to-neutral":
        return Trial(_comments(split).head(SIZE), _appdia())
    if starter == "informal-to-formal":
        reddit = [sentence for comment in _comments(split)["target"] for sentence in sentences(comment)]
        reviews = _corpus("yelp-sentiment").select("dev")["text"]
        yelp = [detokenize(text) for text in reviews if "_num_" not in text]
        start = 0 if split == "dev" else SIZE // 2  # the first of each were tuned on
        chosen = [text for texts in (reddit, yelp) for text in _most_informal(texts)[start:][: SIZE // 2]]
        return Trial(pd.DataFrame({"source": chosen}), formality())
    if starter == "gender-en":
        novels = _corpus("eltec")
        rows = novels.select(split).rename(columns={"text": "source"})
        return Trial(_sample(rows[rows["source"].str.split().str.len() <= 25][["source"]]), novels)
    corpus = _corpus("fluency" if starter == "disfluent-to-fluent" else "shakespeare")
    rows = corpus.select(split)[["source", "target"]].map(detokenize)
    if starter == "modern-to-archaic":
        rows = rows.set_axis(["target", "source"], axis="columns")
        untuned = rows[~rows["source"].isin(_sample(rows)["source"])] if split == "test" else rows
        return Trial(_sample(untuned), corpus, source_side=1)  # the first draw showed a fault in the guard
    return Trial(_sample(rows), corpus)


def _corpus(name: str) -> Dataset:
    stylevis.fetch(name)
    return stylevis.load(name)


def _sample(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["source"].str.split().str.len() >= SHORTEST].drop_duplicates("source")
    return rows.sample(SIZE, random_state=SEED)


@cache
def _appdia() -> Dataset:
    tables = []
    with tarfile.open(Path(os.environ["STYLEVIS_MIRROR"], "appdia.tar.xz")) as archive:
        for split in ("dev", "train"):
            file = archive.extractfile(f"data/original-annotated-data/original-{split}.tsv")
            table = pd.read_csv(file, sep="\t", keep_default_na=False, header=0, names=["source", "target"])
            tables.append(table.assign(split=split))
    return stylevis.load(pd.concat(tables), name="appdia", language="en")


def _comments(split: str) -> pd.DataFrame:
    """Return Reddit comments: for `test`, `appdia`'s dev split and then half of its train split; or the other half."""
    rows = _appdia().rows.sort_values("split", key=lambda splits: splits != "dev", kind="stable")
    is_test = (rows["split"] == "dev") | rows["source"].map(lambda text: zlib.crc32(text.encode()) % 2 == 0)
    return rows[is_test == (split == "test")][["source", "target"]]


def _most_informal(texts: list[str]) -> list[str]:
    """Return the texts in order of their informal marks for their length."""
    long_enough = [text for text in dict.fromkeys(map(str.strip, texts)) if len(text.split()) >= SHORTEST]
    return sorted(long_enough, key=lambda text: -len(_INFORMAL.findall(text)) / (len(text.split()) + 10))
