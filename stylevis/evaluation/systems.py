"""A system, as evaluation sees it: a name, and an output for each row."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylevis import files
from stylevis.errors import StyleVisError, counted
from stylevis.evaluation.rows import Rows

COPY = "copy"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class System:
    name: str
    outputs: list[str]
    # If it has a classifier of its own: that one's probability of each input's own style, before and after.
    own: tuple[list[float], list[float]] | None = None
    file: str = ""  # where its name comes from one
    signature: str = ""  # of how a model made the outputs

    @cached_property
    def digest(self) -> str:
        return files.digest(repr((self.outputs, self.own)), 8)

    @property
    def blank(self) -> np.ndarray:
        return np.array([not output.strip() for output in self.outputs])


class OnlyTheFirst(Exception):
    """A labelled dataset's outputs are for just its first `limit` rows. Read them again with `Rows.leading`."""


def from_texts(name: str, texts: Iterable[object], rows: Rows) -> System:
    """From a text for each row of the split, or for each of the rows that are scored."""
    outputs, whole = [], rows.dataset.select(rows.split).index
    for number, output in enumerate(texts, 1):
        if not isinstance(output, str):
            raise StyleVisError(
                f"Output {number} of {name} is {output!r}, and no text. Give a string for each row."
            )
        outputs.append(output)
    if len(outputs) == len(whole):
        return checked(name, [outputs[at] for at in whole.get_indexer(rows.chosen.index)])
    if len(outputs) != len(rows.inputs):
        raise StyleVisError(
            f"{name} has {counted(len(outputs), 'output')}, and the {rows.split} split of {rows.dataset.name} has "
            f"{counted(len(whole), 'row')}. Give one for each row, in order, or change the split or the limit."
        )
    if rows.limit and not rows.takes_the_first:
        raise OnlyTheFirst
    return checked(name, outputs)


def checked(name: str, outputs: list[str]) -> System:
    if blank := sum(not output.strip() for output in outputs):
        log.warning("%s has %s, scored as empty text.", name, counted(blank, "blank output"))
    return System(check_name(name), outputs)


def check_name(name: str) -> str:
    if not name.strip() or not name.isprintable():
        raise StyleVisError(
            f"{name!r} cannot be a system's name.",
            "Give it one with --outputs NAME=PATH.",
            "Choose another name.",
        )
    return name
