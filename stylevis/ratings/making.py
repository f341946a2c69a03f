"""Making a rating study from a model's outputs, or from a table of originals and outputs."""

from stylevis import ratings
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError
from stylevis.evaluation.rows import from_model, trial_for
from stylevis.models import Model
from stylevis.models.pgst.steps import Options
from stylevis.progress import Progress, silent
from stylevis.ratings import Study
from stylevis.ratings.dealing import deal

MOST_WORDS = 30


def of_model(
    name: str,
    model: Model,
    dataset: Dataset,
    options: Options,
    texts: int,
    decks: int,
    progress: Progress = silent,
) -> Study:
    """From a fresh sample of the dataset's short test rows."""
    ratings.check_free(name)
    every = trial_for(model, dataset, "test", None, MOST_WORDS).eligible
    some = every.sample(min(len(every), texts * decks + texts))  # a few over, for repeats
    trial = trial_for(model, Dataset.build(dataset.info, some), "test", None, MOST_WORDS)
    deal([(text, text, 0) for text in trial.inputs], texts, decks)  # refuse before the model runs
    system, info = from_model(model, trial, options, progress), dataset.info
    offensive = info.offensive or model.card.offensive
    study = Study(
        name, (info.styles[0], info.styles[1]), f"{system.name} on {info.name}", decks, offensive, info.name
    )
    ratings.create(
        study, deal(list(zip(trial.inputs, system.outputs, trial.sides.tolist(), strict=True)), texts, decks)
    )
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
    ratings.create(
        study,
        deal(
            [(a, b, 0) for a, b in zip(table.rows["source"], table.rows["target"], strict=True)], texts, decks
        ),
    )
    return study
