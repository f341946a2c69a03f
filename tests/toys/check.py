"""An audit check for one word."""

from stylevis.analysis.audit.check import Fault, RowCheck


class Barna(RowCheck):
    kind = "barna"
    title = "Barnas"
    remedy = "Drop the barnas"

    def faults(self, audited):
        yield Fault(
            audited.dataset.rows["source"].str.contains("barna").to_numpy(), "with a barna.", "Drop them."
        )
