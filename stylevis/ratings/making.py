"""Making a rating study from a model's outputs, or from a table of originals and outputs."""

from collections.abc import Sequence

import numpy as np

from stylevis import ratings
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted
from stylevis.evaluation.rows import Rows
from stylevis.models import systems
from stylevis.models.base import TransferModel
from stylevis.options import Settings
from stylevis.ratings import Item, Study

Row = tuple[str, str, int]  # an original, its output, and the original's style
MOST_WORDS = 30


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


def of_model(
    name: str, model: TransferModel, settings: Settings, dataset: Dataset, texts: int, decks: int
) -> None:
    """Make a study of a model's outputs for a fresh sample of the dataset's short test rows."""
    ratings.check_free(name)
    info = dataset.info
    short = systems.unseen_rows([model], systems.rows_for([model], Rows(dataset, max_words=MOST_WORDS)))
    wanted = texts * (decks + 1)  # a few over, for repeats
    sample = short.chosen.sample(min(len(short.chosen), wanted))
    rows = Rows(Dataset.build(info, sample), reverse=short.reverse)
    deal([(text, text, 0) for text in rows.inputs], texts, decks)  # refuse before the model runs
    system = systems.system(model, rows, settings)
    study = Study(
        name=name,
        styles=(info.styles[0], info.styles[1]),
        origin=f"{system.name} on {info.name}",
        decks=decks,
        offensive=info.offensive or model.card.offensive,
        dataset=info.name,
    )
    rewritten = zip(rows.inputs, system.outputs, rows.sides.tolist(), strict=True)
    answered = [row for at, row in enumerate(rewritten) if at not in system.failed]
    ratings.create(study, deal(answered, texts, decks))


def of_table(name: str, table: Dataset, styles: tuple[str, str], texts: int, decks: int) -> None:
    """Make a study of a paired dataset whose sources are the originals."""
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
