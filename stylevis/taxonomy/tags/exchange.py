"""Tags as a YAML or JSON file for git: sorted, with the times apart, so that a diff shows what changed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import yaml

from stylevis import taxonomy
from stylevis.datasets.readers.decoding import plain_text
from stylevis.errors import StyleVisError
from stylevis.taxonomy import Answer, tags
from stylevis.taxonomy.tags import merging

FORMAT = 1
MAX_BYTES = 10_000_000


def export(datasets: Iterable[str], as_json: bool = False) -> str:
    """Return people's tags, with a withdrawn one as `unknown`. The starting values come with StyleVis."""
    held: dict[str, dict[str, Any]] = {}
    times: dict[str, dict[str, Any]] = {}
    for dataset in sorted(datasets):
        for author, edits in sorted(tags.by_author(dataset).items()):
            standing, saved_at = tags.answers_after(edits), {edit.property: edit.time for edit in edits}
            names = [name for name in taxonomy.PROPERTIES if name in saved_at]
            held.setdefault(dataset, {})[author] = {
                name: _entry(standing.get(name, Answer())) for name in names
            }
            times.setdefault(dataset, {})[author] = {name: saved_at[name] for name in names}
    document = {"format": FORMAT, "datasets": held, "times": times}
    if as_json:
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=100)


def merge(
    content: bytes, name: str, only: str | None = None, overwrite: bool = False
) -> merging.ImportReport:
    """Take in a file's answers, or none if it has a fault. Of two that differ the newer stands, unless `overwrite`."""
    offers = _offers(_document(content, name), name)
    known = tags.taggable()
    in_file = list(dict.fromkeys(offer.dataset for offer in offers))
    wanted = [dataset for dataset in in_file if dataset in known and only in (None, dataset)]
    outcome = merging.merge([offer for offer in offers if offer.dataset in wanted], overwrite)
    outcome.unknown_datasets = [dataset for dataset in in_file if dataset not in known]
    outcome.other_datasets = [dataset for dataset in in_file if dataset in known and dataset not in wanted]
    return outcome


def _offers(document: dict[str, Any], name: str) -> list[merging.Offer]:
    offers = []
    all_times = _mapping(document.get("times") or {}, name, "times")
    for dataset, authors in _mapping(document.get("datasets"), name, "datasets").items():
        dataset_times = _mapping(all_times.get(dataset, {}), name, f"times > {dataset}")
        for author, answers in _mapping(authors, name, dataset).items():
            place = f"{dataset} > {author}"
            entries = _mapping(answers, name, place)
            own_times = _mapping(dataset_times.get(author, {}), name, f"times > {place}")
            try:
                given = {key: taxonomy.check(key, _answer(value)) for key, value in entries.items()}
                tags.changes({}, given)  # refuses answers that rule each other out
                times = {key: _time(value) for key, value in own_times.items()}
                offers.append(merging.Offer(dataset, tags.check_author(author), given, times))
            except StyleVisError as error:
                raise StyleVisError(f"{name}, under {place}: {error} Nothing was imported.") from error
    return offers


def _document(content: bytes, name: str) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise StyleVisError(
            f"{name} is larger than {MAX_BYTES:,} bytes, which no tags file is. Check the file."
        )
    text = plain_text(content, name)
    try:
        # The base loader leaves every value a string, so `yes` and `2010` stay as typed.
        document = json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, yaml.BaseLoader)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise StyleVisError(
            f"{name} is not valid YAML or JSON: {' '.join(str(error).split())}. Correct it."
        ) from error
    version = str(_mapping(document, name, "the top").get("format"))
    if version != str(FORMAT):
        advice = "Upgrade StyleVis" if version.isdecimal() else f"Start it with `format: {FORMAT}`"
        raise StyleVisError(f"{name} is not a tags file of format {FORMAT}. {advice}.")
    return dict(document)


def _mapping(value: Any, name: str, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise StyleVisError(
            f"{name}: expected names with values under {place}. Export some tags to see the layout."
        )
    return value


def _time(written: Any) -> str:
    """Return the time in the database's form, in which times compare as texts."""
    with suppress(ValueError, OverflowError):
        if (time := datetime.fromisoformat(str(written))).tzinfo:
            return time.astimezone(UTC).isoformat(timespec="seconds")
    raise StyleVisError(
        f"{written!r} is not a time with a zone. Write it like 2026-01-31T09:30:00+00:00, or leave it out."
    )


def _entry(answer: Answer) -> dict[str, str] | str:
    if answer.note:
        return {"value": answer.value or taxonomy.UNKNOWN, "note": answer.note}
    return answer.value or taxonomy.UNKNOWN


def _answer(entry: Any) -> Answer:
    if not isinstance(entry, dict):
        entry = {"value": entry}
    value, note = entry.get("value"), entry.get("note")
    if isinstance(value, list | dict) or isinstance(note, list | dict):
        raise StyleVisError("A value or note must be a single text.")
    return Answer(None if value is None else str(value), str(note or ""))
