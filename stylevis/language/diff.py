"""Word-level differences between two texts, which keep every character as typed."""

from typing import NamedTuple

from rapidfuzz.distance import Indel

from stylevis.language.tokens import normalise, spans


class Piece(NamedTuple):
    text: str
    changed: bool


def word_diff(source: str, target: str) -> tuple[list[Piece], list[Piece]]:
    """Each text cut into kept and changed pieces. Joining the pieces gives the text back."""
    source_spans, target_spans = spans(source), spans(target)
    edits = Indel.opcodes(
        [normalise(source[start:end]) for start, end in source_spans],
        [normalise(target[start:end]) for start, end in target_spans],
    )
    removed = [(edit.src_start, edit.src_end) for edit in edits if edit.tag == "delete"]
    added = [(edit.dest_start, edit.dest_end) for edit in edits if edit.tag == "insert"]
    return _pieces(source, source_spans, removed), _pieces(target, target_spans, added)


def _pieces(text: str, tokens: list[tuple[int, int]], changes: list[tuple[int, int]]) -> list[Piece]:
    pieces, position = [], 0
    for first, after in changes:
        start, end = tokens[first][0], tokens[after - 1][1]
        pieces += [Piece(text[position:start], False), Piece(text[start:end], True)]
        position = end
    pieces.append(Piece(text[position:], False))
    return [piece for piece in pieces if piece.text]
