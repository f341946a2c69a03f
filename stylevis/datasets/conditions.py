"""Filtering and slicing rows by their columns. A condition such as `lang=de` is parsed, and never run as code."""

import logging
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylevis.errors import StyleVisError, listed
from stylevis.language.tokens import spelling_pattern

Where = str | Iterable[str]
MOST_SLICES, FEWEST_FOR_RANGES = 40, 13
_ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_OPERATOR = r"\s*(!=|!~|>=|<=|==|=|~|>|<)(.*)"
_MISSING = ("", "nan", "n/a", "na", "n.a.", "#n/a", "<na>", "null", "none", "-", "–", "?")
log = logging.getLogger(__name__)


class Condition(NamedTuple):
    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return "".join(self)

    @classmethod
    def one_of(cls, column: str, values: Iterable[str]) -> "Condition":
        return cls(column, "=", "|".join(re.sub(r"([|\\])", r"\\\1", value) for value in values))

    @property
    def alternatives(self) -> list[str]:
        """Return the values between the bars. A backslash keeps a bar as a part of one."""
        values = [""]
        for piece in re.findall(r"\\[|\\]|.", self.value, re.DOTALL):
            if piece == "|":
                values.append("")
            else:
                values[-1] += piece[-1]
        return [value.strip() for value in values]


def as_list(where: Where | None) -> list[str]:
    return [where] if isinstance(where, str) else list(where or ())


def as_numbers(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return texts as numbers, with NaN for a missing one; and which texts are neither missing nor a number."""
    codes, distinct = pd.factorize(cells.fillna(""))
    texts = pd.Series(distinct, dtype="str").str.strip()
    is_missing = texts.str.casefold().isin(_MISSING)
    plain = texts.mask(is_missing).str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-")
    numbers = pd.to_numeric(plain, errors="coerce").to_numpy(float)
    is_wrong = ~np.isfinite(numbers) & ~is_missing.to_numpy()
    return pd.Series(numbers[codes], cells.index), pd.Series(is_wrong[codes], cells.index)


class Column:
    """A column's values, as numbers if all of them are, and otherwise as categories."""

    def __init__(self, name: str, values: pd.Series) -> None:
        self.name, self.values = name, values

    @cached_property
    def numbers(self) -> np.ndarray | None:
        if self.values.dtype.kind in "fiu":
            return self.values.to_numpy(float)
        for cells in (self.values.iloc[:100], self.values):  # the first few rule out most columns at once
            numbers, is_wrong = as_numbers(cells)
            if is_wrong.any():
                return None
        return numbers.to_numpy() if numbers.notna().any() else None

    @cached_property
    def categories(self) -> tuple[np.ndarray, pd.Index]:
        """Return each row's category, and their names, the commonest first. A missing value is blank."""
        codes, names = pd.factorize(self.values.astype("str").fillna("").str.strip())
        order = np.argsort(-np.bincount(codes), kind="stable")
        return np.argsort(order).astype(np.int32)[codes], names[order]

    def number(self, text: str) -> float:
        """Read a number, or a percentile of this column such as `10%`."""
        if self.numbers is None:
            raise StyleVisError(
                f"{self.name} is not a column of numbers. It holds: {self.summary}. Compare it with =, != or ~."
            )
        [number], _ = as_numbers(pd.Series([text.removesuffix("%")]))
        if not np.isfinite(number) or (text.endswith("%") and not 0 <= number <= 100):
            raise StyleVisError(
                f"{self.name} holds numbers, and {text!r} is none. Give one, or a percentile such as 10%."
            )
        return float(np.nanpercentile(self.numbers, number) if text.endswith("%") else number)

    def equals(self, values: Sequence[str]) -> np.ndarray:
        if self.numbers is not None:
            is_blank = np.isnan(self.numbers) & ("" in values)
            return np.asarray(
                np.isin(self.numbers, [self.number(value) for value in values if value]) | is_blank
            )
        codes, names = self.categories
        wanted = np.zeros(len(names), bool)
        for value in values:
            wanted |= names == value if value in names else names.str.casefold() == value.casefold()
        return np.asarray(wanted[codes])

    @property
    def summary(self) -> str:
        if self.numbers is None:
            return listed((name[:40] or "(blank)" for name in self.categories[1][:16]), 15).replace(
                "and 1 more", "and more"
            )
        return f"{np.nanmin(self.numbers):g} to {np.nanmax(self.numbers):g}"


class Columns:
    """The columns of some rows. Each is worked out when it is first needed."""

    def __init__(
        self,
        name: str,
        size: int,
        sources: Mapping[str, Callable[[], pd.Series]],
        either: Mapping[str, Sequence[str]] | None = None,  # names that stand for any of several columns
    ) -> None:
        self.name, self.size, self.names = name, size, list(sources)
        self._either = either or {}
        self._column = lru_cache(None)(lambda name: Column(name, sources[name]()))
        self.meets = lru_cache(32)(self._meets)

    def __getitem__(self, name: str) -> Column:
        for spelling in (str, str.casefold):
            if found := [each for each in self.names if spelling(each) == spelling(name)]:
                return self._column(found[0])
        raise StyleVisError(f"{self.name} has no column {name!r}. It has: {listed(self.names, 60)}.")

    def parse(self, text: str) -> Condition:
        known = "|".join(map(re.escape, sorted([*self.names, *self._either], key=len, reverse=True)))
        if not (found := re.fullmatch(rf"\s*({known}|.+?){_OPERATOR}", text, re.DOTALL)):
            raise StyleVisError(
                f"{text!r} is no condition. Write a column, one of = != < <= > >= ~ !~, and a value, as in "
                "split=test. At a terminal, put it in quotes."
            )
        column = found[1] if found[1] in self._either else self[found[1]].name
        return Condition(column, found[2].replace("==", "="), found[3].strip())

    def _meets(self, condition: Condition) -> np.ndarray:
        found = np.zeros(self.size, bool)
        for column in (self[name] for name in self._either.get(condition.column, [condition.column])):
            if condition.operator in _ORDERINGS:
                threshold = column.number(condition.value)
                found |= _ORDERINGS[condition.operator](np.asarray(column.numbers), threshold)
            elif condition.operator.endswith("~"):
                pattern = "|".join(map(spelling_pattern, condition.alternatives))
                found |= (
                    column.values.astype("str").str.contains(pattern, case=False, na=False).to_numpy(bool)
                )
            else:
                found |= column.equals(condition.alternatives)
        return ~found if condition.operator.startswith("!") else found

    def mask(self, conditions: Iterable[Condition]) -> np.ndarray:
        """Return which rows meet all the conditions."""
        return np.asarray(np.logical_and.reduce([np.ones(self.size, bool), *map(self.meets, conditions)]))

    def filter(self, where: Where) -> tuple[np.ndarray, list[str]]:
        """Return the rows that meet all the conditions, and a phrase on what each removed. None may be empty."""
        mask, removals = np.ones(self.size, bool), list[str]()
        for condition in map(self.parse, as_list(where)):
            removed = mask & ~self.meets(condition)
            mask &= ~removed
            column = self[self._either.get(condition.column, [condition.column])[0]]
            if not mask.any():
                after = " that meets the conditions before it" if removals else ""
                holds = "" if "~" in condition.operator else f" Its {column.name} holds: {column.summary}."
                raise StyleVisError(
                    f"{self.name} has no row with {condition}{after}.{holds} Change the condition."
                )
            if condition.operator == "!=" and self.meets(condition).all():
                log.warning("%s removes nothing: %s holds %s.", condition, column.name, column.summary)
            removal = f"{condition} removed {removed.sum():,}"
            if condition.operator in _ORDERINGS and column.numbers is not None:
                if condition.value.endswith("%"):
                    removal += f", at {column.number(condition.value):.4g}"
                if blank := np.isnan(column.numbers[removed]).sum():
                    removal += f", of which {blank:,} had no value"
            removals.append(removal)
        return mask, removals

    def slices(self, name: str, among: np.ndarray) -> dict[str, list[str]]:
        """Return the conditions for each value of a column among some rows, or for each quarter of many numbers."""
        column = self[name]
        if column.numbers is None:
            codes, names = column.categories
            found = {
                value: [Condition.one_of(column.name, [value])]
                for value in sorted(names[np.unique(codes[among])])
            }
        else:
            found = _number_slices(column.name, column.numbers[among])
        if not 2 <= len(found) <= MOST_SLICES:
            raise StyleVisError(
                f"In these rows {column.name} has {len(found):,} of the 2 to {MOST_SLICES} values that --per needs. "
                "Choose another column, or other rows with --where."
            )
        return {value or "(blank)": list(map(str, conditions)) for value, conditions in found.items()}


def _number_slices(name: str, numbers: np.ndarray) -> dict[str, list[Condition]]:
    known = numbers[~np.isnan(numbers)]
    found = {}
    if len(distinct := np.unique(known)) < FEWEST_FOR_RANGES:
        for value in (np.format_float_positional(each, trim="-") for each in distinct):
            found[value] = [Condition(name, "=", value)]
    else:
        cuts = sorted({float(f"{cut:.4g}") for cut in np.quantile(known, [0.25, 0.5, 0.75])})
        for low, high in pairwise([-np.inf, *cuts, np.inf]):
            bounds = [
                Condition(name, sign, f"{cut:.10g}")
                for sign, cut in ((">=", low), ("<", high))
                if np.isfinite(cut)
            ]
            if ((known >= low) & (known < high)).any():
                found[" and ".join(f"{each.operator} {each.value}" for each in bounds)] = bounds
    return found | ({"": [Condition(name, "=", "")]} if len(known) < len(numbers) else {})
