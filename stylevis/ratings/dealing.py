"""Mixing originals and outputs blind, and dealing them into decks."""

from collections.abc import Sequence

import numpy as np

from stylevis.errors import StyleVisError, counted
from stylevis.ratings import Item

Row = tuple[str, str, int]  # an original, its output, and the original's style


def deal(rows: Sequence[Row], size: int, decks: int) -> list[Item]:
    """Each deck is half originals and half outputs. A row gives one or the other, so nobody sees both."""
    by_original = {original: (original, output, side) for original, output, side in rows if output.strip()}
    usable = list(by_original.values())
    if size < 2 or size % 2 or decks < 1:
        raise StyleVisError(f"Give each group an even number of texts, at least 2, not {size}.")
    if len(usable) < size * decks:
        raise StyleVisError(
            f"{counted(decks, 'deck')} of {size} texts need {size * decks} distinct originals with an output, and "
            f"there are {len(usable)}. Ask for fewer texts or decks."
        )
    rng = np.random.default_rng()  # not seeded, or one study would give away the next
    items = []
    for deck, chosen in enumerate(rng.permutation(len(usable))[: size * decks].reshape(decks, size)):
        for at, is_output in zip(chosen, rng.permutation(size) % 2 == 1, strict=True):
            original, output, side = usable[at]
            if is_output:
                items.append(Item(deck, output, is_output=True, side=1 - side, source=original))
            else:
                items.append(Item(deck, original, is_output=False, side=side))
    return items
