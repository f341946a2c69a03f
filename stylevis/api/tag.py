"""A dataset's tags in the taxonomy."""

import getpass
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stylevis import files
from stylevis.api.result import Part, Result
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted
from stylevis.progress import tell
from stylevis.taxonomy import PROPERTIES, Answer, tags
from stylevis.taxonomy.consensus import verdicts
from stylevis.taxonomy.starting import Tags
from stylevis.taxonomy.tags import exchange
from stylevis.taxonomy.tags.merging import ImportReport


@dataclass(repr=False)
class Tagged(Result):
    name: str
    _tags: dict[str, Tags]
    _edits: list[tags.TagChange] | None
    _imported: ImportReport | None

    @property
    def table(self) -> pd.DataFrame:
        """Return each property, with the values that it allows and everybody's answers."""
        rows = []
        for key, question in PROPERTIES.items():
            answers = [
                f"{own[key].value or 'unknown'} ({who})" for who, own in self._tags.items() if key in own
            ]
            rows.append((key, " | ".join(question.values) or "any text", "; ".join(answers)))
        return pd.DataFrame(rows, columns=["property", "allowed", "answers"])

    def _said(self, what: str) -> dict[str, dict[str, str]]:
        return {
            who: {key: getattr(answer, what) for key, answer in own.items() if getattr(answer, what)}
            for who, own in self._tags.items()
        }

    def document(self) -> dict[str, Any]:
        consensus = {key: vars(verdict) for key, verdict in verdicts(self._tags).items()}
        document: dict[str, Any] = {
            "tags": self._said("value"),
            "notes": self._said("note"),
            "consensus": consensus,
        }
        if self._imported:
            document["import"] = asdict(self._imported)
        if self._edits is not None:
            document["history"] = list(map(vars, self._edits))
        return document

    def parts(self) -> Iterator[Part]:
        if self._edits is None:
            yield from (self.name, self.table)
        else:
            yield f"{self.name}: {counted(len(self._edits), 'change')}"
            yield pd.DataFrame(map(vars, self._edits))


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
        held = {key: tags.stored_by(name, author).get(key, Answer()) for key in answers | notes}
        tags.save(
            name,
            author,
            {key: Answer(answers.get(key, was.value), notes.get(key, was.note)) for key, was in held.items()},
        )
    if export:
        files.write_text(
            Path(export).expanduser(), exchange.export([name], as_json=Path(export).suffix == ".json")
        )
    return Tagged(name, tags.tags(name), tags.history(name) if history else None, imported)


def _import(file: Path, name: str, overwrite: bool) -> ImportReport:
    imported = exchange.merge(file.read_bytes(), file.name, name, overwrite)
    tell("\n".join([imported.summary(), *imported.details()]))
    if imported.kept or imported.conflicts:
        tell("To take the file's answers, import it again with --overwrite.")
    return imported
