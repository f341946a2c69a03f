"""A dataset's texts as arrays of token numbers, so that a million rows are tokenised once and stay small."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from stylevis.datasets.dataset import Dataset
from stylevis.language.tokens import tokenize


@dataclass(frozen=True)
class Side:
    tokens: np.ndarray  # each text's distinct tokens, end to end
    starts: np.ndarray
    lengths: np.ndarray
    hashes: np.ndarray  # equal where the token sequences are, within one process


def encode(dataset: Dataset) -> list[Side]:
    """The sources and the targets, or the texts alone, over one vocabulary."""
    return encode_columns(dataset.rows, dataset.text_columns)


def encode_columns(rows: pd.DataFrame, columns: list[str], letters: int | None = None) -> list[Side]:
    """With `letters`, tokens that begin with that many of the same count as one."""
    number = defaultdict[str, int](count().__next__).__getitem__
    sides = []
    for column in columns:
        tokens, starts, lengths, hashes = array("i"), array("q", [0]), array("i"), array("q")
        for text in rows[column].fillna(""):
            words = [token[:letters] for token in tokenize(text)] if letters else tokenize(text)
            tokens.extend(map(number, dict.fromkeys(words)))
            starts.append(len(tokens))
            lengths.append(len(words))
            hashes.append(hash(" ".join(words)))
        sides.append(Side(*map(np.asarray, (tokens, starts, lengths, hashes))))
    return sides
