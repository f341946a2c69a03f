"""Which line of one side belongs to which line of the other.

Lines are compared by idf-weighted cosine. Landmarks, where a run of lines agree on an offset, find shifts of any
size. Between two landmarks, the best order-keeping matching pays a price for each gap. A pair is sure only if
every matching without it is clearly worse.
"""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

NONE = -1
STEP, PROBE, VOTES, NEAR = (
    200,
    24,
    6,
    100,
)  # lines between landmarks, in a probe, that agree, and searched first
WIDE_SEARCHES = 8
MOST_CELLS = 4_000_000  # between two landmarks; a larger stretch has had none for long, and is left unmatched
# A typical true pair gains 1 - BREAK_EVEN, and an unrelated one loses BREAK_EVEN. The three were chosen on
# `python -m benchmarks.realigning shakespeare flickr --first-seed 1000 --trials 450`,
# among those that find the six lines which Shakespeare has out of line.
BREAK_EVEN, GAP_PRICE, MARGIN = 0.12, 1.5, 0.9


@dataclass(frozen=True)
class Matching:
    partners: np.ndarray  # for each source, the position of its target, or NONE
    sure: np.ndarray


@dataclass(frozen=True)
class _Landmark:
    source: int
    target: int
    likeness: float  # of the pairs along its offset
    chance: float  # of the other pairs around it


def match(sources: sparse.csr_matrix, targets: sparse.csr_matrix) -> Matching | None:
    """Match lines, from a unit vector for each, or zeros for a blank one.

    None if no run of lines agrees on an offset.
    """
    landmarks = _in_order(_landmarks(sources, targets))
    if not landmarks:
        return None
    chance = float(np.mean([each.chance for each in landmarks]))
    return _match_between(
        landmarks, sources, targets, chance, float(np.median([each.likeness for each in landmarks]))
    )


def match_without_landmarks(sources: sparse.csr_matrix, targets: sparse.csr_matrix) -> Matching | None:
    """Match files that are too short for a landmark. Return None unless most pairs are sure."""
    if sources.shape[0] > 2 * PROBE or not (sources.nnz and targets.nnz):
        return None
    cosines = (sources @ targets.T).toarray()
    found = _match_between(
        [], sources, targets, float(np.median(cosines)), float(np.median(cosines.max(axis=1)))
    )
    return found if found.sure.sum() >= max(2, (len(found.sure) - 1) / 2) else None


def _match_between(
    landmarks: list[_Landmark],
    sources: sparse.csr_matrix,
    targets: sparse.csr_matrix,
    chance: float,
    likeness: float,
) -> Matching:
    spread = max(likeness - chance, 0.05)
    count = sources.shape[0]
    found = Matching(np.full(count, NONE), np.zeros(count, bool))
    # Blank lines at the end only pad the shorter side.
    end = [np.flatnonzero(side.getnnz(axis=1))[-1] + 1 for side in (sources, targets)]
    corners = [(-1, -1), *((each.source, each.target) for each in landmarks), end]
    for (top, left), (bottom, right) in pairwise(corners):
        if top >= 0:
            found.partners[top], found.sure[top] = left, True
        rows, columns = sources[top + 1 : bottom], targets[left + 1 : right]
        if 0 < rows.shape[0] * columns.shape[0] <= MOST_CELLS:
            gains = np.minimum(((rows @ columns.T).toarray() - chance) / spread, 1) - BREAK_EVEN
            gains[rows.getnnz(axis=1) == 0] = gains[:, columns.getnnz(axis=1) == 0] = 0
            partners, margins = best_matching(gains, GAP_PRICE)
            found.partners[top + 1 : bottom] = np.where(partners == NONE, NONE, partners + left + 1)
            found.sure[top + 1 : bottom] = (partners != NONE) & (margins >= MARGIN)
    return found


def _landmarks(sources: sparse.csr_matrix, targets: sparse.csr_matrix) -> list[_Landmark]:
    found, start, offset, failures, wide_searches = [], 0, 0, 0, 0
    while start < sources.shape[0]:
        first = max(0, start + offset - NEAR)
        landmark = _probe(sources, start, targets[first : start + offset + PROBE + NEAR], first)
        # Searching all the targets is slow. A shift beyond NEAR defeats every probe, and a hard passage only a few,
        # so the more such searches there have been, the more failures it takes to start another.
        if not landmark and failures >= wide_searches // WIDE_SEARCHES:
            landmark, wide_searches = _probe(sources, start, targets, 0), wide_searches + 1
        if landmark:
            found.append(landmark)
            offset, start, failures = landmark.target - landmark.source, start + STEP, 0
        else:  # a long unrelated stretch gets ever fewer probes
            start, failures = start + round(PROBE * 1.2**failures), failures + 1
    return found


def _probe(
    sources: sparse.csr_matrix, start: int, targets: sparse.csr_matrix, first: int
) -> _Landmark | None:
    """Each source votes for the offset of the target that is most like it."""
    if targets.shape[0] < 2:
        return None
    cosines = (targets @ sources[start : start + PROBE].T).toarray().T
    rows = np.arange(len(cosines))
    runner_up, best = np.partition(cosines, -2, axis=1)[:, -2:].T
    voters, offsets = rows[best > runner_up], cosines.argmax(axis=1) - rows
    values, votes = np.unique(offsets[voters], return_counts=True)
    if votes.max(initial=0) < VOTES:
        return None
    offset = values[votes.argmax()]
    voters = voters[offsets[voters] == offset]
    inner = voters[1:-1]  # so that it stands clear of a boundary
    surest = inner[(best - runner_up)[inner].argmax()]
    run = np.arange(voters[0], voters[-1] + 1)
    likeness = float(np.median(cosines[run, run + offset]))
    return _Landmark(start + surest, first + surest + offset, likeness, float(cosines.mean()))


def _in_order(landmarks: list[_Landmark]) -> list[_Landmark]:
    """Return the most landmarks whose targets rise. One in a passage that the file repeats elsewhere is left out."""
    ends: list[int] = []
    lengths = []
    for landmark in landmarks:
        length = bisect_left(ends, landmark.target)
        ends[length : length + 1] = [landmark.target]
        lengths.append(length)
    kept: list[_Landmark] = []
    for landmark, length in zip(reversed(landmarks), reversed(lengths), strict=True):
        if length == len(ends) - len(kept) - 1:
            kept.append(landmark)
    return kept[::-1]


def best_matching(gains: np.ndarray, price: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's column in the best matching, or NONE; and by how much its next best fate would lower the
    total.
    """
    ending, before = _totals(gains, price)
    starting, after = (each[::-1, ::-1] for each in _totals(gains[::-1, ::-1], price))
    through = ending + starting - gains
    unmatched = (before[:-1] + after[1:]).max(axis=1) - price
    fates = np.column_stack([through, unmatched])
    runner_up, best = np.partition(fates, -2, axis=1)[:, -2:].T
    partners = fates.argmax(axis=1)
    return np.where(partners == gains.shape[1], NONE, partners), best - runner_up


def _totals(gains: np.ndarray, price: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the best total of a matching that ends in each pair; and of one that may then pass over rows for free.

    Passing over any number of rows has one price, and so has passing over columns.
    """
    ending = np.full((len(gains) + 1, gains.shape[1] + 1), -np.inf)
    before = np.empty_like(ending)
    ending[0, 0] = 0
    before[0] = reached = np.maximum(ending[0], -price)
    for row, own in enumerate(gains, 1):
        ending[row, 1:] = own + np.maximum(reached, before[row - 1] - price)[:-1]
        reached = np.maximum(ending[row], np.maximum.accumulate(ending[row]) - price)
        np.maximum(before[row - 1], reached, out=before[row])
    return ending[1:, 1:], before
