"""People rewrite the sources, and then vote in pairs between their approved rewrites and any systems' outputs."""

from collections.abc import Sequence
from dataclasses import replace

from stylevis.ratings import Item, Question, Study
from stylevis.ratings.designs.base import shuffled
from stylevis.ratings.designs.pairs import Pairs

ROOM = "the room"
REWRITE = Question("rewrite", "Your rewrite")


class Write(Pairs):
    name = "write"
    summary = "People rewrite the sources, then vote blind between their rewrites and the systems'."
    instructions = (
        "You will rewrite some sentences, and may then vote between other people's rewrites and machines'."
    )
    stages = ("writing", "rating", "revealed")
    sources = 10
    fewest_systems = 0
    added_systems = (ROOM,)

    def items(self, study: Study, outputs: Sequence[Item]) -> list[Item]:
        kept = [replace(output, kind="output") for output in outputs]
        return [*super().items(study, outputs), *kept]

    def prompts(self, sides: dict[str, int]) -> list[Item]:
        return shuffled(
            [Item(0, source, False, side, source, kind="prompt") for source, side in sides.items()]
        )
