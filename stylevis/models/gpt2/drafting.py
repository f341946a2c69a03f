"""Guessing the next tokens from what the rules make of the source, or from the source, which a transfer mostly copies.

The model checks a whole draft in one pass and keeps what it would have written anyway, so the output is
that of plain greedy decoding.
"""

from collections.abc import Sequence

# How far to draft, by how many of the output's last tokens are found in the source.
_DRAFT_LENGTHS = {0: 2, 1: 9, 2: 11, 3: 24}
_LONGEST_MATCH = max(_DRAFT_LENGTHS)
_NEARBY = 5  # tokens

_LONGEST_PHRASE = 10  # tokens
_LEAST_REPEATS = 4
_SHORTEST_LOOP = 8  # tokens, so a single one must come eight times


class Drafter:
    def __init__(self, guesses: Sequence[Sequence[int]]) -> None:
        """The likeliest guess comes first."""
        self.guesses = [_Guess(tokens) for tokens in guesses]

    def draft(self, output: Sequence[int], most: int) -> list[int]:
        """Draft tokens from the guess that the output has followed furthest."""
        matched, best = max(
            ((guess.follow(output), guess) for guess in self.guesses), key=lambda each: each[0]
        )
        return best.source[best.position : best.position + min(_DRAFT_LENGTHS[matched], most)]


class _Guess:
    def __init__(self, source: Sequence[int]) -> None:
        self.source = list(source)
        self.position = 0  # where in it the output is thought to be
        self.seen = 0  # the length of the output at the last draft

    def follow(self, output: Sequence[int]) -> int:
        """Return how many of the output's last tokens match."""
        if not output:
            return 1  # both are at their start
        self.position += len(output) - self.seen
        self.seen = len(output)
        self.position, matched = self._locate(output)
        return matched

    def _locate(self, output: Sequence[int]) -> tuple[int, int]:
        """Return where the output has got to in the source, and how many of its last tokens match there."""
        matches = {}
        for place, token in enumerate(self.source, start=1):
            if token == output[-1]:
                matched = self._matching(output, place)
                # A lone comma or "the" far from where we were is no sign of having rejoined.
                if matched > 1 or abs(place - self.position) <= _NEARBY:
                    matches[place] = matched
        if not matches:
            return self.position, 0
        # The longest match; of those, the nearest; of those, the later.
        best = max(matches, key=lambda place: (matches[place], -abs(place - self.position), place))
        return best, matches[best]

    def _matching(self, output: Sequence[int], end: int) -> int:
        """Return how many tokens the output's end shares with the source up to `end`. The last is known to match."""
        most = min(_LONGEST_MATCH, len(output), end)
        count = 1
        while count < most and self.source[end - count - 1] == output[-count - 1]:
            count += 1
        return count


def is_looping(output: Sequence[int], source: Sequence[int]) -> bool:
    """Say whether the output ends in a phrase said over and over, more often than the source says it."""
    for period in range(1, _LONGEST_PHRASE + 1):
        phrase = list(output[-period:])
        repeats = max(_LEAST_REPEATS, _SHORTEST_LOOP // period)
        loop = phrase * repeats
        if list(output[-len(loop) :]) == loop:
            return not _contains(source, loop[period:])
    return False


def _contains(tokens: Sequence[int], part: list[int]) -> bool:
    return any(list(tokens[at : at + len(part)]) == part for at in range(len(tokens)))
