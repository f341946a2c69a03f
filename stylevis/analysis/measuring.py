"""Similarity, ablation and divergence for one dataset."""

from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import pandas as pd
import pyarrow as pa

from stylevis.analysis import features
from stylevis.analysis.ablation import Ablation, ablate, ceiling
from stylevis.analysis.divergence import Divergence, diverge
from stylevis.analysis.examples import Examples
from stylevis.analysis.extraction import feature_table
from stylevis.analysis.similarity import MEASURES, Similarity, pair_scores, summarise
from stylevis.datasets.catalogue import corpus_of
from stylevis.datasets.dataset import Dataset, Info
from stylevis.datasets.library import SavedDataset
from stylevis.errors import StyleVisError, listed
from stylevis.language.taggers import Tagger, obtain
from stylevis.progress import Progress, silent, within
from stylevis.published import PUBLISHED, Published
from stylevis.runtime import jobs, results
from stylevis.runtime.computation import Computation
from stylevis.runtime.results import Signature

PARTS = ("similarity", "ablation", "divergence")
PREVIEW_ROWS = 2000


@dataclass(frozen=True)
class Measurements:
    """A part that was not asked for, or does not apply, is None."""

    info: Info
    signature: Signature
    similarity: Similarity | None
    ablation: Ablation | None
    divergence: Divergence | None
    ceiling: float | None
    missing: dict[str, str]  # groups and features that cannot be computed, with the reason

    @property
    def missing_notes(self) -> list[str]:
        return features.missing_notes(self.missing)

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {
            "dataset": self.info.name,
            "signature": str(self.signature),
            "sample": self.signature.sample,
            "ceiling": self.ceiling,
            "splits": self.info.splits,
            "styles": list(self.info.styles),
            **dict.fromkeys(PARTS),
            "methods": {},
            "missing": self.missing,
        }
        if self.similarity:
            means = {split: asdict(means) for split, means in self.similarity.means.items()}
            document["similarity"] = dict.fromkeys(("all", *self.info.splits)) | means
        if self.ablation:
            document["methods"]["ablation"] = self.ablation.method
            document["ablation"] = dict.fromkeys(features.NAMES)
            for name, group in self.ablation.groups.items():
                document["ablation"][name] = asdict(group.score)
                if group.seen_groups:
                    document["ablation"][name]["seen_groups"] = asdict(group.seen_groups)
        if self.divergence:
            document["methods"]["divergence"] = self.divergence.method
            document["divergence"] = dict.fromkeys(features.NAMES) | {
                name: {key: value for key, value in vars(group).items() if key != "features"}
                for name, group in self.divergence.groups.items()
            }
        return document


def published_for(info: Info) -> Published | None:
    """Return the paper's figures, if this is the paper's corpus and not a dataset that only shares its name."""
    return PUBLISHED.get(corpus_of(info) or "")


def scores(dataset: Dataset) -> pd.DataFrame:
    """Return each pair's similarity."""
    path = results.path_of("pairs", Signature.of(dataset.info), ".parquet")
    held = results.read_table(path)
    if held and held.column_names == list(MEASURES) and len(held) == len(dataset):
        return held.to_pandas()
    computed = pair_scores(dataset.rows)
    results.write_table(path, pa.Table.from_pandas(computed, preserve_index=False))
    return computed


def similarity(dataset: Dataset) -> Similarity:
    signature = Signature.of(dataset.info)
    return results.cached(Similarity, signature, lambda: summarise(scores(dataset), dataset.rows["split"]))


@dataclass(frozen=True)
class Measuring(Computation[Measurements]):
    """Each part is cached by itself."""

    dataset: SavedDataset
    parts: tuple[str, ...] = PARTS
    sample: int | None = None
    tagger: str | None = None
    scheduler: str | None = None
    preview: bool = False  # measure a sample first, for a page to show while the rest is on its way

    def __post_init__(self) -> None:
        if not self.parts or not set(self.parts) <= set(PARTS):
            unknown = sorted(set(self.parts) - set(PARTS))
            raise StyleVisError(f"Cannot compute {listed(unknown)!r}. Choose from: {listed(PARTS)}.")
        if not self._needs_features and not self.dataset.paired:
            raise StyleVisError(
                f"{self.dataset.name} is unpaired, so it has no similarity. Ask for ablation or divergence."
            )
        self.dataset.with_labels(None)  # which refuses more than two

    @property
    def title(self) -> str:
        return f"Analysing {self.dataset.name}"

    @property
    def _needs_features(self) -> bool:
        return set(self.parts) != {"similarity"}

    def run(self, progress: Progress = silent) -> Measurements:
        if self.preview:
            self._measure(PREVIEW_ROWS, within("Sample", progress))
        with jobs.turn(progress):
            return self._measure(self.sample, progress)

    def _measure(self, sample: int | None, progress: Progress) -> Measurements:
        info, rows = self.dataset.info, self.dataset.sample(sample)
        tagger, missing = None, {}
        if self._needs_features:
            tagger = obtain(info.language, self.tagger, progress)
            missing = features.missing(features.shortfalls(info.language, tagger))
        signature = Signature.of(info, sample, tagger)
        # Built only if a part is not in the cache, and then once.
        examples = cache(lambda: Examples.of(rows))
        table = cache(
            lambda: feature_table(examples().texts, info.language, tagger, progress, self.scheduler)
        )
        alike = ablation = divergence = None
        if "similarity" in self.parts and rows.paired:
            alike = similarity(rows)
        if "ablation" in self.parts:
            ablation = results.cached(
                Ablation, signature, lambda: ablate(table(), examples(), progress), features.VARIANT
            )
        if "divergence" in self.parts:
            divergence = results.cached(
                Divergence, signature, lambda: diverge(table(), examples(), progress), features.VARIANT
            )
        limit = ablation.ceiling if ablation and ablation.groups else ceiling(examples())
        return Measurements(info, signature, alike, ablation, divergence, limit, missing)


def cached_measurements(info: Info, tagger: Tagger | None) -> Measurements | None:
    """Return the full result if the cache has it, or else the preview's sample.

    It needs no rows, and computes nothing.
    """
    for sample in (None, PREVIEW_ROWS):
        signature = Signature.of(info, sample, tagger)
        ablation = results.read(Ablation, signature, features.VARIANT)
        divergence = results.read(Divergence, signature, features.VARIANT)
        if ablation and divergence:
            alike = results.read(Similarity, Signature.of(info))
            missing = features.missing(features.shortfalls(info.language, tagger))
            return Measurements(info, signature, alike, ablation, divergence, ablation.ceiling, missing)
    return None
