"""Getting corpora, taggers and pretrained models."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stylevis import migration
from stylevis.api.datasets import summary
from stylevis.api.result import Result
from stylevis.datasets import fetch as corpora
from stylevis.datasets.catalogue import CATALOGUE
from stylevis.datasets.dataset import Info
from stylevis.errors import PartlyDone, StyleVisError, counted
from stylevis.language import taggers
from stylevis.language.identify import check_language
from stylevis.progress import Progress, showing_progress, silent
from stylevis.runtime import pretrained
from stylevis.runtime.computation import Computation


@dataclass(frozen=True)
class Fetching(Computation[Info]):
    name: str
    origin: Path | None = None
    overwrite: bool = False

    @property
    def title(self) -> str:
        return f"Fetching {self.name}"

    def run(self, progress: Progress = silent) -> Info:
        return corpora.fetch(self.name, self.origin, self.overwrite, progress)


@dataclass(frozen=True)
class Downloading(Computation[Path]):
    model: str

    @property
    def title(self) -> str:
        return f"Downloading {self.model}"

    def run(self, progress: Progress = silent) -> Path:
        return pretrained.locate(self.model, progress)


@dataclass(repr=False)
class Fetched(Result):
    datasets: list[Info]

    def document(self) -> dict[str, Any]:
        return {"datasets": [summary(info) | vars(info.credit) for info in self.datasets]}

    def parts(self) -> Iterator[str]:
        for info in self.datasets:
            yield f"{info.name}: {counted(info.size, info.unit)}. {' '.join(info.notes)}"
            yield f"  Licence: {info.credit.licence}\n  Cite: {info.credit.citation}"
            for skip in info.skipped[:5]:
                yield f"  Skipped {skip.file}, line {skip.line}: {skip.reason}"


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
    fetched, failures = Fetched([]), []
    with showing_progress() as progress:
        if tagger:
            taggers.obtain(check_language(language), tagger, progress)
        if models:
            taggers.obtain("en", "spacy", progress)
            for model in pretrained.EVERY:
                Downloading(model).run(progress)
        if base:
            Downloading(base).run(progress)
        for name in names:
            try:
                fetched.datasets.append(
                    Fetching(name, Path(origin).expanduser() if origin else None, overwrite).run(progress)
                )
            except StyleVisError as error:  # one failure should not cost the others
                failures.append(str(error))
    if failures:
        raise PartlyDone("\n".join(failures), fetched)
    return fetched
