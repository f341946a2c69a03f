"""A dataset's measurements and tags as a document: HTML, a Hugging Face card, LaTeX or JSON."""

from collections.abc import Callable

from stylevis.charts import change_tables
from stylevis.errors import StyleVisError, listed, printable_json
from stylevis.reports import card, dataset_tables, page
from stylevis.reports.contents import TOP, Contents


def _changes(contents: Contents) -> dict[str, object] | None:
    if not contents.changes:
        return None
    inventory, styles = contents.changes.inventory, contents.dataset.info.usual_styles
    words = [each for side in (0, 1) for each in contents.changes.markers.of(side)[:TOP]]
    return {
        "edits": change_tables.edits(inventory.of("words")[:TOP] if inventory else []).to_dict("records"),
        "coverage": inventory.coverage if inventory else None,
        "words": change_tables.markers(words, styles)[["word", "style", "z", "counts"]].to_dict("records"),
    }


def _json(contents: Contents) -> str:
    info = contents.measured.info
    document = {
        "format": 1,
        **contents.measured.to_json(),
        "kind": info.kind,
        "language": info.language,
        "licence": info.credit.licence or None,
        "description": info.description or None,
        "faults": [
            {"kind": each.kind, "count": each.count, "message": each.message}
            for each in contents.audit.findings
        ],
        "changes": _changes(contents),
        "tags": {
            who: {name: vars(answer) for name, answer in own.items()} for who, own in contents.tags.items()
        },
        "citations": contents.citations,
    }
    return printable_json(document) + "\n"


FORMATS: dict[str, tuple[str, Callable[[Contents], str]]] = {
    ".html": ("HTML page", page.render),
    ".md": ("Dataset card", card.render),
    ".tex": ("LaTeX tables", dataset_tables.render),
    ".json": ("JSON", _json),
}


def renderer(suffix: str) -> Callable[[Contents], str]:
    if suffix.lower() not in FORMATS:
        raise StyleVisError(
            f"A report cannot be written as {suffix!r}. End the file's name in: {listed(FORMATS)}."
        )
    return FORMATS[suffix.lower()][1]
