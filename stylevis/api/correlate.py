"""Which metric to trust: each one's correlation with people's ratings."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from stylevis import progress
from stylevis.api.result import Result
from stylevis.api.scoring_options import borrowed_judge, metric_settings
from stylevis.datasets.conditions import Where
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import correlation, custom_metrics, output_table
from stylevis.evaluation.custom_metrics import Wanted
from stylevis.evaluation.metrics import named
from stylevis.evaluation.output_table import OutputTable, TableOptions
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.options import refuse_unknown

log = logging.getLogger(__name__)


@dataclass(repr=False)
class Correlated(Result):
    table: pd.DataFrame  # a row for each metric, the best first, and one for the raters' own agreement


@progress.shown()
def correlate(
    data: str | os.PathLike[str] | pd.DataFrame,
    *,
    human: str | Sequence[str],
    output: str | None = None,
    metrics: Wanted | None = None,
    lower_is_better: str | Iterable[str] = (),
    judge: str | None = None,
    where: Where = (),
    **options: Any,
) -> Correlated:
    """Measure how well each metric follows people's ratings.

    The `options` are the table's, such as `source=`, and the metrics'. In Python, a metric may be a function.

    Args:
        data: A table with a row for each rated output, or for each rating.
        human: A column of ratings.
        output: The column of outputs.
        metrics: Such as meaning,entailment, or a numeric column.
        judge: A dataset, encoder:DATASET or a Hugging Face classifier, to judge the style.
    """
    refuse_unknown(options, [*TableOptions.model_fields, *metric_settings({}, None)])
    reading = TableOptions(**TableOptions.settings(options))
    read = output_table.only_table(data, reading)
    raters = list(dict.fromkeys([human] if isinstance(human, str) else human))
    table, outputs, ratings = _rated(OutputTable.of(read, reading, output).select(where), raters)
    columns = [column for column in read.cells if column not in raters]
    chosen = (
        named(correlation.USUAL)
        if metrics is None
        else custom_metrics.resolve(metrics, columns, lower_is_better)
    )
    scores = {
        column: output_table.numbers(read, column, "metrics").groupby(outputs).mean().tolist()
        for column in custom_metrics.columns_in(chosen)
    }
    judge, lender = borrowed_judge(table, judge)
    rows = Rows(
        table.dataset(judge, lender),
        judge=judge,
        settings=metric_settings(options, lender.name if lender else None),
    )
    system = System("rated", table.roles["output"].tolist(), columns=scores)
    systems = table.roles["system"].tolist() if "system" in table.roles else None
    measured = correlation.correlate(rows, system, ratings, chosen, systems)
    parts = [measured.verdict, measured.table, *measured.notes, f"Signature: {measured.signature}"]
    return Correlated(measured.to_dict(), parts, measured.table)


def _rated(table: OutputTable, raters: list[str]) -> tuple[OutputTable, pd.Series, np.ndarray]:
    """Return a row for each rated output, the number of each line's output, and a column of ratings for each rater."""
    file = table.table.file
    if "output" not in table.roles:
        raise StyleVisError(
            f"{file} has no column 'output'. Give --output one of: {listed(table.table.cells)}."
        )
    if not table.references.shape[1]:
        log.warning(
            "With no column of references, a metric that needs them compares an output with its source."
        )
        table = replace(table, references=table.roles[["source"]])
    ratings = pd.concat(
        [output_table.numbers(table.table, rater, "human") for rater in raters], axis="columns"
    )
    is_usable = ratings.loc[table.roles.index].notna().any(axis="columns") & table.references.notna().any(
        axis="columns"
    )
    if not is_usable.all():
        log.warning(
            "Left out, for a blank rating or reference: lines %s.", listed(is_usable.index[~is_usable], 10)
        )
    table = table.only(is_usable.index[is_usable])
    if (count := len(table.roles.drop_duplicates())) < correlation.FEWEST_OUTPUTS:
        raise StyleVisError(
            f"{file} has {count} rated outputs, and a correlation needs {correlation.FEWEST_OUTPUTS}. Add more."
        )
    outputs, by_rater = correlation.one_row_for_each_output(table.roles, ratings.loc[table.roles.index])
    if count < len(outputs):
        log.warning(
            "%s rows rate %s outputs. Each counts once, with its mean rating.",
            f"{len(outputs):,}",
            f"{count:,}",
        )
    return table.only(outputs.drop_duplicates().index), outputs, by_rater
