"""What `evaluate` and `correlate` share: the metrics' options, and a table's judge."""

import logging
from collections.abc import Mapping
from typing import Any

from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import judging
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.output_table import OutputTable
from stylevis.language.tokens import normalise
from stylevis.options import Settings
from stylevis.taxonomy import tags
from stylevis.taxonomy.consensus import consensus

log = logging.getLogger(__name__)


def metric_settings(given: Mapping[str, Any], tagged: str | None) -> Settings:
    """Return checked values for all the metrics' options. The entanglement defaults to a saved dataset's tag."""
    if tagged and not given.get("entanglement"):
        given = {**given, "entanglement": consensus(tags.tags(tagged)).get("meaning_entanglement")}
    return {
        name: value for metric in METRICS.values() for name, value in metric.options.settings(given).items()
    }


def saved_name(dataset: Dataset) -> str | None:
    return dataset.name if library.holds(dataset) else None


def borrowed_judge(table: OutputTable, judge: str | None) -> tuple[str | None, Info | None]:
    """Return a table's judge, and the dataset that lends it.

    Unless one is named, that is the user's only dataset in the table's language that has the table's target styles.
    """
    if judge in (None, judging.ENCODER) and not judging.lender_name(judge):
        wanted = set(map(normalise, table.target_styles)) - {"target"}
        lenders = [
            info.name
            for info in library.infos()
            if wanted
            and {info.language} == set(table.languages)
            and wanted <= set(map(normalise, info.styles))
        ]
        if len(lenders) == 1:
            log.warning(
                "The judge is borrowed from %s, which has these styles. --judge names another.", lenders[0]
            )
            judge = f"{judge}:{lenders[0]}" if judge else lenders[0]
        elif judge:
            raise StyleVisError(
                f"A table has no train split. Name a dataset to learn from, as --judge {judge}:NAME."
            )
        elif lenders:
            log.warning("Any of these could lend a judge: %s. Give one to --judge.", listed(lenders))
    lender = judging.lender_name(judge)
    return judge, library.info(lender) if lender else None
