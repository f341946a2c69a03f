"""Similarity, ablation and divergence for one dataset."""

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

from stylevis import progress
from stylevis.analysis import features
from stylevis.analysis.ablation import Ablation, ablate, ceiling
from stylevis.analysis.columns import similarities
from stylevis.analysis.divergence import Divergence, diverge
from stylevis.analysis.examples import Examples
from stylevis.analysis.extraction import feature_table
from stylevis.analysis.features.table import FeatureTable
from stylevis.analysis.similarity import Similarity, summarise
from stylevis.datasets.catalogue import corpus_of
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError, listed
from stylevis.language.taggers import Tagger, obtain
from stylevis.published import PUBLISHED, Published
from stylevis.runtime import hardware, results
from stylevis.runtime.results import Signature

PARTS = ("similarity", "ablation", "divergence")
PREVIEW_ROWS = 2000


@dataclass(frozen=True)
class Measurements:
    """A dataset's measurements. A part that was not asked for, or does not apply, is None."""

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
    return None if info.where else PUBLISHED.get(corpus_of(info) or "")


def similarity(dataset: Dataset) -> Similarity:
    key = results.key(dataset.info.fingerprint)
    return results.cached(Similarity, key, lambda: summarise(similarities(dataset), dataset.rows["split"]))


def cached_similarity(info: Info) -> Similarity | None:
    return results.read(Similarity, results.key(info.fingerprint))


def features_key(signature: Signature) -> results.Key:
    """Return the key of a result that depends on the features, and so on which groups there are."""
    return results.key(signature.data, signature, list(features.GROUPS))


def measure(
    dataset: Dataset,
    parts: Collection[str] = PARTS,
    sample: int | None = None,
    tagger_name: str | None = None,
    scheduler: str | None = None,
    known_features: Callable[[], FeatureTable] | None = None,
) -> Measurements:
    """Measure a dataset of two styles. Each part is cached by itself."""
    if not parts or not set(parts) <= set(PARTS):
        unknown = sorted(set(parts) - set(PARTS))
        raise StyleVisError(f"Cannot compute {listed(unknown)!r}. Choose from: {listed(PARTS)}.")
    info, rows = dataset.info, dataset.sample(sample)
    tagger, missing = None, {}
    if set(parts) != {"similarity"}:
        tagger = _tagger(dataset, tagger_name)
        missing = _missing(info, tagger)
    elif not dataset.paired:
        raise StyleVisError(
            f"{info.name} is unpaired, so it has no similarity. Ask for ablation or divergence."
        )
    signature = Signature.of(info, sample, tagger)
    key = features_key(signature)
    # These are built only if a part is not in the cache, and then once.
    examples = cache(lambda: Examples.of(rows))
    table = cache(
        known_features or (lambda: feature_table(examples().texts, examples().languages, tagger, scheduler))
    )
    overlap = ablation = divergence = None
    if "similarity" in parts and rows.paired:
        overlap = similarity(rows)
    if "ablation" in parts:
        ablation = results.cached(Ablation, key, lambda: ablate(table(), examples()))
    if "divergence" in parts:
        divergence = results.cached(Divergence, key, lambda: diverge(table(), examples()))
    limit = ablation.ceiling if ablation and ablation.groups else ceiling(examples())
    return Measurements(info, signature, overlap, ablation, divergence, limit, missing)


def features_of(dataset: Dataset, tagger_name: str | None, scheduler: str | None) -> FeatureTable:
    examples = Examples.of(dataset)
    return feature_table(examples.texts, examples.languages, _tagger(dataset, tagger_name), scheduler)


def _tagger(dataset: Dataset, name: str | None) -> Tagger | None:
    """Return the dataset's tagger. With several languages there is none, but each one's default is made ready."""
    if dataset.info.language_column and "en" in set(dataset.languages):
        obtain("en")
    return obtain(dataset.info.language, name)


def _missing(info: Info, tagger: Tagger | None) -> dict[str, str]:
    """Say which features cannot be had. With several languages, that is said of each one's slice."""
    return {} if info.language_column else features.missing(features.missing_resources(info.language, tagger))


def measure_sample_first(dataset: Dataset, tagger_name: str | None) -> None:
    """Measure a sample for a page to show, and then all the rows."""
    with progress.within("Sample"):
        measure(dataset, sample=PREVIEW_ROWS, tagger_name=tagger_name)
    with hardware.turn():
        measure(dataset, tagger_name=tagger_name)


def cached_measurements(info: Info, tagger: Tagger | None) -> Measurements | None:
    """Return the full result if the cache has it, or else the sample's. It opens no rows."""
    for sample in (None, PREVIEW_ROWS):
        signature = Signature.of(info, sample, tagger)
        ablation = results.read(Ablation, features_key(signature))
        divergence = results.read(Divergence, features_key(signature))
        if ablation and divergence:
            missing = _missing(info, tagger)
            overlap = cached_similarity(info)
            return Measurements(info, signature, overlap, ablation, divergence, ablation.ceiling, missing)
    return None
