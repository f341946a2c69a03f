"""Which metric to trust: each one's correlation with people's ratings."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stylevis import progress
from stylevis.api.evaluate import metric_names, metric_settings
from stylevis.api.result import Result
from stylevis.datasets import library
from stylevis.datasets.archives import read_files
from stylevis.datasets.readers import ReadOptions, formats
from stylevis.datasets.readers.formats import structured
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError
from stylevis.evaluation import correlation, rated
from stylevis.evaluation.metrics import named
from stylevis.evaluation.rows import Rows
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
    source: str | None = None,
    output: str | None = None,
    system: str | None = None,
    reference: str | None = None,
    target_style: str | None = None,
    metrics: str | Iterable[str] | None = None,
    judge: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    **options: Any,
) -> Correlated:
    """Measure how well each metric follows people's ratings.

    A column that is not named is looked for under its parameter's name. The `options` are the metrics'.

    Args:
        data: A table with a row for each rated output, or for each rating.
        human: A column of ratings.
        source: The column of sources.
        output: The column of outputs.
        system: The column of systems.
        reference: The column of references.
        target_style: The column of the styles that were meant.
        metrics: Such as meaning,entailment.
        judge: A dataset, or a Hugging Face classifier, to judge the style.
        language: A code such as en. By default it is worked out.
        encoding: Such as utf-8 or cp1252.
        separator: One character, or tab.
        sheet: The sheet of a workbook.
    """
    table = _table(data, ReadOptions(encoding=encoding, separator=separator, sheet=sheet))
    columns = {
        "source": source,
        "output": output,
        "system": system,
        "reference": reference,
        "target_style": target_style,
    }
    lender = library.load(judge) if judge and library.exists(judge) else None
    raters = list(dict.fromkeys([human] if isinstance(human, str) else human))
    found = rated.from_table(table, raters, columns, language, lender.info.styles if lender else None)
    if judge and found.dataset.paired:
        raise StyleVisError(
            f"A judge must know which of two styles each output was meant to be in. Give {table.file} a column "
            "target_style with two values, or leave out --judge."
        )
    rows = Rows(found.dataset, judge=judge, settings=metric_settings(options, lender))
    refuse_unknown(options, rows.settings)
    chosen = named(metric_names(metrics) or correlation.USUAL)
    for note in found.notes:
        log.warning(note)
    measured = correlation.correlate(rows, found.outputs, found.ratings, chosen, found.systems)
    parts = [measured.verdict, measured.table, *measured.notes, f"Signature: {measured.signature}"]
    return Correlated(measured.to_dict(), parts, measured.table)


def _table(data: str | os.PathLike[str] | pd.DataFrame, options: ReadOptions) -> Table:
    if not isinstance(data, str | os.PathLike):
        return structured.from_memory(data, "the table")
    tables = [
        table
        for name, content in read_files(Path(data).expanduser()).items()
        for table in formats.read(content, name, options)
    ]
    if len(tables) != 1:
        raise StyleVisError(
            f"{data} holds {len(tables)} tables. Give one file with a row for each rated output."
        )
    for skip in tables[0].skipped:
        log.warning("Skipped %s, line %s: %s", skip.file, skip.line, skip.reason)
    return tables[0]
