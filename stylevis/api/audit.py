"""Finding a dataset's faults, and repairing them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from stylevis import progress
from stylevis.analysis import audit as checks
from stylevis.analysis.audit.check import Audit, Finding
from stylevis.api.datasets import Data, filtered
from stylevis.api.result import Part, Result
from stylevis.charts import tables
from stylevis.datasets import library
from stylevis.datasets.conditions import Where
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted, listed
from stylevis.options import comma_separated
from stylevis.progress import tell

EXAMPLES_SHOWN = 6  # at the start of a shift, three on each side
Line = int | str


@dataclass(repr=False)
class AuditResult(Result):
    dataset: Dataset
    findings: pd.DataFrame
    _audit: Audit

    def flagged(self, kind: str) -> pd.DataFrame:
        """Return the rows of one kind of finding."""
        if kind not in checks.CHECKS:
            raise StyleVisError(f"There is no check called {kind}. Choose from: {listed(checks.CHECKS)}.")
        positions = {at for each in self._audit.findings if each.kind == kind for at in each.positions}
        return self.dataset.rows.iloc[sorted(positions)]

    def repaired(
        self,
        fix: str | Iterable[str] = checks.USUAL_REPAIRS,
        name: str | None = None,
        keep: Iterable[Line] = (),
    ) -> Dataset:
        """Return a copy without those kinds of fault, which is not saved.

        `keep` spares rows, by LINE or by FILE:LINE.
        """
        places = [self._place(str(each)) for each in keep]
        return checks.repair(
            self.dataset, name or f"{self.dataset.name[:70]}-clean", comma_separated(fix), places
        )

    def _place(self, given: str) -> tuple[str, int]:
        file, _, line = given.strip().rpartition(":")
        rows = self.dataset.rows
        files = list(rows["file"][rows["line"] == int(line)].unique()) if line.isdecimal() else []
        if file in files or (not file and len(files) == 1):
            return file or files[0], int(line)
        if files and not file:
            raise StyleVisError(f"Line {line} is in {listed(files)}. Say which, as in {files[0]}:{line}.")
        raise StyleVisError(
            f"{self.dataset.name} has no row at {given!r}. Give a LINE or a FILE:LINE of a finding."
        )


def _examples(dataset: Dataset, finding: Finding, texts: Iterable[str]) -> pd.DataFrame:
    columns = list(dict.fromkeys(["line", *texts, finding.column or "line"]))
    return dataset.rows.iloc[finding.positions[:EXAMPLES_SHOWN]][columns]


def _summary(dataset: Dataset, found: Audit) -> Iterator[Part]:
    yield f"{dataset.name}: {counted(len(found.findings), 'finding')}\n"
    for finding in found.findings:
        yield f"{finding.kind} ({finding.file}, line {finding.line:,}): {finding.message}\n  {finding.remedy}"
        if not dataset.info.offensive:
            yield _examples(dataset, finding, dataset.text_columns)
    for kind, measured in found.checks.items():
        if all(finding.kind != kind for finding in found.findings):
            yield f"No {kind} found. {measured}"


@progress.shown()
def audit(
    data: Data,
    *,
    where: Where = (),
    save_as: str | None = None,
    fix: str | Iterable[str] | None = None,
    keep: Iterable[Line] = (),
    overwrite: bool = False,
) -> AuditResult:
    """Find misalignment, leaks, junk, artifacts and other faults.

    Args:
        save_as: Also save a repaired copy, under this name.
        fix: The kinds of finding to repair in it. By default misaligned,junk,leak,duplicate.
        keep: A flagged row to spare, as LINE or FILE:LINE.
    """
    dataset = filtered(data, where)
    if save_as == dataset.name:
        raise StyleVisError("The original always stays. Give the copy another name.")
    if save_as:
        library.check_free(save_as, overwrite)
    elif fix or keep:
        tell(
            f"{'--fix' if fix else '--keep'} has no effect without --save-as, which names the repaired copy."
        )
    found = checks.find_faults(dataset)
    findings = [
        {key: value for key, value in vars(finding).items() if key not in ("positions", "twins")}
        | {"examples": _examples(dataset, finding, dataset.all_text_columns)}
        for finding in found.findings
    ]
    document = {"dataset": dataset.name, "findings": findings, "checks": found.checks}
    result = AuditResult(document, list(_summary(dataset, found)), dataset, tables.findings(found), found)
    if save_as:
        progress.report("Repairing")
        copy = result.repaired(checks.USUAL_REPAIRS if fix is None else fix, save_as, keep)
        library.save(copy, overwrite)
        tell(f"Saved {save_as}. {copy.info.notes[-1]}")
    return result
