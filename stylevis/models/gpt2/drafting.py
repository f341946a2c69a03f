"""Guessing the next tokens from the source, since a transfer mostly copies it.

The model checks a whole draft in one pass and keeps what it would have written anyway, so the output is
that of plain greedy decoding.
"""

from collections.abc import Sequence

# How far to draft when the output's last 0, 1, 2 or 3 tokens are found in the source.
_LENGTHS = (3, 6, 11, 15)
_LOOP_REPEATS, _LONGEST_LOOP = 4, 10


class Drafter:
    def __init__(self, source: Sequence[int], end: int) -> None:
        self.source = [*source, end]
        self.position = 0  # where in the source the output is thought to be
        self.seen = 0

    def draft(self, output: Sequence[int], most: int) -> list[int]:
        self.position += len(output) - self.seen
        self.seen = len(output)
        matched = 1
        if output:
            places = [at + 1 for at, token in enumerate(self.source) if token == output[-1]]
            # A lone comma or "the" far from where we were is no sign of having rejoined.
            ranked = [
                (n, -abs(at - self.position), at)
                for at in places
                if (n := self._matching(output, at)) > 1 or abs(at - self.position) <= 5
            ]
            matched, _, self.position = max(ranked, default=(0, 0, self.position))
        return self.source[self.position : self.position + min(_LENGTHS[matched], most)]

    def _matching(self, output: Sequence[int], end: int) -> int:
        count = 1
        while (
            count < min(len(_LENGTHS) - 1, len(output), end)
            and self.source[end - count - 1] == output[-count - 1]
        ):
            count += 1
        return count


def is_looping(output: Sequence[int], source: Sequence[int]) -> bool:
    """Whether the output ends in a phrase said over and over, more often than the source says it."""
    for period in range(1, _LONGEST_LOOP + 1):
        loop = list(output[-period:]) * max(_LOOP_REPEATS, 8 // period)
        if len(output) >= len(loop) and list(output[-len(loop) :]) == loop:
            return not any(
                list(source[at : at + len(loop) - period]) == loop[period:] for at in range(len(source))
            )
    return False
