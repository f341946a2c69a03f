"""A rough idea of how long training will take, before anything is loaded."""

import json
from collections.abc import Sequence
from contextlib import suppress

from stylevis import files, paths
from stylevis.models.gpt2.task import Task

_CHARACTERS_A_SECOND = 900  # GPT-2 with LoRA on two cores, until this machine's own speed is known
_FULL_SLOWDOWN = 3
_SCORING = 0.7  # the cost of scoring a pair, against training on it


def _speeds() -> dict[str, float]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((paths.cache() / "training" / "speeds.json").read_bytes()))
    return {}


def record(base: str, full: bool, characters: int, seconds: float) -> None:
    if seconds > 10:
        files.write_text(
            paths.cache() / "training" / "speeds.json",
            json.dumps(_speeds() | {f"{base}:{full}": characters / seconds}),
        )


def describe(task: Task, others: Sequence[Task], base: str, epochs: int, full: bool, test_pairs: int) -> str:
    sizes = [each.size for each in (task, *others)]
    lengths = [
        sum(each.rows("train", 500)[side].str.len().mean() for side in ("source", "target"))
        for each in (task, *others)
    ]
    own = lengths[0] * (sizes[0] * epochs + _SCORING * min(test_pairs, task.dataset.info.splits["test"]))
    characters = 2 * own + max(sizes) * sum(lengths) * epochs if others else own
    known = _speeds().get(f"{base}:{full}")
    minutes = characters / (known or _CHARACTERS_A_SECOND / (_FULL_SLOWDOWN if full else 1)) / 60
    duration = f"{minutes / 60:.1f} hours" if minutes > 100 else f"{max(1, round(minutes))} min"
    basis = "at the speed of your last run" if known else "for GPT-2 on two cores"
    return f"Training on {sizes[0]:,} pairs of {task.dataset.name} should take about {duration}, {basis}."
