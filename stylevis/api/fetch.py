"""Getting corpora, taggers and pretrained models."""

import os
from dataclasses import dataclass
from pathlib import Path

from stylevis import migration, progress
from stylevis.api.datasets import summary
from stylevis.api.result import Result
from stylevis.datasets import fetch as corpora
from stylevis.datasets.catalogue import CATALOGUE
from stylevis.datasets.dataset import Info
from stylevis.errors import PartlyDone, StyleVisError, counted
from stylevis.language import taggers
from stylevis.language.identify import check_language
from stylevis.runtime import pretrained


@dataclass(repr=False)
class Fetched(Result):
    datasets: list[Info]


@progress.shown()
def fetch(
    *names: str,
    origin: str | os.PathLike[str] | None = None,
    models: bool = False,
    base: str | None = None,
    tagger: str | None = None,
    language: str = "en",
    overwrite: bool = False,
) -> Fetched:
    """Get corpora, taggers or pretrained models.

    Args:
        names: Corpora of the catalogue. By default, the public paired ones.
        origin: A folder to read in place of downloading.
        models: Get every pretrained model, for use offline.
        base: Get this one pretrained model.
        language: The language of the tagger's model.
    """
    if not (names or models or base or tagger):
        names = tuple(name for name, corpus in CATALOGUE.items() if corpus.urls and not corpus.large)
    migration.run()
    if tagger:
        taggers.obtain(check_language(language), tagger)
    if models:
        taggers.obtain("en", "spacy")
        for model in pretrained.EVERY:
            pretrained.locate(model)
    if base:
        pretrained.locate(base)
    infos, failures, parts = [], [], []
    for name in names:
        try:
            infos.append(corpora.fetch(name, Path(origin).expanduser() if origin else None, overwrite))
        except StyleVisError as error:  # one failure should not cost the others
            failures.append(str(error))
    for info in infos:
        parts.append(f"{info.name}: {counted(info.size, info.unit)}. {' '.join(info.notes)}")
        parts.append(f"  Licence: {info.credit.licence}\n  Cite: {info.credit.citation}")
        parts += [f"  Skipped {skip.file}, line {skip.line}: {skip.reason}" for skip in info.skipped[:5]]
    fetched = Fetched({"datasets": [summary(info) | vars(info.credit) for info in infos]}, parts, infos)
    if failures:
        raise PartlyDone("\n".join(failures), fetched)
    return fetched
