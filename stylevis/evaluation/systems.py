"""A system, as evaluation sees it: a name, and an output for each row."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from stylevis import files
from stylevis.errors import StyleVisError
from stylevis.evaluation.rows import Rows

COPY = "copy"


@dataclass(frozen=True)
class System:
    name: str
    outputs: list[str]
    # If it has a classifier of its own: that one's probability of each input's style, before and after.
    classifier_probabilities: tuple[list[float], list[float]] | None = None
    signature: str = ""  # of how a model made the outputs
    cleaned: dict[str, int] = field(default_factory=dict)  # from how many outputs each thing was removed
    failed: tuple[int, ...] = ()  # the positions of rows that got no output, which are never scored
    columns: dict[str, list[float]] = field(default_factory=dict)  # the user's own scores of the outputs

    @cached_property
    def digest(self) -> str:
        return files.digest(repr((self.outputs, self.classifier_probabilities)), 8)

    @property
    def blank(self) -> np.ndarray:
        return np.array([not output.strip() for output in self.outputs])

    def narrowed(self, rows: Rows, fewer: Rows) -> "System":
        """Return the system on `fewer`, which is `rows` with some left out."""
        return self.at(rows.chosen.index.get_indexer(fewer.chosen.index).tolist())

    def at(self, kept: list[int]) -> "System":
        """Return the system on the rows at those positions."""
        probabilities = None
        if self.classifier_probabilities:
            before, after = self.classifier_probabilities
            probabilities = [before[at] for at in kept], [after[at] for at in kept]
        failed = set(self.failed)
        return replace(
            self,
            outputs=[self.outputs[at] for at in kept],
            classifier_probabilities=probabilities,
            columns={name: [values[at] for at in kept] for name, values in self.columns.items()},
            failed=tuple(new for new, old in enumerate(kept) if old in failed),
        )


def check_name(name: str) -> str:
    if not name.strip() or not name.isprintable():
        raise StyleVisError(f"{name!r} cannot be a system's name. Choose another name.")
    return name
