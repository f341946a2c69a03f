"""Making a rating study from a model's outputs, or from a table of originals and outputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from stylevis import models, ratings
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.library import SavedDataset
from stylevis.errors import StyleVisError, counted
from stylevis.evaluation.rows import Rows
from stylevis.models import systems
from stylevis.progress import Progress, silent
from stylevis.ratings import DECKS, TEXTS, Item, Study
from stylevis.runtime.computation import Computation

Row = tuple[str, str, int]  # an original, its output, and the original's style
MOST_WORDS = 30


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


@dataclass(frozen=True)
class StudyMaking(Computation[Study]):
    """From a model's outputs for a fresh sample of the dataset's short test rows."""

    name: str
    model_folder: Path
    dataset: SavedDataset
    options: dict[str, Any] = field(default_factory=dict)  # the model's own
    texts: int = TEXTS
    decks: int = DECKS

    @property
    def title(self) -> str:
        return f"Making the study {self.name}"

    def run(self, progress: Progress = silent) -> Study:
        ratings.check_free(self.name)
        model, info = models.read(self.model_folder), self.dataset.info
        [settings] = models.settings_for([model], self.options)
        every = systems.unseen_rows(
            [model], systems.rows_for([model], Rows(self.dataset, max_words=MOST_WORDS))
        )
        wanted = self.texts * (self.decks + 1)  # a few over, for repeats
        some = every.chosen.sample(min(len(every.chosen), wanted))
        rows = Rows(Dataset.build(info, some), reverse=every.reverse)
        deal(
            [(text, text, 0) for text in rows.inputs], self.texts, self.decks
        )  # refuse before the model runs
        system = systems.system(model, rows, settings, progress)
        study = Study(
            name=self.name,
            styles=(info.styles[0], info.styles[1]),
            origin=f"{system.name} on {info.name}",
            decks=self.decks,
            offensive=info.offensive or model.card.offensive,
            dataset=info.name,
        )
        rewritten = list(zip(rows.inputs, system.outputs, rows.sides.tolist(), strict=True))
        rewritten = [each for at, each in enumerate(rewritten) if at not in system.failed]
        ratings.create(study, deal(rewritten, self.texts, self.decks))
        return study


def of_table(name: str, table: Dataset, styles: tuple[str, str], texts: int, decks: int) -> Study:
    """`table` is a paired dataset whose sources are the originals."""
    if not table.paired:
        raise StyleVisError(
            f"{table.name} is not a table of pairs. Give two text columns: the originals, then the outputs."
        )
    if not all(style.strip() for style in styles) or styles[0] == styles[1]:
        raise StyleVisError(
            "Raters are asked which style a text is in. Name two different styles, the originals' first."
        )
    study = Study(name, styles, table.name, decks, table.info.offensive)
    pairs = zip(table.rows["source"], table.rows["target"], strict=True)
    ratings.create(study, deal([(original, output, 0) for original, output in pairs], texts, decks))
    return study
