"""Similarity, ablation and divergence for one dataset."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from stylevis.analysis import features
from stylevis.analysis.ablation import Ablation, ablate, ceiling
from stylevis.analysis.divergence import Divergence, diverge
from stylevis.analysis.examples import Examples
from stylevis.analysis.extraction import feature_table
from stylevis.analysis.features.table import FeatureTable
from stylevis.analysis.similarity import MEASURES, Similarity, pair_scores, summarise
from stylevis.datasets.catalogue import is_original
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError, listed
from stylevis.language.taggers import Tagger, obtain
from stylevis.progress import Progress, silent
from stylevis.published import PUBLISHED, Published
from stylevis.runtime import results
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
            document["ablation"] = dict.fromkeys(features.NAMES) | {
                name: asdict(group.score)
                | ({"seen_groups": asdict(group.seen_groups)} if group.seen_groups else {})
                for name, group in self.ablation.groups.items()
            }
        if self.divergence:
            document["methods"]["divergence"] = self.divergence.method
            document["divergence"] = dict.fromkeys(features.NAMES) | {
                name: {"value": group.value, "noise_floor": group.noise_floor}
                for name, group in self.divergence.groups.items()
            }
        return document


def published_for(info: Info) -> Published | None:
    """The paper's figures, if this is the paper's corpus and not a dataset that only shares its name."""
    return PUBLISHED.get(info.name) if is_original(info) else None


def scores(dataset: Dataset) -> pd.DataFrame:
    """Each pair's similarity."""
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


class _Features:
    """Ablation and divergence share one table, which is built only if one of them is not cached."""

    def __init__(
        self, dataset: Dataset, tagger: Tagger | None, progress: Progress, scheduler: str | None
    ) -> None:
        self.dataset, self.tagger, self.progress, self.scheduler = dataset, tagger, progress, scheduler

    @cached_property
    def examples(self) -> Examples:
        return Examples.of(self.dataset)

    @cached_property
    def table(self) -> FeatureTable:
        return feature_table(
            self.examples.texts, self.dataset.info.language, self.tagger, self.progress, self.scheduler
        )

    def ablation(self) -> Ablation:
        return ablate(self.table, self.examples, self.progress)

    def divergence(self) -> Divergence:
        return diverge(self.table, self.examples, self.progress)


def measure(
    dataset: Dataset,
    only: str | Iterable[str] = PARTS,
    sample: int | None = None,
    tagger_name: str | None = None,
    progress: Progress = silent,
    scheduler: str | None = None,
) -> Measurements:
    parts = {part.strip() for part in (only.split(",") if isinstance(only, str) else only)}
    if not parts or not parts <= set(PARTS):
        raise StyleVisError(
            f"Cannot compute {listed(sorted(parts - set(PARTS)))!r}. Choose from: {listed(PARTS)}."
        )
    if parts == {"similarity"} and not dataset.paired:
        raise StyleVisError(
            f"{dataset.name} is unpaired, so it has no similarity. Ask for ablation or divergence."
        )
    dataset = dataset.with_labels(None)
    rows, language = dataset.sample(sample), dataset.info.language
    tagged = parts != {"similarity"}
    tagger = obtain(language, tagger_name, progress) if tagged else None
    signature = Signature.of(dataset.info, sample, tagger)
    shared = _Features(rows, tagger, progress, scheduler)
    alike = similarity(rows) if "similarity" in parts and dataset.paired else None
    ablation = results.cached(Ablation, signature, shared.ablation) if "ablation" in parts else None
    divergence = results.cached(Divergence, signature, shared.divergence) if "divergence" in parts else None
    limit = ablation.ceiling if ablation and ablation.groups else ceiling(shared.examples)
    missing = features.missing(features.shortfalls(language, tagger)) if tagged else {}
    return Measurements(dataset.info, signature, alike, ablation, divergence, limit, missing)


def cached_measurements(info: Info, tagger: Tagger | None) -> Measurements | None:
    """The full result if the cache has it, or else the preview's sample. It computes nothing."""
    for sample in (None, PREVIEW_ROWS):
        signature = Signature.of(info, sample, tagger)
        ablation, divergence = results.read(Ablation, signature), results.read(Divergence, signature)
        if ablation and divergence:
            alike = results.read(Similarity, Signature.of(info))
            missing = features.missing(features.shortfalls(info.language, tagger))
            return Measurements(info, signature, alike, ablation, divergence, ablation.ceiling, missing)
    return None
