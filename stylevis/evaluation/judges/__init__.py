"""The kinds of judge: classifiers of style that no system is given. `judging` picks one for a set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from stylevis.datasets.dataset import Dataset


class Judge(Protocol):
    """A judge reads normalised text, so that it judges style and not case or spacing. Its `str` names it."""

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def signature(self) -> str: ...

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Return a row for each text, with a column for each label."""


@dataclass(frozen=True)
class LearntJudge:
    """A judge that learns a dataset's two styles from one of its splits."""

    dataset: Dataset
    split: str

    @property
    def labels(self) -> Sequence[str]:
        return self.dataset.info.styles
