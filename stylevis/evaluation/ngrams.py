"""The n-gram counts that BLEU, chrF and SARI rest on, for many rows at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd

from stylevis.evaluation.rows import Rows
from stylevis.options import Options, option

_ROWS_AT_ONCE = 1000
# The usual tokeniser, `13a`, splits only at spaces and at ASCII punctuation.
_LANGUAGES = {
    "zh": "zh yue wuu cmn lzh",
    "char": "ja th lo km my bo dz",
    "intl": "fa ar arz ary ur ps ckb sd ug dv hi mr ne sa bn as pa or am ti hy",
}

Split = Callable[[str], Sequence[str]]


class NgramOptions(Options):
    lowercase: bool = option(False, "Score BLEU and chrF in lowercase", "Ignore case in BLEU and chrF.")
    tokenize: Literal["13a", "intl", "char", "zh", "none"] | None = option(
        None, "Tokeniser", "One of sacreBLEU's tokenisers. By default, the language's.", on_page=False
    )


def tokenizer(rows: Rows) -> str:
    usual = (name for name, codes in _LANGUAGES.items() if rows.language in codes.split())
    return str(NgramOptions.settings(rows.settings)["tokenize"] or next(usual, "13a"))


@cache
def _sacrebleu_tokenizer(name: str) -> Any:
    """Keep one of each tokeniser, since it remembers the texts that it has seen."""
    from sacrebleu.metrics import BLEU

    return BLEU(tokenize=name).tokenizer


def into_words(rows: Rows, lowercase: bool) -> Split:
    tokenize = _sacrebleu_tokenizer(tokenizer(rows))
    return lambda text: list(tokenize((text.lower() if lowercase else text).rstrip()).split())


def reference_count(references: Sequence[Sequence[str]]) -> str:
    """Return the number of references, as sacreBLEU's signature has it."""
    counts = set(map(len, references))
    return str(counts.pop()) if len(counts) == 1 else "var"


@dataclass(frozen=True)
class Grams:
    """The distinct n-grams of each row, for one n."""

    counts: np.ndarray  # a line for each n-gram, and a column for each of its row's texts
    row: np.ndarray  # each n-gram's
    rows: int

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of a value for each n-gram."""
        return np.bincount(self.row, values, self.rows)


@dataclass(frozen=True)
class NgramBlock:
    """Some rows, each with several texts: an output and its references, say."""

    lengths: np.ndarray  # of each row's texts; -1 where a row has fewer texts than others
    orders: list[Grams]  # for n = 1 onwards


def blocks(texts: Sequence[Sequence[str]], split: Split, most: int) -> Iterator[NgramBlock]:
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        yield _block([list(map(split, row)) for row in texts[start : start + _ROWS_AT_ONCE]], most)


def _block(rows: list[list[Sequence[str]]], most: int) -> NgramBlock:
    width = max(map(len, rows))
    lengths = np.array([[*map(len, row), *[-1] * (width - len(row))] for row in rows])
    sizes = lengths.clip(0).ravel()
    tokens, vocabulary = pd.factorize(np.array(list(chain.from_iterable(chain.from_iterable(rows))), object))
    row, column = np.divmod(np.repeat(np.arange(sizes.size), sizes), width)
    ends = np.repeat(sizes.cumsum(), sizes)
    # An n-gram is numbered by the (n-1)-gram that it extends and its last token. A 0-gram is its row.
    starts, numbers, orders = np.arange(len(tokens)), row, []
    for n in range(1, most + 1):
        fits = starts + n <= ends[starts]
        starts = starts[fits]
        numbers, distinct = pd.factorize(numbers[fits] * len(vocabulary) + tokens[starts + n - 1])
        counts = np.bincount(numbers * width + column[starts], minlength=len(distinct) * width)
        own_row = np.zeros(len(distinct), int)
        own_row[numbers] = row[starts]
        orders.append(Grams(counts.reshape(-1, width), own_row, len(rows)))
    return NgramBlock(lengths, orders)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide, giving 0 where the whole is 0."""
    return np.asarray(np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole != 0))
