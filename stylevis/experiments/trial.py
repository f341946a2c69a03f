"""The rows that systems are tried on, and each kind of system's outputs for them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from stylevis import files, results
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers.decoding import text_lines
from stylevis.errors import StyleVisError, counted
from stylevis.language import taggers
from stylevis.models import Gpt2Model, Model, PgstModel
from stylevis.progress import Progress, silent
from stylevis.results import Signature
from stylevis.transfer.pgst.steps import Ask, Options


@dataclass(frozen=True, eq=False)
class Trial:
    dataset: Dataset
    split: str = "test"
    limit: int | None = None
    max_words: int | None = None
    reverse: bool = False  # from a paired dataset's targets to its sources
    leading: bool = False  # whether `limit` takes a labelled dataset's first rows too

    @cached_property
    def eligible(self) -> pd.DataFrame:
        rows = self.dataset.select(self.split)
        if self.max_words:
            rows = rows[
                rows[self._column].map(lambda text: len(text.split()) <= (self.max_words or 0)).astype(bool)
            ]
        if rows.empty:
            short = f" of up to {counted(self.max_words, 'word')}" if self.max_words else ""
            raise StyleVisError(
                f"{self.dataset.name} has no {self.split} rows{short}. Choose another --split, or allow more words."
            )
        return rows

    @cached_property
    def positions(self) -> np.ndarray:
        """The first pairs; but a seeded sample of labelled rows, since files run label by label or author by author."""
        size = min(self.limit or len(self.eligible), len(self.eligible))
        return (
            np.arange(size)
            if self.dataset.paired or self.leading
            else Dataset.sample_positions(len(self.eligible), size)
        )

    @property
    def _column(self) -> str:
        return self.dataset.text_columns[-self.reverse]

    @cached_property
    def inputs(self) -> list[str]:
        return list(self.eligible[self._column].iloc[self.positions])

    @cached_property
    def sides(self) -> np.ndarray:
        """Each input's own style. Its target is the other."""
        if self.dataset.paired:
            return np.full(len(self.inputs), int(self.reverse))
        return (self.eligible["label"].iloc[self.positions] == self.dataset.info.styles[1]).to_numpy(int)

    @property
    def references(self) -> list[list[str]] | None:
        if not self.dataset.paired:
            return None
        rows = self.eligible.iloc[self.positions]
        return [[source] for source in rows["source"]] if self.reverse else self.dataset.references(rows)

    def __str__(self) -> str:
        some = len(self.inputs) < len(self.eligible)
        which = "all" if not some else "the first" if self.dataset.paired or self.leading else "a seeded"
        short = f" of up to {self.max_words} words" if self.max_words else ""
        return f"{which} {counted(len(self.inputs), f'{self.split} row')}{short}{', reversed' * self.reverse}"


@dataclass(frozen=True)
class System:
    name: str
    outputs: list[str]
    # PGST's own classifier's probability of each input's own style, before and after
    own: tuple[list[float], list[float]] | None = None


def trial_for(model: Model, dataset: Dataset, split: str, limit: int | None, max_words: int | None) -> Trial:
    """A model that was trained from a dataset's targets to its sources is tried that way round."""
    backwards = isinstance(model, Gpt2Model) and model.card.styles == dataset.info.styles[::-1]
    return Trial(dataset, split, limit, max_words, reverse=backwards and dataset.paired)


def from_file(
    file: Path, dataset: Dataset, split: str, limit: int | None, max_words: int | None
) -> tuple[Trial, System]:
    """The file has a line for each row of the split, or for its first `limit` rows, as `stylevis show` gives them."""
    outputs, trial = text_lines(file.read_bytes(), file.name), Trial(dataset, split, limit, max_words)
    whole = dataset.select(split)
    for rows in (trial.eligible, whole):
        if len(outputs) == len(rows):
            lines = rows.index.get_indexer(trial.eligible.index[trial.positions])
            return trial, System(file.name, [outputs[at] for at in lines])
    if len(outputs) == len(trial.inputs):
        return Trial(dataset, split, limit, max_words, leading=True), System(file.name, outputs)
    fewer = f" ({len(trial.inputs):,} to score)" * (len(trial.inputs) < len(whole))
    raise StyleVisError(
        f"{file.name} has {counted(len(outputs), 'line')}, and the {split} split of {dataset.name} has "
        f"{counted(len(whole), 'row')}{fewer}. Give one output a line, in the order of "
        f"`stylevis show {dataset.name} --split {split} --json`, or change --split or --limit."
    )


def from_model(model: Model, trial: Trial, options: Options, progress: Progress = silent) -> System:
    if model.card.language != trial.dataset.info.language:
        raise StyleVisError(
            f"{model.card.name} knows {model.card.language!r}, and {trial.dataset.name} is in "
            f"{trial.dataset.info.language!r}. Choose a model and a dataset of one language."
        )
    tagger = taggers.obtain(model.card.language, progress=progress) if isinstance(model, PgstModel) else None

    def compute() -> System:
        return (
            _pgst(model, trial, options, progress)
            if isinstance(model, PgstModel)
            else _gpt2(model, trial, progress)
        )

    variant = results.variant(model.digest, options, files.digest(repr(trial.inputs)), trial.sides.tolist())
    return results.cached(System, Signature.of(trial.dataset.info, tagger=tagger), compute, variant)


def _gpt2(model: Gpt2Model, trial: Trial, progress: Progress) -> System:
    from stylevis.transfer.gpt2.engine import Engine
    from stylevis.transfer.gpt2.hardware import best_device
    from stylevis.transfer.gpt2.requests import Rewrite

    if not trial.dataset.paired:
        raise StyleVisError(
            f"{model.card.name} writes in one direction, and the rows of {trial.dataset.name} must each go to the "
            "other label. Choose a paired dataset, or a PGST model."
        )
    rewrites = [Rewrite(model.folder, text) for text in trial.inputs]
    Engine(model.base, best_device(), progress).run([r for each in rewrites for r in each.requests], progress)
    return System(model.card.name, [rewrite.output() for rewrite in rewrites])


def _pgst(model: PgstModel, trial: Trial, options: Options, progress: Progress) -> System:
    from stylevis.experiments.pgst import engine

    styles, wanted = model.card.styles, trial.dataset.info.styles
    if set(styles) != set(wanted):
        raise StyleVisError(
            f"{model.card.name} goes between {' and '.join(styles)}, and the styles of {trial.dataset.name} are "
            f"{' and '.join(wanted)}. Choose a model with the same two labels."
        )
    asks = [
        Ask(text, styles.index(wanted[1 - side]))
        for text, side in zip(trial.inputs, trial.sides, strict=True)
    ]
    done = engine(model).transfer(asks, options, progress)
    own = ([1 - each.before for each in done], [1 - each.after for each in done])
    return System(f"{model.card.name}, {options}", [each.output for each in done], own)
