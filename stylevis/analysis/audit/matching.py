"""Sentence alignment: which line of one side belongs to which line of the other.

Lines are compared by idf-weighted cosine. Anchors, where a run of lines agree on an offset, find shifts of any
size. Between two anchors, dynamic programming finds the best monotonic alignment, with a penalty for each gap.
A pair is confident only if every alignment without it scores lower by a margin.
"""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

NONE = -1
ANCHOR_SPACING = 200  # lines
PROBE_LINES = 24  # consecutive sources that vote on an offset
MIN_VOTES = 6  # for one offset, to make an anchor
SEARCH_RADIUS = 100  # lines around the last offset, which are searched first
WIDE_SEARCHES = 8
MAX_CELLS = 4_000_000  # sources times targets between two anchors; a larger stretch is left unmatched
# A typical true pair gains 1 - BREAK_EVEN, and an unrelated one loses BREAK_EVEN. The three were chosen on
# `python -m benchmarks.realigning shakespeare flickr --first-seed 1000 --trials 450`,
# among those that find the six lines which Shakespeare has out of line.
BREAK_EVEN, GAP_PENALTY, MARGIN = 0.12, 1.5, 0.9


@dataclass(frozen=True)
class Matching:
    partners: np.ndarray  # for each source, the position of its target, or NONE
    confident: np.ndarray


@dataclass(frozen=True)
class _Anchor:
    source: int
    target: int
    similarity: float  # of the pairs along its offset
    chance: float  # of the other pairs around it


def match(sources: sparse.csr_matrix, targets: sparse.csr_matrix) -> Matching | None:
    """Align the lines, or return None if there is no anchor. Each line is a unit vector, or zeros if blank."""
    anchors = _monotonic(_find_anchors(sources, targets))
    if not anchors:
        return None
    chance = float(np.mean([each.chance for each in anchors]))
    return _match_between(
        anchors, sources, targets, chance, float(np.median([each.similarity for each in anchors]))
    )


def match_without_anchors(sources: sparse.csr_matrix, targets: sparse.csr_matrix) -> Matching | None:
    """Align files that are too short for an anchor. Return None unless most pairs are confident."""
    if sources.shape[0] > 2 * PROBE_LINES or not (sources.nnz and targets.nnz):
        return None
    cosines = (sources @ targets.T).toarray()
    found = _match_between(
        [], sources, targets, float(np.median(cosines)), float(np.median(cosines.max(axis=1)))
    )
    return found if found.confident.sum() >= max(2, (len(found.confident) - 1) / 2) else None


def _match_between(
    anchors: list[_Anchor],
    sources: sparse.csr_matrix,
    targets: sparse.csr_matrix,
    chance: float,
    similarity: float,
) -> Matching:
    spread = max(similarity - chance, 0.05)
    count = sources.shape[0]
    found = Matching(np.full(count, NONE), np.zeros(count, bool))
    # Blank lines at the end only pad the shorter side.
    end = [np.flatnonzero(side.getnnz(axis=1))[-1] + 1 for side in (sources, targets)]
    corners = [(-1, -1), *((each.source, each.target) for each in anchors), end]
    for (top, left), (bottom, right) in pairwise(corners):
        if top >= 0:
            found.partners[top], found.confident[top] = left, True
        rows, columns = sources[top + 1 : bottom], targets[left + 1 : right]
        if 0 < rows.shape[0] * columns.shape[0] <= MAX_CELLS:
            gains = np.minimum(((rows @ columns.T).toarray() - chance) / spread, 1) - BREAK_EVEN
            gains[rows.getnnz(axis=1) == 0] = gains[:, columns.getnnz(axis=1) == 0] = 0
            partners, margins = best_matching(gains, GAP_PENALTY)
            found.partners[top + 1 : bottom] = np.where(partners == NONE, NONE, partners + left + 1)
            found.confident[top + 1 : bottom] = (partners != NONE) & (margins >= MARGIN)
    return found


def _find_anchors(sources: sparse.csr_matrix, targets: sparse.csr_matrix) -> list[_Anchor]:
    found, start, offset, failures, wide_searches = [], 0, 0, 0, 0
    while start < sources.shape[0]:
        first = max(0, start + offset - SEARCH_RADIUS)
        anchor = _probe(sources, start, targets[first : start + offset + PROBE_LINES + SEARCH_RADIUS], first)
        # Searching all the targets is slow. A shift beyond the radius defeats every probe, and a hard passage only
        # a few, so the more such searches there have been, the more failures it takes to start another.
        if not anchor and failures >= wide_searches // WIDE_SEARCHES:
            anchor, wide_searches = _probe(sources, start, targets, 0), wide_searches + 1
        if anchor:
            found.append(anchor)
            offset, start, failures = anchor.target - anchor.source, start + ANCHOR_SPACING, 0
        else:  # a long unrelated stretch gets ever fewer probes
            start, failures = start + round(PROBE_LINES * 1.2**failures), failures + 1
    return found


def _probe(sources: sparse.csr_matrix, start: int, targets: sparse.csr_matrix, first: int) -> _Anchor | None:
    """Return an anchor if enough sources agree on the offset of their most similar target."""
    if targets.shape[0] < 2:
        return None
    cosines = (targets @ sources[start : start + PROBE_LINES].T).toarray().T
    rows = np.arange(len(cosines))
    runner_up, best = np.partition(cosines, -2, axis=1)[:, -2:].T
    voters, offsets = rows[best > runner_up], cosines.argmax(axis=1) - rows
    values, votes = np.unique(offsets[voters], return_counts=True)
    if votes.max(initial=0) < MIN_VOTES:
        return None
    offset = values[votes.argmax()]
    voters = voters[offsets[voters] == offset]
    inner = voters[1:-1]  # so that it stands clear of a boundary
    clearest = inner[(best - runner_up)[inner].argmax()]
    run = np.arange(voters[0], voters[-1] + 1)
    similarity = float(np.median(cosines[run, run + offset]))
    return _Anchor(start + clearest, first + clearest + offset, similarity, float(cosines.mean()))


def _monotonic(anchors: list[_Anchor]) -> list[_Anchor]:
    """Return the longest subsequence of anchors with increasing targets, which skips repeated passages."""
    ends: list[int] = []
    lengths = []
    for anchor in anchors:
        length = bisect_left(ends, anchor.target)
        ends[length : length + 1] = [anchor.target]
        lengths.append(length)
    kept: list[_Anchor] = []
    for anchor, length in zip(reversed(anchors), reversed(lengths), strict=True):
        if length == len(ends) - len(kept) - 1:
            kept.append(anchor)
    return kept[::-1]


def best_matching(gains: np.ndarray, gap_penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's column in the best alignment, or NONE, and its margin over the row's next best choice."""
    ending, before = _totals(gains, gap_penalty)
    starting, after = (each[::-1, ::-1] for each in _totals(gains[::-1, ::-1], gap_penalty))
    through = ending + starting - gains
    unmatched = (before[:-1] + after[1:]).max(axis=1) - gap_penalty
    totals = np.column_stack([through, unmatched])
    runner_up, best = np.partition(totals, -2, axis=1)[:, -2:].T
    partners = totals.argmax(axis=1)
    return np.where(partners == gains.shape[1], NONE, partners), best - runner_up


def _totals(gains: np.ndarray, gap_penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the best score of an alignment that ends in each pair, without and with a free gap in the rows.

    A gap costs the same whatever its length.
    """
    ending = np.full((len(gains) + 1, gains.shape[1] + 1), -np.inf)
    before = np.empty_like(ending)
    ending[0, 0] = 0
    before[0] = reached = np.maximum(ending[0], -gap_penalty)
    for row, row_gains in enumerate(gains, 1):
        ending[row, 1:] = row_gains + np.maximum(reached, before[row - 1] - gap_penalty)[:-1]
        reached = np.maximum(ending[row], np.maximum.accumulate(ending[row]) - gap_penalty)
        np.maximum(before[row - 1], reached, out=before[row])
    return ending[1:, 1:], before
