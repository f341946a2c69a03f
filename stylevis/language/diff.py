"""Word-level differences between two texts, which keep every character as typed."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from stylevis.language.tokens import normalise, spans

Span = tuple[int, int]
_SENTENCE_ENDS = ".!?؟。！？।"


class Piece(NamedTuple):
    text: str
    changed: bool


def differences(
    source: Sequence[Hashable], target: Sequence[Hashable]
) -> Iterator[tuple[int, int, int, int]]:
    """Yield each difference from a longest common subsequence, as a start and an end in both sequences."""
    start = target_start = 0
    for block in Indel.editops(source, target).as_matching_blocks():
        end, target_end = block.a, block.b
        if end > start or target_end > target_start:
            yield start, end, target_start, target_end
        start, target_start = end + block.size, target_end + block.size


def edits(source: str, target: str) -> list[tuple[str, str]]:
    """Return each difference as its normalised tokens on the two sides."""
    before, after = _normalised(source, spans(source)), _normalised(target, spans(target))
    return [(" ".join(before[a:b]), " ".join(after[c:d])) for a, b, c, d in differences(before, after)]


def aligned_pieces(source: str, target: str, fits: Callable[[str], bool]) -> list[tuple[str, str]]:
    """Split two texts at aligned positions, recursively, until every piece fits."""
    if fits(source) and fits(target):
        return [(source, target)]
    source_spans, target_spans = spans(source), spans(target)
    if (total := len(source_spans) + len(target_spans)) <= 2:
        return [(source, target)]
    # The path of their alignment: how many tokens of each lie before each step. A difference is crossed evenly.
    corners = [(0, 0)]
    for a, b, c, d in differences(_normalised(source, source_spans), _normalised(target, target_spans)):
        corners += [(a, c), (b, d)]
    path = np.array([*corners, (len(source_spans), len(target_spans))])
    steps = np.arange(max(total // 4, 1), total - total // 4)
    in_source = np.interp(steps, path.sum(axis=1), path[:, 0]).round().astype(int)
    source_cuts = np.array([0, *(end for _, end in source_spans)])[in_source]
    target_cuts = np.array([0, *(end for _, end in target_spans)])[steps - in_source]

    def preference(at: int) -> tuple[int, int]:
        """Prefer the end of a sentence on both sides, and then the middle."""
        last = source[source_cuts[at] - 1 : source_cuts[at]] + target[target_cuts[at] - 1 : target_cuts[at]]
        return sum(character in _SENTENCE_ENDS for character in last), -abs(2 * at - len(steps))

    best = max(range(len(steps)), key=preference)
    first = source[: source_cuts[best]], target[: target_cuts[best]]
    second = source[source_cuts[best] :].lstrip(), target[target_cuts[best] :].lstrip()
    return [*aligned_pieces(*first, fits), *aligned_pieces(*second, fits)]


def edit_label(source: str, target: str) -> str:
    if source and target:
        return f"{source} → {target}"
    return f"drop “{source}”" if source else f"add “{target}”"


def word_diff(
    source: str, target: str, only: tuple[str, str] | None = None
) -> tuple[list[Piece], list[Piece]]:
    """Cut each text into kept and changed pieces. With `only`, one of `edits`, mark just that edit."""
    source_spans, target_spans = spans(source), spans(target)
    before, after = _normalised(source, source_spans), _normalised(target, target_spans)
    removed, added = [], []
    for a, b, c, d in differences(before, after):
        if only in (None, (" ".join(before[a:b]), " ".join(after[c:d]))):
            removed.append((a, b))
            added.append((c, d))
    return _pieces(source, source_spans, removed), _pieces(target, target_spans, added)


def phrase_in(text: str, *phrases: str) -> list[Piece]:
    """Return the text with every occurrence of these runs of normalised tokens as a changed piece."""
    token_spans = spans(text)
    tokens, found = _normalised(text, token_spans), list[Span]()
    wanted = sorted((phrase.split(" ") for phrase in phrases), key=len, reverse=True)
    for start in range(len(tokens)):
        matching = [each for each in wanted if tokens[start : start + len(each)] == each]
        if matching and (not found or start >= found[-1][1]):
            found.append((start, start + len(matching[0])))
    return _pieces(text, token_spans, found)


def _normalised(text: str, token_spans: list[Span]) -> list[str]:
    return [normalise(text[start:end]) for start, end in token_spans]


def _pieces(text: str, tokens: list[Span], changes: list[Span]) -> list[Piece]:
    pieces, position = [], 0
    for first, after in changes:
        if first < after:
            start, end = tokens[first][0], tokens[after - 1][1]
            pieces += [Piece(text[position:start], False), Piece(text[start:end], True)]
            position = end
    pieces.append(Piece(text[position:], False))
    return [piece for piece in pieces if piece.text]
