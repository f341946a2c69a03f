"""Faults that single rows have: junk, leaks, repeats, identical sides and odd lengths."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylevis.analysis.audit.encoded import Side
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted

_SPREADSHEET_ERROR = r"#(?:VALUE!|REF!|NAME\?|DIV/0!|NUM!|NULL!|N/A\b|ERROR!|SPILL!)"
_UNREADABLE = "[\N{REPLACEMENT CHARACTER}" + r"\x00-\x08\x0e-\x1f\x7f]"
OUTLIER_DEVIATIONS = 5


class Fault(NamedTuple):
    kind: str
    rows: np.ndarray  # a mask
    what: str
    remedy: str
    column: str | None = None

    @property
    def message(self) -> str:
        return f"{counted(int(self.rows.sum()), 'row')} {self.what}"


def faults(dataset: Dataset, sides: list[Side]) -> list[Fault]:
    every = (*_junk(dataset), *_repeats(dataset, sides), *_identical(sides), *_lengths(sides))
    return [fault for fault in every if fault.rows.any()]


def _junk(dataset: Dataset) -> Iterator[Fault]:
    from ftfy.badness import is_bad

    for name in dataset.all_text_columns:
        column = dataset.rows[name].fillna("")
        errors = column.str.contains(_SPREADSHEET_ERROR).to_numpy(bool)
        garbled = column.str.contains(_UNREADABLE).to_numpy(bool, copy=True)
        accented = ~column.str.isascii().to_numpy(bool)
        garbled[accented] |= np.fromiter(map(is_bad, column[accented]), bool)
        place = name.replace("_", " ") if name.startswith("reference") else f"the {name}"
        yield Fault(
            "junk",
            errors,
            f"with a spreadsheet error such as #VALUE! in {place}.",
            "Restore the texts from before they went through a spreadsheet, or drop the rows.",
            name,
        )
        yield Fault(
            "junk",
            garbled & ~errors,
            f"with garbled or unreadable characters in {place}.",
            "The text was decoded wrongly at some point. Add the file again with --encoding, or drop the rows.",
            name,
        )


def _repeats(dataset: Dataset, sides: list[Side]) -> Iterator[Fault]:
    key = sides[0].hashes * 31 + sides[1].hashes if dataset.paired else sides[0].hashes
    split = dataset.rows["split"]
    in_train = pd.Series(key).isin(key[(split == "train").to_numpy()]).to_numpy()
    for name in ("test", "dev"):
        yield Fault(
            "leak",
            in_train & (split == name).to_numpy(),
            f"of {name} also in train.",
            f"A model can recall them, which flatters its {name} score. Drop them from {name}.",
        )
    within = {"key": key, "split": split} | ({} if dataset.paired else {"label": dataset.rows["label"]})
    yield Fault(
        "duplicate",
        pd.DataFrame(within).duplicated().to_numpy(),
        "repeating an earlier row of the same split.",
        "Repeats weigh more in every mean and in training. Keep one of each, unless their frequency matters.",
    )


def _identical(sides: list[Side]) -> Iterator[Fault]:
    if len(sides) == 2:
        same = sides[0].hashes == sides[1].hashes
        yield Fault(
            "identical",
            same,
            f"({same.mean():.1%}) with the same tokens on both sides.",
            "They teach a model to copy, and cap a classifier's accuracy. Drop them unless leaving a text alone "
            "is part of the task.",
        )


def _deviations(values: np.ndarray) -> np.ndarray:
    """Distance from the median in robust standard deviations, with a floor for very even data."""
    centred = values - np.median(values)
    return centred / max(1.4826 * float(np.median(np.abs(centred))), 0.3)


def _lengths(sides: list[Side]) -> Iterator[Fault]:
    longest = np.max([side.lengths for side in sides], axis=0)
    odd = (_deviations(np.log(longest)) > OUTLIER_DEVIATIONS) & (longest >= 50)
    what = "far longer than the rest."
    if len(sides) == 2:
        source, target = (side.lengths for side in sides)
        odd |= (np.abs(_deviations(np.log(source / target))) > OUTLIER_DEVIATIONS) & (
            np.abs(source - target) >= 10
        )
        what = "far longer than the rest, or with one side several times the length of the other."
    yield Fault(
        "length_outlier", odd, what, "Read them: such rows are often cut short, merged or wrongly paired."
    )
