"""The rows that systems are tried on, and each kind of system's outputs for them."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from stylevis import files
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted
from stylevis.evaluation import outputs_file
from stylevis.evaluation.outputs_file import Layout
from stylevis.language import taggers
from stylevis.language.tokens import words
from stylevis.models import Gpt2Model, Model, PgstModel
from stylevis.models.pgst.steps import Ask, Options
from stylevis.progress import Progress, silent
from stylevis.runtime import results
from stylevis.runtime.results import Signature

log = logging.getLogger(__name__)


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
            rows = (
                rows[[len(words(text)) <= self.max_words for text in rows[self._column]]]
                if len(rows)
                else rows
            )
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
    """The file has a line for each row of the split, of its first `limit` rows, or of the user's own file."""
    trial = Trial(dataset, split, limit, max_words)
    eligible = list(trial.eligible.index)
    first = Layout(f"the first {counted(len(trial.inputs), 'row')}", eligible[: len(trial.inputs)])
    layouts = [
        Layout("the rows within --max-words" if max_words else f"the {split} split", eligible),
        Layout(f"the {split} split", list(dataset.select(split).index)),
        *outputs_file.original_layouts(dataset, split),
    ]
    layouts += [first] if len(first.rows) < len(eligible) else []
    readings: dict[tuple[str, ...], tuple[Layout, Trial]] = {}
    for layout, lines in outputs_file.read(file, dataset, split, layouts):
        own = replace(trial, leading=True) if layout is first else trial
        by_row = dict(zip(layout.rows, lines, strict=True))
        readings.setdefault(tuple(by_row[eligible[at]] for at in own.positions), (layout, own))
    if len(readings) > 1:
        either = " or of ".join(f"{each.name} ({len(each.rows):,})" for each, _ in readings.values())
        raise StyleVisError(
            f"{file.name} ends in blank lines, so it could have a line for each row of {either}. Remove the "
            "blank lines that are not outputs, or put each source and a tab before its output."
        )
    [(outputs, (_, trial))] = readings.items()
    if blank := sum(not output.strip() for output in outputs):
        log.warning("%s has %s, scored as empty text.", file.name, counted(blank, "blank output"))
    return trial, System(file.name, list(outputs))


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
    from stylevis.models.gpt2.engine import Engine
    from stylevis.models.gpt2.requests import Rewrite
    from stylevis.runtime.hardware import best_device

    if not trial.dataset.paired:
        raise StyleVisError(
            f"{model.card.name} writes in one direction, and the rows of {trial.dataset.name} must each go to the "
            "other label. Choose a paired dataset, or a PGST model."
        )
    rewrites = [Rewrite(model.folder, text) for text in trial.inputs]
    Engine(model.base, best_device(), progress).run([r for each in rewrites for r in each.requests], progress)
    return System(model.card.name, [rewrite.output() for rewrite in rewrites])


def _pgst(model: PgstModel, trial: Trial, options: Options, progress: Progress) -> System:
    from stylevis.models.pgst.training import engine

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
