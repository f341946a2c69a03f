"""What a metric is: statistics for each row, and a function of their sum. Intervals and tests then come free."""

from abc import ABC, abstractmethod
from enum import Enum

import numpy as np

from stylevis.evaluation import judging, normalisation
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.options import Options, Settings
from stylevis.runtime import results


class Need(Enum):
    """With what is said where it is not met."""

    REFERENCES = "it needs a reference for every row"
    JUDGE = "it needs a judge, and there is no other split to learn one from; choose another dataset as one"
    ENGLISH = "its model knows only English"
    OWN_CLASSIFIER = "it needs a system with a classifier of its own"

    def is_met(self, rows: Rows, system: System) -> bool:
        if self is Need.REFERENCES:
            return rows.references is not None
        if self is Need.JUDGE:
            return not judging.missing(rows)
        if self is Need.ENGLISH:
            return rows.language == "en"
        return system.classifier_probabilities is not None


class Metric(ABC):
    name: str  # its key in JSON
    title: str  # its name as a table prints it: only case, spaces and hyphens differ
    summary: str  # for a caption, which must stand alone
    higher_is_better: bool | None = True  # None where it only describes
    decimals: int = 3
    needs: tuple[Need, ...] = ()
    options: type[Options] = Options
    part_of: str = ""  # the metric that it comes with
    normalises: str = ""  # the metric that it repeats on normalised text
    ignores: tuple[str, ...] = ()  # "case" or "tokenisation", if that leaves its figure alone
    is_overall: bool = False  # whether it scores a rewrite as a whole, and so may dispute a verdict
    is_cached: bool = True
    rank: int = 100  # its place in tables

    @abstractmethod
    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        """Return a row of numbers for each output."""

    @abstractmethod
    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        """Return a figure for each row of `sums`, which are the statistics summed over a set of outputs."""

    def by_row(self, statistics: np.ndarray) -> np.ndarray:
        """Return a figure for each output alone."""
        return self.aggregate(statistics)

    def prepared(self, text: str) -> str:
        """Return a text as this metric compares it."""
        return normalisation.normalised(text) if self.normalises else text

    def settings(self, rows: Rows) -> Settings:
        """Return the values of its options."""
        return self.options.settings(rows.settings)

    def signature(self, rows: Rows) -> str:
        """Return the models and settings that its figure depends on, as `key:value` with `|` between."""
        return "|".join(f"{name}:{value}" for name, value in self.settings(rows).items())

    def missing(self, rows: Rows, system: System) -> str | None:
        """Return why it cannot be measured, if it cannot."""
        return next((need.value for need in self.needs if not need.is_met(rows, system)), None)

    def is_by_language(self, rows: Rows) -> bool:
        """Say whether each language's rows are measured apart. One judge learns from them all."""
        return bool(rows.by_language) and Need.JUDGE not in self.needs

    def full_signature(self, rows: Rows) -> str:
        if self.is_by_language(rows):
            return "|".join(self.signature(part) for _, part in rows.by_language)
        return self.signature(rows)

    def measure(self, rows: Rows, system: System) -> np.ndarray:
        """Return the statistics, from the cache where it has them."""
        if self.is_by_language(rows):
            positions = np.concatenate([positions for positions, _ in rows.by_language])
            parts = [self.measure(part, system.at(at)) for at, part in rows.by_language]
            return np.vstack(parts)[np.argsort(positions)]
        if not self.is_cached:
            return self.statistics(rows, system)
        scored = rows.digest, rows.answers_digest, rows.reverse, system.digest
        key = results.key(rows.fingerprint, self.part_of or self.name, self.signature(rows), scored)
        return results.cached_array(key, lambda: self.statistics(rows, system))

    @property
    def phrase(self) -> str:
        """Return its title within a sentence."""
        return self.title

    def format(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"


class MeanMetric(Metric):
    """A metric whose figure is the mean of a value for each row. A row whose value is NaN does not count."""

    @abstractmethod
    def values(self, rows: Rows, system: System) -> np.ndarray | list[float]: ...

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        values = np.asarray(self.values(rows, system), float)
        return np.column_stack([np.nan_to_num(values), ~np.isnan(values)])

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        return np.asarray(sums[:, 0] / np.where(sums[:, 1], sums[:, 1], np.nan))


def changed(rows: Rows, system: System) -> list[int]:
    """Return the rows whose output is not the input. A model need not be asked about the others."""
    return [at for at, output in enumerate(system.outputs) if output != rows.inputs[at]]
