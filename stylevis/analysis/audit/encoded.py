"""Texts as arrays of numbers, so that a million rows are tokenised once and stay small."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from stylevis.language.tokens import tokenize


@dataclass(frozen=True)
class Side:
    tokens: np.ndarray  # each text's distinct tokens, end to end
    starts: np.ndarray


def encode_columns(rows: pd.DataFrame, columns: list[str], letters: int) -> list[Side]:
    """Over one vocabulary, in which tokens that begin with the same `letters` count as one."""
    number = defaultdict[str, int](count().__next__).__getitem__
    sides = []
    for column in columns:
        tokens, starts = array("i"), array("q", [0])
        for text in rows[column].fillna(""):
            tokens.extend(map(number, dict.fromkeys([token[:letters] for token in tokenize(text)])))
            starts.append(len(tokens))
        sides.append(Side(np.asarray(tokens), np.asarray(starts)))
    return sides


def digests(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """For each row and column, the number of tokens and a hash of them, which holds within one process."""
    found = np.empty((len(rows), len(columns)), [("length", np.int32), ("hash", np.int64)])
    for number, column in enumerate(columns):
        tokenised = map(tokenize, rows[column])
        found[:, number] = np.fromiter(((len(each), hash(" ".join(each))) for each in tokenised), found.dtype)
    return found
