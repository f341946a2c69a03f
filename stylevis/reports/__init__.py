"""A dataset's measurements and tags as a document: HTML, a Hugging Face card, LaTeX or JSON."""

from collections.abc import Callable

from stylevis.errors import StyleVisError, listed, printable_json
from stylevis.reports import card, dataset_tables, page
from stylevis.reports.contents import Contents

__all__ = ["FORMATS", "Contents", "renderer"]


def _json(contents: Contents) -> str:
    info = contents.measured.info
    document = {
        "format": 1,
        **contents.measured.to_json(),
        "kind": info.kind,
        "language": info.language,
        "licence": info.credit.licence or None,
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
