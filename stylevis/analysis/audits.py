"""A dataset's audit, from the cache where it can be."""

from collections.abc import Sequence
from pathlib import Path

from stylevis.analysis.audit import Audit, inspect, realign
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import Options, read_paths
from stylevis.progress import Progress, silent
from stylevis.runtime import results
from stylevis.runtime.results import Signature


def _variant(dataset: Dataset) -> str:
    """Findings quote files, lines and styles, which the fingerprint leaves out."""
    return results.variant(dataset.info.styles, dataset.places)


def audit(dataset: Dataset, progress: Progress = silent) -> Audit:
    return results.cached(
        Audit, Signature.of(dataset.info), lambda: inspect(dataset, progress), _variant(dataset)
    )


def cached_audit(dataset: Dataset) -> Audit | None:
    return results.read(Audit, Signature.of(dataset.info), _variant(dataset))


def read_files(name: str, paths: Sequence[Path], options: Options) -> Dataset:
    """The files as a dataset, realigned if the options ask for it."""
    dataset = read_paths(name, paths, options)
    return realign(dataset) if options.realign else dataset
