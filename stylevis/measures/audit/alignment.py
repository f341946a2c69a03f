"""Finding where the two sides of a file drift apart.

Each source is compared with the targets up to five lines either way, by idf-weighted cosine. Viterbi then
finds the best run of offsets, at a price for each change of offset, so that one chance likeness moves
nothing and a real shift does.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from stylevis.errors import counted
from stylevis.measures.audit.encoded import Side
from stylevis.measures.audit.findings import Finding

REACH = 5
OFFSETS = np.array(sorted(range(-REACH, REACH + 1), key=abs))  # 0 first, so that it wins a tie
PENALTY = 1.0
BLOCK = 50_000
MOST_FINDINGS = 50
UNRELATED_ROWS = 200


@dataclass(frozen=True)
class Alignment:
    offsets: np.ndarray  # for each source, where its target stands
    likeness: np.ndarray  # the cosine with that target
    unrelated: list[np.ndarray]  # files in which no offset stands out


def _vectors(side: Side, idf: np.ndarray, start: int, end: int) -> sparse.csr_matrix:
    tokens, starts = (
        side.tokens[side.starts[start] : side.starts[end]],
        side.starts[start : end + 1] - side.starts[start],
    )
    weights = idf[tokens]
    weights /= np.repeat(np.sqrt(np.add.reduceat(weights**2, starts[:-1])), np.diff(starts))
    return sparse.csr_matrix((weights, tokens, starts), (end - start, len(idf))).sorted_indices()


def _cosines(source: Side, target: Side, idf: np.ndarray, start: int, end: int) -> np.ndarray:
    """A row for each source of one file, and a column for each offset."""
    cosines = np.zeros((end - start, len(OFFSETS)), np.float32)
    for first in range(start, end, BLOCK):
        last = min(first + BLOCK, end)
        low, high = max(start, first - REACH), min(end, last + REACH)
        sources, targets = _vectors(source, idf, first, last), _vectors(target, idf, low, high)
        for column, offset in enumerate(OFFSETS):
            a, b = max(first, low - offset), min(last, high - offset)
            if a < b:
                products = sources[a - first : b - first].multiply(
                    targets[a + offset - low : b + offset - low]
                )
                cosines[a - start : b - start, column] = np.asarray(products.sum(axis=1)).ravel()
    return cosines


def best_path(cosines: np.ndarray, penalty: float = PENALTY) -> np.ndarray:
    """The column for each row that gives the highest total, starting from column 0."""
    behind = np.empty_like(cosines)  # how far each column's best path trails the best of all
    trail = np.full(cosines.shape[1], -penalty, np.float32)
    trail[0] = 0
    for row, gains in enumerate(cosines):
        trail = np.maximum(trail, -penalty) + gains
        trail -= trail.max()
        behind[row] = trail
    path, leaders = np.empty(len(cosines), int), behind.argmax(axis=1)
    column = leaders[-1]
    for row in range(len(cosines) - 1, -1, -1):
        if behind[row, column] < -penalty:
            column = leaders[row]
        path[row] = column
    return path


def align(rows: pd.DataFrame, source: Side, target: Side) -> Alignment:
    size = int(max(source.tokens.max(), target.tokens.max())) + 1
    frequency = np.bincount(source.tokens, minlength=size) + np.bincount(target.tokens, minlength=size)
    idf = (np.log((1 + 2 * len(rows)) / (1 + frequency)) + 1).astype(np.float32)
    edges = [0, *(np.flatnonzero(np.diff(pd.factorize(rows["file"])[0])) + 1), len(rows)]
    offsets, likeness, unrelated = np.zeros(len(rows), int), np.zeros(len(rows)), []
    for start, end in pairwise(edges):
        cosines = _cosines(source, target, idf, start, end)
        path = best_path(cosines)
        offsets[start:end], likeness[start:end] = OFFSETS[path], cosines[np.arange(end - start), path]
        score = likeness[start:end].sum() - PENALTY * np.count_nonzero(np.diff(path))
        if end - start >= UNRELATED_ROWS and score / (end - start) <= 1.3 * cosines.mean():
            offsets[start:end] = 0
            unrelated.append(np.arange(start, end))
    return Alignment(offsets, likeness, unrelated)


def findings(rows: pd.DataFrame, alignment: Alignment) -> list[Finding]:
    files = pd.factorize(rows["file"])[0]
    changes = np.flatnonzero((np.diff(alignment.offsets) != 0) | (np.diff(files) != 0)) + 1
    stretches = [part for part in np.split(np.arange(len(rows)), changes) if alignment.offsets[part[0]]]
    found = []
    for stretch in sorted(stretches, key=len, reverse=True)[:MOST_FINDINGS]:
        offset, after = int(alignment.offsets[stretch[0]]), stretch[-1] + 1
        later = np.flatnonzero((alignment.offsets[after:] == 0) & (files[after:] == files[stretch[0]]))
        meets = int(rows["line"].iloc[after + later[0]]) if len(later) else None
        message = (
            f"From line {rows['line'].iloc[stretch[0]]:,}, each source's target stands {counted(abs(offset), 'line')} "
            f"{'below' if offset > 0 else 'above'} it, for {counted(len(stretch), 'row')}. "
            + (f"The sides meet again at line {meets:,}." if meets else "The sides do not meet again.")
        )
        remedy = (
            f"Look there for a line that the {'source' if offset > 0 else 'target'} side lacks or the other has "
            "twice, or save a realigned copy."
        )
        found.append(
            Finding.at("misaligned", rows, stretch, message, remedy, offset=offset, meets_again=meets)
        )
    for part in alignment.unrelated:
        message = "A source is no more like its own target than like the targets around it."
        remedy = f"Check whether one side was shuffled, sorted, or shifted by more than {REACH} lines."
        found.append(Finding.at("misaligned", rows, part, message, remedy))
    return found


def realigned(rows: pd.DataFrame, alignment: Alignment, moving: list[str]) -> pd.DataFrame:
    """Each source with its own target. Where two claim one target the likelier keeps it; one with none goes."""
    files = pd.factorize(rows["file"])[0]
    partner = np.arange(len(rows)) + alignment.offsets
    inside = np.flatnonzero((partner >= 0) & (partner < len(rows)))
    inside = inside[files[inside] == files[partner[inside]]]
    ranked = inside[np.argsort(-alignment.likeness[inside], kind="stable")]
    kept = np.sort(ranked[np.unique(partner[ranked], return_index=True)[1]])
    return rows.iloc[kept].assign(**{column: rows[column].array.take(partner[kept]) for column in moving})
