"""Is this dataset broken, and where? The checks, and the repairs that follow from them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from stylevis.datasets.dataset import Dataset
from stylevis.datasets.splits import seeded_splits
from stylevis.errors import StyleVisError, listed
from stylevis.language.levelling import level
from stylevis.measures.audit import alignment, row_checks, shortcuts
from stylevis.measures.audit.encoded import encode
from stylevis.measures.audit.findings import KINDS, Audit, Finding
from stylevis.progress import Progress, silent

__all__ = ["KINDS", "REPAIRS", "USUAL_REPAIRS", "Audit", "Finding", "inspect", "repair", "repairable"]

REPAIRS = {
    "misaligned": "Realign the sides",
    "junk": "Drop junk",
    "leak": "Drop leaked rows",
    "duplicate": "Drop duplicates",
    "identical": "Drop identical pairs",
    "length_outlier": "Drop odd lengths",
    "artifact": "Level case, spacing and quotes",
    "group_confound": "Split again by group",
}
USUAL_REPAIRS = ("misaligned", "junk", "leak", "duplicate")


def inspect(dataset: Dataset, progress: Progress = silent) -> Audit:
    rows, findings = dataset.rows, []
    progress("Reading the rows", 0, 4)
    sides = encode(dataset)
    for fault in row_checks.faults(dataset, sides):
        findings.append(Finding.at(fault.kind, rows, np.flatnonzero(fault.rows), fault.message, fault.remedy))
    if dataset.paired:
        progress("Checking the alignment", 1, 4)
        findings += alignment.findings(rows, alignment.align(rows, *sides))
    progress("Looking for artifacts", 2, 4)
    checks = {"artifact": shortcuts.artifact(dataset)}
    if dataset.has_groups:
        progress("Testing on unseen groups", 3, 4)
        checks["group_confound"] = shortcuts.group_confound(dataset)
    findings += [check.finding for check in checks.values() if check.finding]
    findings.sort(key=lambda finding: list(KINDS).index(finding.kind))
    return Audit(findings, {kind: check.measured for kind, check in checks.items()})


def repairable(dataset: Dataset, audit: Audit) -> list[str]:
    """The kinds of finding that a repair would change. Nothing mends shuffled sides, or splits drawn by group."""
    kinds = dict.fromkeys(f.kind for f in audit.findings if f.kind != "misaligned" or f.offset)
    if "group_confound" in kinds and (dataset.rows["split"] == seeded_splits(dataset.rows)).all():
        del kinds["group_confound"]
    return list(kinds)


def repair(dataset: Dataset, name: str, kinds: Collection[str] = USUAL_REPAIRS) -> Dataset:
    """A copy without those kinds of fault. Rows keep the lines that they had in the user's file."""
    if unknown := set(kinds) - set(REPAIRS):
        raise StyleVisError(
            f"There is no repair called {listed(sorted(unknown))}. Choose from: {listed(REPAIRS)}."
        )
    rows = dataset.rows
    if "misaligned" in kinds and dataset.paired:
        rows = alignment.realigned(rows, alignment.align(rows, *encode(dataset)), dataset.reference_columns)
    if "artifact" in kinds:
        texts = ["source", *dataset.reference_columns] if dataset.paired else ["text"]
        rows = rows.assign(**{column: rows[column].map(level, na_action="ignore") for column in texts})
    if "group_confound" in kinds and dataset.has_groups:
        rows = rows.assign(split=seeded_splits(rows))
    moved = Dataset(dataset.info, rows.reset_index(drop=True))
    keep = np.ones(len(moved), bool)
    for fault in row_checks.faults(moved, encode(moved)):
        if fault.kind in kinds:
            keep &= ~fault.rows
    rows = moved.rows[keep]
    styles = tuple(style for style in dataset.info.styles if dataset.paired or (rows["label"] == style).any())
    if rows.empty or len(styles) < 2:
        raise StyleVisError(f"Those repairs would leave nothing of {dataset.name} to compare. Choose fewer.")
    note = f"A copy of {dataset.name} with {len(rows):,} of its {len(dataset):,} rows, repaired for: {listed(kinds)}."
    copy = Dataset.build(
        replace(dataset.info, name=name, styles=styles, notes=(*dataset.info.notes, note)), rows
    )
    if copy.info.fingerprint == dataset.info.fingerprint:
        raise StyleVisError(
            f"Repairing {listed(kinds)} changes nothing in {dataset.name}, so no copy was saved."
        )
    return copy
