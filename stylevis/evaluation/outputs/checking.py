"""Whether outputs belong to the rows that they were matched to.

Texts are compared by the idf-weighted cosine of their words' stems. A poor system's outputs are still a little more
like their own rows than like others. Misplaced ones are not, and are often very like another row.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import scipy  # which loads `sparse` only on first use

from stylevis.errors import StyleVisError, counted
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.coded import encode

Vectors: TypeAlias = "scipy.sparse.csr_matrix"
_STEM_LETTERS = 4
_BLOCK = 2000  # rows. An output is compared with those of its own block, and with as many of each other split
# An output is misplaced if its cosine with another row reaches the first, and beats that with its own by the second.
_LEAST_COSINE, _MARGIN = 0.6, 0.35
# A file is refused if this many different rows, and this share of them, have their output elsewhere.
_FEWEST_MISPLACED, _LEAST_SHARE = 8, 0.25
_LEAST_RUN = 5  # misplaced outputs in a row, at one offset, are enough alone
_LEAST_Z = 3  # for outputs to be significantly more like their rows than like random ones
_SMALLEST_SAMPLE = 20  # distinct outputs. Fewer are not tested
_LARGE_SAMPLE = 100  # with fewer, failing the test is not enough: the data must also rule out this mean gain
_LEAST_GAIN = 0.03


def check(system: System, rows: Rows, is_by_source: bool) -> None:
    """Refuse outputs that belong to other rows, or that nothing ties to these."""
    dataset, size = rows.dataset, len(rows.inputs)
    other_splits = dataset.rows[dataset.rows["split"] != rows.split].groupby("split").head(_BLOCK)
    candidates = pd.concat([rows.chosen, other_splits])
    columns = dataset.all_text_columns[:2]
    outputs, *sides = _vectors(system.outputs, *(candidates[column] for column in columns))
    partners = _partners(outputs, sides)
    misplaced = np.flatnonzero(partners >= 0)
    start = _start_of_shift(partners)
    if start is not None or len(set(partners[misplaced])) >= max(_FEWEST_MISPLACED, _LEAST_SHARE * size):
        first = int(misplaced[0]) if start is None else start
        here, there = candidates.iloc[first], candidates.iloc[partners[first]]
        raise StyleVisError(
            f"{system.name} has {counted(len(misplaced), 'output')} that rewrite other rows than their own. The one "
            f"for {here['file']}, line {here['line']} ({system.outputs[first][:60]!r}) belongs to the "
            f"{there['split']} row at {there['file']}, line {there['line']}. Check the split, and that the outputs "
            "are in the order of the rows, with none missing."
        )
    distinct = len(set(system.outputs))
    if is_by_source or distinct < _SMALLEST_SAMPLE:
        return
    gain, error = _gain_over_random_rows(outputs, sides)
    if gain <= _LEAST_Z * error and (distinct >= _LARGE_SAMPLE or gain + 2 * error < _LEAST_GAIN):
        raise StyleVisError(
            f"The outputs of {system.name} are no more like their own {rows.split} rows of {dataset.name} than like "
            "other rows, so they seem to be for another split or dataset, or in another order. If they are right, "
            "put each source and a tab before its output."
        )


def are_related(outputs: Sequence[str | None], sources: pd.Series) -> bool:
    """Say whether the outputs are significantly more like their own sources than like other ones."""
    vectors, *sides = _vectors(outputs, sources)
    gain, error = _gain_over_random_rows(vectors, sides)
    return gain > _LEAST_Z * error


def _vectors(outputs: Sequence[str | None], *sides: pd.Series) -> list[Vectors]:
    """Return a unit vector for each text, or zeros for one with no word."""
    coded = encode(pd.Series(outputs, dtype="str"), *sides)
    vocabulary = coded[0].vocabulary
    stems = vocabulary.stems(_STEM_LETTERS)
    present = [each.presence(stems) for each in coded]
    texts = sum(each.getnnz(axis=0) for each in present)
    idf = np.log((1 + sum(map(len, coded))) / (1 + texts)) + 0.1
    idf[stems[~vocabulary.is_word]] = 0
    weighted = [each @ scipy.sparse.diags(idf.astype(np.float32)) for each in present]
    lengths = [np.sqrt(each.power(2).sum(axis=1).A1).clip(min=1e-9) for each in weighted]
    return [
        (scipy.sparse.diags(1 / length) @ each).tocsr()
        for length, each in zip(lengths, weighted, strict=True)
    ]


def _cosines(outputs: Vectors, sides: list[Vectors], rows: np.ndarray) -> np.ndarray:
    """Return each output's cosine with the nearer side of the row that is given for it."""
    return np.asarray(np.max([outputs.multiply(side[rows]).sum(axis=1).A1 for side in sides], axis=0))


def _gain_over_random_rows(outputs: Vectors, sides: list[Vectors]) -> tuple[float, float]:
    """Return how much nearer the outputs are to their own rows than to three far ones, with its standard error."""
    rows = np.arange(outputs.shape[0])
    others = [_cosines(outputs, sides, np.roll(rows, len(rows) // 2 + step)) for step in range(3)]
    gains = _cosines(outputs, sides, rows) - np.mean(others, axis=0)
    return float(gains.mean()), float(gains.std() / np.sqrt(len(gains))) + 1e-6


def _partners(outputs: Vectors, sides: list[Vectors]) -> np.ndarray:
    """Return the position of the row that each misplaced output belongs to, and -1 for any other."""
    size = outputs.shape[0]
    in_place = _cosines(outputs, sides, np.arange(size))
    partners = np.full(size, -1)
    for block in np.array_split(np.arange(size), size // _BLOCK + 1):
        suspects = block[in_place[block] <= 1 - _MARGIN]
        others = np.concatenate([block, np.arange(size, sides[0].shape[0])]) if block[0] == 0 else block
        cosines = np.max([(outputs[suspects] @ side[others].T).toarray() for side in sides], axis=0)
        is_misplaced = cosines.max(axis=1) >= np.maximum(_LEAST_COSINE, in_place[suspects] + _MARGIN)
        partners[suspects[is_misplaced]] = others[cosines.argmax(axis=1)[is_misplaced]]
    return partners


def _start_of_shift(partners: np.ndarray) -> int | None:
    """Return where misplaced outputs first keep one offset for a whole run, as they do after a missing line."""
    misplaced = np.flatnonzero(partners >= 0)
    offsets = partners[misplaced] - misplaced
    runs = np.split(misplaced, np.flatnonzero(np.diff(offsets)) + 1)
    return next((int(run[0]) for run in runs if len(run) >= _LEAST_RUN), None)
