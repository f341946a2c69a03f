"""The metrics. A new one is a subclass of `Metric` in a file of this folder."""

import re
from collections.abc import Iterable

from stylevis import registry
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation.metric import Metric

METRICS: dict[str, Metric] = {
    name: metric() for name, metric in registry.subclasses(__name__, Metric, "name").items()
}


def key_of(title: str) -> str:
    return re.sub(r"[\s-]+", "_", title.strip().lower())


def named(names: Iterable[str]) -> list[Metric]:
    """Return the metrics with these names or titles, each followed by its parts."""
    wanted = list(dict.fromkeys(map(key_of, names)))
    if unknown := [name for name in wanted if name not in METRICS]:
        raise StyleVisError(f"There is no metric {listed(unknown)}. Choose from: {listed(METRICS, 50)}.")
    parts = [part for name in wanted for part, metric in METRICS.items() if name in (part, metric.part_of)]
    return [METRICS[name] for name in dict.fromkeys(parts)]
