"""Tags as a YAML or JSON file for git: sorted, with no times in it, so that a diff shows only what changed."""

import json
from collections.abc import Iterable
from typing import Any

import yaml

from stylevis import files, tags, taxonomy
from stylevis.datasets.readers.decoding import decode
from stylevis.errors import StyleVisError
from stylevis.taxonomy import Answer

FORMAT = 1
MAX_BYTES = 10_000_000


def export(datasets: Iterable[str], as_json: bool = False) -> str:
    """People's tags. The starting values come with StyleVis, and are left out."""
    held = {
        dataset: {
            author: {
                name: {"value": a.value or taxonomy.UNKNOWN, "note": a.note} if a.note else a.value
                for name, a in answers.items()
            }
            for author, answers in sorted(stored.items())
        }
        for dataset in sorted(datasets)
        if (stored := tags.stored(dataset))
    }
    document = {"format": FORMAT, "datasets": held}
    if as_json:
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=100)


def merge(content: bytes, name: str, only: str | None = None) -> int:
    """Take in a file's answers, all or none, and keep any that it does not mention. Returns how many changed."""
    changes = {}
    for dataset, authors in _mapping(_document(content, name).get("datasets"), name, "datasets").items():
        for author, answers in _mapping(authors, name, dataset).items():
            place = f"{dataset} > {author}"
            entries = _mapping(answers, name, place)
            try:
                given = {key: taxonomy.check(key, _answer(value)) for key, value in entries.items()}
                if only in (None, dataset):
                    changes[files.check_name(dataset), tags.check_author(author)] = given
            except StyleVisError as error:
                raise StyleVisError(f"{name}, under {place}: {error} Nothing was imported.") from error
    return tags.save_all(changes)


def _document(content: bytes, name: str) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise StyleVisError(
            f"{name} is larger than {MAX_BYTES:,} bytes, which no tags file is. Check the file."
        )
    text = decode(content, name, None)[0]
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


def _answer(entry: Any) -> Answer:
    value, note = (entry.get("value"), entry.get("note")) if isinstance(entry, dict) else (entry, "")
    if isinstance(value, list | dict) or isinstance(note, list | dict):
        raise StyleVisError("A value or note must be a single text.")
    return Answer(None if value is None else str(value), str(note or ""))
