"""A dataset's tags in the taxonomy."""

import getpass
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stylevis import files
from stylevis.api.result import Part, Result
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted
from stylevis.progress import tell
from stylevis.taxonomy import PROPERTIES, Answer, exchange, tags
from stylevis.taxonomy.consensus import verdicts
from stylevis.taxonomy.exchange import ImportReport
from stylevis.taxonomy.starting import Tags


@dataclass(repr=False)
class Tagged(Result):
    table: pd.DataFrame  # each property, with the values that it allows and everybody's answers


def _table(by_author: Mapping[str, Tags]) -> pd.DataFrame:
    rows = []
    for key, question in PROPERTIES.items():
        answers = [
            f"{given[key].value or 'unknown'} ({who})" for who, given in by_author.items() if key in given
        ]
        rows.append((key, " | ".join(question.values) or "any text", "; ".join(answers)))
    return pd.DataFrame(rows, columns=["property", "allowed", "answers"])


def tag(
    data: str | Dataset,
    values: Mapping[str, str] | None = None,
    *,
    by: str | None = None,
    note: Mapping[str, str] | None = None,
    undo: bool = False,
    history: bool = False,
    export: str | os.PathLike[str] | None = None,
    import_from: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **properties: str,
) -> Tagged:
    """Show or set a dataset's taxonomy tags.

    In Python, a property may be a keyword, as in `tag("bible", stability="stable")`.

    Args:
        values: Answers, as PROPERTY=VALUE. The value `unknown` clears one.
        by: The author. By default, your login name.
        note: A note on an answer, as PROPERTY=TEXT.
        undo: Take back the author's last change.
        history: List every change.
        export: Write the dataset's tags to this .yaml or .json file.
        import_from: Take in the dataset's tags from such a file.
        overwrite: On import, take the file's answers over newer ones. On export, replace the file.
    """
    name = data.name if isinstance(data, Dataset) else data
    tags.check_taggable(name)
    answers, notes = {**(values or {}), **properties}, dict(note or {})
    if overwrite and not (import_from or export):
        raise StyleVisError(
            "There is nothing to overwrite. --overwrite is for an import or an export. Add --import FILE or "
            "--export FILE, or leave it out."
        )
    if export:
        files.check_writable([Path(export).expanduser()], overwrite)
    imported = _import(Path(import_from).expanduser(), name, overwrite) if import_from else None
    if undo or answers or notes:
        author = tags.check_author(getpass.getuser() if by is None else by)
        if undo and not tags.undo(name, author):
            raise StyleVisError(f"{author} has no change to {name} to undo. Check the author's name.")
        before = {key: tags.stored_by(name, author).get(key, Answer()) for key in answers | notes}
        tags.save(
            name,
            author,
            {
                key: Answer(answers.get(key, was.value), notes.get(key, was.note))
                for key, was in before.items()
            },
        )
    if export:
        files.write_text(
            Path(export).expanduser(), exchange.export([name], as_json=Path(export).suffix == ".json")
        )
    by_author = tags.tags(name)
    document: dict[str, Any] = {"tags": {}, "notes": {}, "consensus": verdicts(by_author)}
    for who, given in by_author.items():
        document["tags"][who] = {key: answer.value for key, answer in given.items() if answer.value}
        document["notes"][who] = {key: answer.note for key, answer in given.items() if answer.note}
    if imported:
        document["import"] = imported
    table = _table(by_author)
    parts: list[Part] = [name, table]
    if history:
        document["history"] = changes = tags.history(name)
        parts = [f"{name}: {counted(len(changes), 'change')}", pd.DataFrame(map(vars, changes))]
    return Tagged(document, parts, table)


def _import(file: Path, name: str, overwrite: bool) -> ImportReport:
    imported = exchange.merge(file.read_bytes(), file.name, name, overwrite)
    tell("\n".join([imported.summary(), *imported.details()]))
    if imported.kept or imported.conflicts:
        tell("To take the file's answers, import it again with --overwrite.")
    return imported
