"""The PGST paper's design: teams of three answer four yes-or-no questions on one text, an original or an output."""

from collections.abc import Sequence

import numpy as np

from stylevis.errors import StyleVisError, counted
from stylevis.ratings import TEXTS, Item, Question, Study
from stylevis.ratings.designs.base import Design

Row = tuple[str, str, int]  # an original, its output, and the original's style
_YES_OR_NO = ((True, "Yes"), (False, "No"))


class Pgst(Design):
    name = "pgst"
    summary = "Teams of three judge one system's outputs among originals, as in the PGST paper."
    instructions = (
        "You will see short texts, some as people wrote them and some changed by a model, and "
        "answer four questions on each. You are not told which are which."
    )

    def items(self, study: Study, outputs: Sequence[Item]) -> list[Item]:
        if len(study.systems) > 1:
            raise StyleVisError(
                "A pgst study rates one system. To compare several, give --design pairs or scale."
            )
        rows = [(str(output.source), output.text, 1 - output.side) for output in outputs]
        return deal(rows, TEXTS if study.texts is None else study.texts, study.decks)


def questions(study: Study) -> tuple[Question, ...]:
    return (
        Question("fluent", "Is it fluent?", _YES_OR_NO),
        Question("meaningful", "Does it make sense?", _YES_OR_NO),
        Question("altered", "Altered by a machine?", _YES_OR_NO),
        Question("style", "Which style?", ((False, study.styles[0]), (True, study.styles[1]))),
    )


def deal(rows: Sequence[Row], size: int, decks: int) -> list[Item]:
    """Deal decks that are half originals and half outputs. A row gives one or the other, so nobody sees both."""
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
