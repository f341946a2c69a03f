"""Rows whose tokens are those of another row: across splits, or within one."""

from collections.abc import Iterator

import pandas as pd

from stylevis.analysis.audit.check import Audited, Fault, RowCheck


def _keys(audited: Audited) -> pd.Series:
    return pd.util.hash_pandas_object(pd.DataFrame(audited.digests["hash"]), index=False)


class Leak(RowCheck):
    kind = "leak"
    title = "Leaks from train"
    remedy = "Drop leaked rows"
    is_usual = True
    rank = 3

    def faults(self, audited: Audited) -> Iterator[Fault]:
        keys = _keys(audited)
        splits = audited.dataset.rows["split"].to_numpy()
        in_train = keys.isin(keys[splits == "train"]).to_numpy()
        for split in ("test", "dev"):
            yield Fault(
                in_train & (splits == split),
                f"of {split} also in train.",
                f"A model can recall them, which flatters its {split} score. Drop them from {split}.",
            )


class Duplicate(RowCheck):
    kind = "duplicate"
    title = "Duplicates"
    remedy = "Drop duplicates"
    is_usual = True
    rank = 6

    def faults(self, audited: Audited) -> Iterator[Fault]:
        columns = ["split"] if audited.dataset.paired else ["split", "label"]
        rows = audited.dataset.rows[columns].assign(key=_keys(audited).to_numpy())
        yield Fault(
            rows.duplicated().to_numpy(),
            "repeating an earlier row of the same split.",
            "Repeats weigh more in every mean and in training. Keep one of each, unless their frequency matters.",
        )
