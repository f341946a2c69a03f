"""Hashes of a model's training texts, which keep those texts out of its evaluations."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stylevis.datasets.dataset import Dataset
from stylevis.language.tokens import letters_and_digits
from stylevis.models import store

FILE = "trained_on.parquet"
FORMAT = 1
_HASH_BYTES = 5


def texts_of(dataset: Dataset, split: str | None = "train") -> pd.Series:
    rows = dataset.select(split)
    return pd.concat([rows[column] for column in dataset.text_columns])


def hashes(texts: Iterable[str]) -> np.ndarray:
    """Hash each text, whatever its case, spacing and punctuation."""
    digests = (hashlib.blake2b(letters_and_digits(text).encode(), digest_size=_HASH_BYTES) for text in texts)
    return np.array([int.from_bytes(each.digest()) for each in digests], np.int64)


def write(folder: Path, texts: Iterable[str]) -> None:
    table = pa.table({"hash": np.unique(hashes(texts))}, metadata={"format": str(FORMAT)})
    pq.write_table(
        table,
        folder / FILE,
        use_dictionary=False,
        column_encoding="DELTA_BINARY_PACKED",
        write_page_checksum=True,
    )


def read(folder: Path) -> np.ndarray | None:
    """Return the hashes, or None if the model has no record."""
    if not (folder / FILE).exists():
        return None
    with store.reading(folder):
        return np.asarray(pq.read_table(folder / FILE, page_checksum_verification=True)["hash"])
