"""Is this dataset broken, and where? The checks, and the repairs that follow from them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from stylevis.analysis.audit import alignment, row_checks, shortcuts
from stylevis.analysis.audit.encoded import encode
from stylevis.analysis.audit.findings import KINDS, Audit, Finding
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.splits import seeded_splits
from stylevis.errors import StyleVisError, counted, listed
from stylevis.language.levelling import level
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
    for fault in row_checks.faults(dataset, encode(dataset)):
        where = np.flatnonzero(fault.rows)
        findings.append(Finding.at(fault.kind, rows, where, fault.message, fault.remedy, fault.column))
    if dataset.paired:
        progress("Checking the alignment", 1, 4)
        findings += alignment.findings(dataset)
    progress("Looking for artifacts", 2, 4)
    checks = {"artifact": shortcuts.artifact(dataset)}
    if dataset.has_groups:
        progress("Testing on unseen groups", 3, 4)
        checks["group_confound"] = shortcuts.group_confound(dataset)
    findings += [finding for check in checks.values() for finding in check.findings]
    findings.sort(key=lambda finding: list(KINDS).index(finding.kind))
    return Audit(findings, {kind: check.measured for kind, check in checks.items()})


def repairable(dataset: Dataset, audit: Audit) -> list[str]:
    """The kinds of finding that a repair would change. Nothing mends shuffled sides, or splits drawn by group."""
    kinds = dict.fromkeys(f.kind for f in audit.findings if f.kind != "misaligned" or f.offset)
    if "group_confound" in kinds and (dataset.rows["split"] == seeded_splits(dataset.rows)).all():
        del kinds["group_confound"]
    return list(kinds)


def realign(dataset: Dataset) -> Dataset:
    """For files of unequal length, which were read with blank lines at the end of the shorter."""
    found = alignment.realigned(dataset)
    if found.unrelated:
        raise StyleVisError(
            f"The sides of {found.unrelated[0]} share too few words, at any offset, to be realigned. Put back "
            "the missing lines. If each file holds one label, pass --labelled in place of --realign."
        )
    choices = dataset.info.choices | {"realigned": found.summary or "no line had to move"}
    return Dataset.build(replace(dataset.info, skipped=found.skipped, choices=choices), found.rows)


def repair(dataset: Dataset, name: str, kinds: Collection[str] = USUAL_REPAIRS) -> Dataset:
    """A copy without those kinds of fault. Rows keep the lines that they had in the user's file."""
    if unknown := set(kinds) - set(REPAIRS):
        raise StyleVisError(
            f"There is no repair called {listed(sorted(unknown))}. Choose from: {listed(REPAIRS)}."
        )
    rows, info, done = dataset.rows, dataset.info, []
    if "misaligned" in kinds and dataset.paired:
        found = alignment.realigned(dataset)
        if found.unrelated:
            raise StyleVisError(
                f"The sides of {found.unrelated[0]} are unrelated at every offset, which no repair can mend, so "
                "no copy was saved. Restore their order, or leave realigning out of the repairs."
            )
        rows, info = found.rows, replace(info, skipped=found.skipped)
        done.append(found.summary)
    if "artifact" in kinds:
        typed = rows[dataset.all_text_columns]
        levelled = typed.map(level, na_action="ignore")
        rows = rows.assign(**levelled)
        if count := int((levelled.fillna("") != typed.fillna("")).any(axis="columns").sum()):
            done.append(f"levelled {counted(count, 'row')}")
    if "group_confound" in kinds and dataset.has_groups:
        splits = seeded_splits(rows)
        if count := int((splits != rows["split"]).sum()):
            done.append(f"moved {counted(count, 'row')} to another split")
        rows = rows.assign(split=splits)
    moved = Dataset(info, rows.reset_index(drop=True))
    keep, faults = np.ones(len(moved), bool), row_checks.faults(moved, encode(moved))
    for kind in (kind for kind in REPAIRS if kind in kinds):
        before = keep.sum()
        for fault in (fault for fault in faults if fault.kind == kind):
            keep &= ~fault.rows
        if count := int(before - keep.sum()):
            done.append(f"dropped {counted(count, 'row')} ({kind})")
    if not any(done):
        raise StyleVisError(
            f"Repairing {listed(kinds)} changes nothing in {dataset.name}, so no copy was saved."
        )
    rows = moved.rows[keep]
    styles = tuple(style for style in info.styles if dataset.paired or (rows["label"] == style).any())
    if rows.empty or len(styles) < 2:
        raise StyleVisError(f"Those repairs would leave nothing of {dataset.name} to compare. Choose fewer.")
    note = f"A copy of {dataset.name}, with {counted(len(rows), 'row')}: {'; '.join(filter(None, done))}."
    # A line that was skipped has no place between rows that have since been dropped.
    skipped = tuple(replace(skip, texts=()) for skip in info.skipped)
    return Dataset.build(
        replace(info, name=name, styles=styles, notes=(*info.notes, note), skipped=skipped), rows
    )
