"""How well a metric has followed people's overall ratings. `benchmarks.ratings --write` measures the table."""

import csv
from pathlib import Path

from stylevis.evaluation.rows import Rows
from stylevis.language.tokens import words

TABLE = Path(__file__).with_suffix(".tsv")
# A task is known by a word in the name of either of its styles.
TASKS = {
    "detoxification": {"toxic", "detoxified", "nontoxic", "non-toxic", "offensive", "inoffensive"},
    "sentiment transfer": {"positive", "negative"},
    "simplification": {"simple", "simplified", "complex"},
}


def _nearest(metric: str, rows: Rows) -> tuple[dict[str, str] | None, bool]:
    """Return the metric's record on the same task, or else in the same language; and whether both are the same."""
    style_words = set(words(" ".join(rows.dataset.info.styles).replace("_", " ")))
    task = next((task for task, names in TASKS.items() if names & style_words), None)
    with TABLE.open(encoding="utf-8") as file:
        records = [record for record in csv.DictReader(file, delimiter="\t") if record["metric"] == metric]

    def nearness(record: dict[str, str]) -> tuple[bool, bool]:
        return record["task"] == task, record["language"] == rows.language

    nearest = max((record for record in records if any(nearness(record))), key=nearness, default=None)
    return nearest, bool(nearest and all(nearness(nearest)))


def has_done_better(metric: str, other: str, rows: Rows) -> bool:
    """Say whether a metric has followed people on this task and language beyond the other's 95% interval."""
    (first, is_tested), (second, is_other_tested) = _nearest(metric, rows), _nearest(other, rows)
    if not (first and second and is_tested and is_other_tested):
        return False
    return float(first["by_row"]) > float(second["high"])


def sentence(metric: str, rows: Rows) -> str:
    nearest, is_tested = _nearest(metric, rows)
    untested = "It is untested against people on this task and language."
    if nearest is None:
        return untested
    record = (
        f"On {nearest['set']} ({nearest['task']}, {nearest['language']}) it followed people at a Spearman of "
        f"{nearest['by_row']} by row and {nearest['by_system']} by system."
    )
    return record if is_tested else f"{untested} {record}"
