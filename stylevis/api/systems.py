"""The systems that have been scored on a dataset."""

import pandas as pd

from stylevis.api.datasets import Data, Pair, two_styles
from stylevis.api.result import Part, Result
from stylevis.errors import counted
from stylevis.evaluation import kept_systems


def systems(
    data: Data,
    *,
    rename: tuple[str, str] | None = None,
    remove: str | None = None,
    labels: Pair | None = None,
) -> Result:
    """List, rename or remove the systems that were scored on a dataset.

    Args:
        rename: A system's name, and its new one.
        remove: A system to remove, with its outputs.
    """
    dataset = two_styles(data, labels)
    info = dataset.info
    if rename:
        for entry in kept_systems.find(info, rename[0]):
            kept_systems.rename(info, entry, rename[1])
    if remove is not None:
        for entry in kept_systems.find(info, remove):
            kept_systems.remove(info, entry)
    every = [(entry, rows) for rows, group in kept_systems.groups(dataset).items() for entry in group.entries]
    kept = [
        {
            "name": entry.name,
            "rows": rows,
            "added": entry.added,
            "metrics": list(entry.settings),
            "note": entry.note,
        }
        for entry, rows in sorted(every, key=lambda each: each[0].added)
        if not entry.is_baseline
    ]
    parts: list[Part] = [
        f"{info.name} has {counted(len(kept), 'kept system')}. `stylevis evaluate --kept` sets them side by side."
    ]
    if kept:
        table = pd.DataFrame(kept)[["name", "rows", "added"]]
        parts.append(table.assign(added=table["added"].str[:10]))
    parts += [f"{each['name']}: {each['note']}" for each in kept if each["note"]]
    return Result({"systems": kept}, parts)
