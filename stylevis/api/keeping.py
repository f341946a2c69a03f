"""The systems that have been scored on a dataset."""

from collections.abc import Sequence

import pandas as pd

from stylevis.api.datasets import Data, two_styles
from stylevis.api.result import Part, Plain, Result
from stylevis.errors import counted
from stylevis.evaluation import kept_by_0_1, kept_systems


def systems(
    data: Data,
    *,
    rename: tuple[str, str] | None = None,
    remove: str | None = None,
    labels: Sequence[str] | None = None,
) -> Result:
    """List a dataset's kept systems, after renaming or removing one on every set of rows."""
    info = two_styles(data, labels).info
    if rename:
        for entry in kept_systems.find(info, rename[0]):
            kept_systems.rename(info, entry, rename[1])
    if remove is not None:
        for entry in kept_systems.find(info, remove):
            kept_systems.remove(info, entry)
    kept = [
        {"name": entry.name, "rows": entry.rows, "added": entry.added, "metrics": list(entry.settings)}
        for entry in kept_systems.entries(info)
        if not entry.is_baseline
    ]
    parts: list[Part] = [
        f"{info.name} has {counted(len(kept), 'kept system')}. `stylevis evaluate --kept` sets them side by side."
    ]
    if kept:
        parts.append(
            pd.DataFrame(
                {"name": each["name"], "rows": each["rows"], "added": each["added"][:10]} for each in kept
            )
        )
    if old := kept_by_0_1.stored(info):
        parts += ["Scored by StyleVis 0.1.0:", kept_by_0_1.table(old)]
    return Plain({"systems": kept, "earlier": list(map(vars, old))}, parts)
