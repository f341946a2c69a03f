"""Sources that are paired with another line's target."""

from dataclasses import replace

from stylevis.analysis.audit import alignment
from stylevis.analysis.audit.check import Audited, Check, Finding, Outcome
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError


class Misaligned(Check):
    kind = "misaligned"
    title = "Misalignment"
    remedy = "Realign the sides"
    is_usual = True
    rank = 1

    def applies_to(self, dataset: Dataset) -> bool:
        return dataset.paired

    def find(self, audited: Audited) -> Outcome:
        return Outcome(alignment.findings(audited.dataset))

    def can_repair(self, dataset: Dataset, finding: Finding) -> bool:
        return finding.offset is not None  # shuffled sides have none

    def repair(self, audited: Audited) -> tuple[Audited, str]:
        found = alignment.realigned(audited.dataset)
        if found.unrelated:
            raise StyleVisError(
                f"The sides of {found.unrelated[0]} are unrelated at every offset, which cannot be repaired, so "
                "no copy was saved. Restore their order, or leave realigning out of the repairs."
            )
        info = replace(audited.dataset.info, skipped=found.skipped)
        return Audited(Dataset(info, found.rows.reset_index(drop=True))), found.summary
