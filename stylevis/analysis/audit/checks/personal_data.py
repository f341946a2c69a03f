"""E-mail addresses and telephone numbers. Names and street addresses are not detected."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from stylevis.analysis.audit.check import Audited, Fault, Outcome, RowCheck
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted

PATTERN = "|".join(
    [
        r"[\pL0-9_]@[\pL0-9-]+(?:\.[\pL0-9-]+)*\.\pL{2,}",
        r"[a-z0-9_] @ [a-z0-9-]+ ?\. ?(?:com|org|net|edu|gov)\b",  # once tokenised
        r"(?:\([2-9][0-9]{2}\) ?|\b[2-9][0-9]{2}[-.])[0-9]{3}[-.][0-9]{4}\b",
        r"\b(?:[2-9][0-9]{2} [0-9]{3} [0-9]{4}|0[1-9][0-9]{1,3}[ -][0-9]{3,4}[ -][0-9]{4})\b",
        r"(?:^|[^\w+])\+[1-9][0-9]{0,2}(?:[ .-]?\(?[0-9]\)?){8,12}\b",
    ]
)


_WHAT = "an e-mail address or a telephone number"


class PersonalData(RowCheck):
    kind = "personal_data"
    title = "Personal data"
    remedy = "Remove personal data"
    rank = 9

    def faults(self, audited: Audited) -> Iterator[Fault]:
        advice = "A release would publish it, and a model can memorise it. Replace it in your files, or drop the rows."
        return audited.matching(PATTERN, _WHAT, advice)

    def _in_metadata(self, audited: Audited) -> Iterator[Fault]:
        dataset = audited.dataset
        advice = (
            "A release would publish it. The repair keeps these rows, and puts a number in each such cell."
        )
        columns = [*dataset.info.own_columns, "group"] if dataset.has_groups else dataset.info.own_columns
        return audited.matching(PATTERN, _WHAT, advice, columns)

    def find(self, audited: Audited) -> Outcome:
        in_metadata = self.findings(audited, self._in_metadata(audited))
        return Outcome(
            [*super().find(audited).findings, *(replace(each, drops_rows=False) for each in in_metadata)]
        )

    def repair(self, audited: Audited) -> tuple[Audited, str]:
        """Replace each flagged metadata cell by a number, the same for equal cells, so that groups stay intact."""
        rows, count = audited.dataset.rows.copy(), 0
        for fault in (fault for fault in self._in_metadata(audited) if fault.rows.any()):
            numbers = pd.factorize(rows.loc[fault.rows, fault.column])[0]
            rows.loc[fault.rows, fault.column] = [f"[removed {number + 1}]" for number in numbers]
            count += len(numbers)
        if not count:
            return audited, ""
        repaired = Dataset(audited.dataset.info, rows)
        return Audited(repaired), f"replaced personal data in {counted(count, 'cell')}"
