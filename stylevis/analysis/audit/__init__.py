"""Auditing and repairing a dataset. The checks are in `checks/`."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stylevis import progress, registry
from stylevis.analysis.audit import alignment
from stylevis.analysis.audit.check import Audit, Audited, Check, RowCheck
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import ReadOptions, read_paths
from stylevis.errors import StyleVisError, counted, listed
from stylevis.runtime import results

Places = Collection[tuple[str, int]]  # files and lines
CHECKS: dict[str, Check] = {
    kind: check() for kind, check in registry.subclasses(f"{__name__}.checks", Check, "kind").items()
}
USUAL_REPAIRS = tuple(kind for kind, check in CHECKS.items() if check.is_usual)


def verdict(name: str, audit: Audit) -> str:
    """Return the audit's findings in one sentence."""
    if not audit.findings:
        return f"No check found anything wrong with {name}."
    kinds = Counter(CHECKS[finding.kind].title.lower() for finding in audit.findings)
    titles = [f"{title} ({count})" if count > 1 else title for title, count in kinds.items()]
    return f"{name} has {counted(len(audit.findings), 'finding')}: {', '.join(titles)}."


def find_faults(dataset: Dataset) -> Audit:
    def compute() -> Audit:
        audited, audit = Audited(dataset), Audit()
        checks = [check for check in CHECKS.values() if check.applies_to(dataset)]
        for done, check in enumerate(checks):
            progress.report("Checking the rows", done, len(checks))
            outcome = check.find(audited)
            audit.findings.extend(outcome.findings)
            if outcome.measured:
                audit.checks[check.kind] = outcome.measured
        return audit

    # Findings depend on files, lines, styles and extra columns, which the fingerprint leaves out.
    info = dataset.info
    columns = {
        column: int(pd.util.hash_pandas_object(dataset.rows[column]).sum()) for column in info.own_columns
    }
    key = results.key(info.fingerprint, info.styles, dataset.places, columns, list(CHECKS))
    return results.cached(Audit, key, compute)


def repairable(dataset: Dataset, audit: Audit) -> list[str]:
    """Return the kinds of finding that a repair would change."""
    return list(
        dict.fromkeys(each.kind for each in audit.findings if CHECKS[each.kind].can_repair(dataset, each))
    )


def repair(
    dataset: Dataset, name: str, kinds: Collection[str] = USUAL_REPAIRS, keep: Places = (), drop: Places = ()
) -> Dataset:
    """Return a copy of the dataset without those kinds of fault.

    `keep` and `drop` name rows by file and line, and override the checks.
    """
    if unknown := set(kinds) - set(CHECKS):
        raise StyleVisError(
            f"There is no repair named {listed(sorted(unknown))}. Choose from: {listed(CHECKS)}."
        )
    checks = [check for check in CHECKS.values() if check.kind in kinds and check.applies_to(dataset)]
    audited, done = Audited(dataset), []
    for check in checks:
        audited, summary = check.repair(audited)
        if summary:
            done.append(summary)
    row_checks = [check for check in checks if isinstance(check, RowCheck) and len(audited.dataset)]
    dropped, summaries = _to_drop(audited, row_checks, keep, drop)
    done += summaries
    if not done:
        raise StyleVisError(
            f"Repairing {listed(kinds) or 'nothing'} changes nothing in {dataset.name}, so no copy was saved."
        )
    info, rows = audited.dataset.info, audited.dataset.rows[~dropped]
    if info.scores:  # which do not hold for a text that was repaired
        texts = [
            pd.MultiIndex.from_frame(each[["line", *dataset.text_columns]]) for each in (rows, dataset.rows)
        ]
        rows = rows.assign(**{name: rows[name].where(texts[0].isin(texts[1])) for name in info.scores})
    styles = tuple(style for style in info.styles if dataset.paired or (rows["label"] == style).any())
    if rows.empty or len(styles) < 2:
        raise StyleVisError(f"Those repairs would leave nothing of {dataset.name} to compare. Choose fewer.")
    note = f"A copy of {dataset.name}, with {counted(len(rows), 'row')}: {'; '.join(done)}."
    # A line that was skipped has no place between rows that have since been dropped.
    skipped = tuple(replace(skip, texts=()) for skip in info.skipped)
    return Dataset.build(
        replace(info, name=name, corpus="", styles=styles, notes=(*info.notes, note), skipped=skipped), rows
    )


def _to_drop(
    audited: Audited, checks: Sequence[RowCheck], keep: Places, drop: Places
) -> tuple[np.ndarray, list[str]]:
    """Return a mask of the rows to drop, and a summary of each reason.

    All the checks see the same rows, so what is dropped is what the user was shown.
    """
    rows = audited.dataset.rows
    places = pd.MultiIndex.from_frame(rows[["file", "line"]])
    is_kept = places.isin(list(keep))
    flagged, summaries = np.zeros(len(rows), bool), []
    for check in checks:
        before = int((flagged & ~is_kept).sum())
        for fault in check.faults(audited):
            flagged |= fault.rows
        if count := int((flagged & ~is_kept).sum()) - before:
            summaries.append(f"dropped {counted(count, 'row')} ({check.kind})")
    if count := int((places.isin(list(drop)) & ~flagged).sum()):
        flagged |= places.isin(list(drop))
        summaries.append(f"dropped {counted(count, 'row')} by choice")
    if summaries and (kept := int((flagged & is_kept).sum())):
        summaries.append(f"kept {counted(kept, 'flagged row')} by choice")
    return flagged & ~is_kept, summaries


def read_files(name: str, paths: Sequence[Path], options: ReadOptions) -> Dataset:
    """Read the files as a dataset. With `realign`, pad the shorter file with blank lines and realign the two."""
    dataset = read_paths(name, paths, options)
    if not options.realign:
        return dataset
    found = alignment.realigned(dataset, lengths_may_differ=True)
    if found.unrelated:
        raise StyleVisError(
            f"The sides of {found.unrelated[0]} share too few words, at any offset, to be realigned. Put back the "
            "missing lines. If each file holds one label, use --labelled in place of --realign."
        )
    choices = dataset.info.choices | {
        "realigned": found.summary.strip().removeprefix("and ") or "no line had to move"
    }
    return Dataset.build(replace(dataset.info, skipped=found.skipped, choices=choices), found.rows)
