"""A user's own metric: a numeric column of a table of outputs, or a function. Neither is cached or kept."""

import inspect
import logging
import re
from collections.abc import Callable, Collection, Iterable
from numbers import Real

import numpy as np

from stylevis.errors import StyleVisError, listed
from stylevis.evaluation.metric import MeanMetric, Metric, Need
from stylevis.evaluation.metrics import METRICS, key_of, named
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.options import comma_separated

Function = Callable[..., float | None]
Wanted = str | Function | Iterable[str | Function]
COLUMN = "column:"
log = logging.getLogger(__name__)


class CustomMetric(MeanMetric):
    is_overall = True
    is_cached = False

    def __init__(self, name: str, title: str) -> None:
        self.name, self.title = name, title

    def signature(self, rows: Rows) -> str:
        return f"custom:{self.title.replace('|', ' ')}"


class ColumnMetric(CustomMetric):
    def __init__(self, column: str) -> None:
        super().__init__(COLUMN + column if key_of(column) in METRICS else column, column)
        self.column = column
        self.title = f"{column} (column)" if self.name != column else column
        self.summary = f"“{self.title}” is the mean of the table's own column."

    def missing(self, rows: Rows, system: System) -> str | None:
        return None if self.column in system.columns else "it is a column of a table of outputs"

    def values(self, rows: Rows, system: System) -> list[float]:
        return system.columns[self.column]


class FunctionMetric(CustomMetric):
    """The function takes a source and an output, and the list of references if it has a third parameter."""

    def __init__(self, function: Function) -> None:
        name = re.sub(r"\W", "", getattr(function, "__name__", type(function).__name__))
        if key_of(name) in METRICS:
            raise StyleVisError(f"StyleVis has a metric called {name}. Give your function another name.")
        super().__init__(name, name)
        self.function = function
        self.summary = f"“{name}” is the mean of the user's own function."
        parameters = list(inspect.signature(function).parameters.values())
        if len(parameters) > 2 and (
            parameters[2].default is parameters[2].empty or parameters[2].name == "references"
        ):
            self.needs = (Need.REFERENCES,)

    def values(self, rows: Rows, system: System) -> np.ndarray:
        texts = [rows.inputs, system.outputs, *([rows.references or []] if self.needs else [])]
        values = [self.function(*row) for row in zip(*texts, strict=True)]
        for row, value in enumerate(values, 1):
            if value is not None and (not isinstance(value, Real | np.bool_) or np.isinf(float(value))):
                raise StyleVisError(
                    f"{self.name} gave {value!r} for row {row} of {system.name}. Return a number, or None."
                )
        return np.array(values, float)


def resolve(
    wanted: Wanted, columns: Collection[str] = (), lower_is_better: str | Iterable[str] = ()
) -> list[Metric]:
    """Return the metrics asked for. A name is StyleVis's before it is a column's, unless it is `column:NAME`."""
    found: list[Metric] = []
    for each in [wanted] if isinstance(wanted, str) or callable(wanted) else list(wanted) or [""]:
        if callable(each):
            found.append(FunctionMetric(each))
            continue
        for name in [each] if each in columns else comma_separated(each):
            if name.removeprefix(COLUMN) in columns and key_of(name) not in METRICS:
                found.append(ColumnMetric(name.removeprefix(COLUMN)))
            elif columns and key_of(name) not in METRICS:
                raise StyleVisError(
                    f"There is no metric {name}. Choose from: {listed(METRICS, 50)}; or a column: {listed(columns)}."
                )
            else:
                found += named([name])
                if name in columns:
                    log.warning(
                        "%s is StyleVis's own metric here. For the table's column, ask for %s%s.",
                        name,
                        COLUMN,
                        name,
                    )
    custom = [metric for metric in found if isinstance(metric, CustomMetric)]
    functions = [metric.name for metric in custom if isinstance(metric, FunctionMetric)]
    if twice := [name for name in functions if [metric.name for metric in custom].count(name) > 1]:
        raise StyleVisError(f"Two metrics are called {twice[0]}. Give each function a name of its own.")
    for name in comma_separated(lower_is_better):
        turned = [metric for metric in custom if name in (metric.name, metric.name.removeprefix(COLUMN))]
        if not turned:
            raise StyleVisError(
                f"--lower-is-better is for a column or a function in --metrics, and {name} is neither."
            )
        turned[0].higher_is_better = False
    return list({metric.name: metric for metric in found}.values())


def columns_in(metrics: Iterable[Metric | None]) -> list[str]:
    return [metric.column for metric in metrics if isinstance(metric, ColumnMetric)]
