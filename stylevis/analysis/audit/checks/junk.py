"""Spreadsheet errors and garbled characters."""

from collections.abc import Iterator

import numpy as np

from stylevis.analysis.audit.check import Audited, Fault, RowCheck, called

_SPREADSHEET_ERROR = r"#(?:VALUE!|REF!|NAME\?|DIV/0!|NUM!|NULL!|N/A\b|ERROR!|SPILL!)"
_UNREADABLE = "[\N{REPLACEMENT CHARACTER}" + r"\x00-\x08\x0e-\x1f\x7f]"


class Junk(RowCheck):
    kind = "junk"
    title = "Junk"
    remedy = "Drop junk"
    is_usual = True
    rank = 2

    def faults(self, audited: Audited) -> Iterator[Fault]:
        from ftfy.badness import is_bad

        for name in audited.dataset.all_text_columns:
            column = audited.dataset.rows[name].fillna("")
            errors = column.str.contains(_SPREADSHEET_ERROR).to_numpy(bool)
            garbled = column.str.contains(_UNREADABLE).to_numpy(bool, copy=True)
            accented = ~column.str.isascii().to_numpy(bool)
            garbled[accented] |= np.fromiter(map(is_bad, column[accented]), bool)
            place = called(name)
            yield Fault(
                errors,
                f"with a spreadsheet error such as #VALUE! in {place}.",
                "Restore the texts from before they went through a spreadsheet, or drop the rows.",
                name,
            )
            yield Fault(
                garbled & ~errors,
                f"with garbled or unreadable characters in {place}.",
                "The text was decoded wrongly at some point. Add the file again with its encoding named, "
                "or drop the rows.",
                name,
            )
