"""Measurements that bear on a taxonomy question. They stand beside it, and never answer it."""

from dataclasses import dataclass

import numpy as np

from stylevis.analysis import changes
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.library import SavedDataset
from stylevis.language.embeddings import embed
from stylevis.language.tokens import tokenize
from stylevis.progress import Progress
from stylevis.runtime import pretrained, results
from stylevis.runtime.computation import CachedComputation
from stylevis.runtime.results import Signature

PAIRS = 500


@dataclass(frozen=True)
class MeaningSimilarity:
    """The mean cosine between the embeddings of a pair's sides, and of sides from different pairs."""

    paired: float
    unrelated: float
    pairs: int

    def __str__(self) -> str:
        return (
            f"The two sides' embeddings have a mean cosine of {self.paired:.2f}, against {self.unrelated:.2f} for "
            f"unrelated rows ({self.pairs:,} pairs). Embeddings often miss a flipped opinion."
        )


def content_change(dataset: Dataset) -> str:
    lengths = results.cached(
        str, Signature.of(dataset.info, PAIRS), lambda: _length_change(dataset), "-length"
    )
    found = changes.at_once(dataset)
    sample = f"That is in a seeded sample of {found.rows:,} pairs." if found.rows < len(dataset) else ""
    return " ".join(filter(None, [lengths, found.coverage_sentence(), sample]))


def _length_change(dataset: Dataset) -> str:
    rows = dataset.rows.iloc[Dataset.sample_positions(len(dataset), PAIRS)]
    source, target = (np.array([len(tokenize(text)) for text in rows[side]]) for side in ("source", "target"))
    change, large = target.sum() / source.sum() - 1, (np.abs(target - source) > source / 4).mean()
    return (
        f"Targets are {abs(change):.0%} {'longer' if change > 0 else 'shorter'} than sources overall, and {large:.0%} "
        f"of pairs change length by more than a quarter ({len(rows):,} pairs)."
    )


@dataclass(frozen=True)
class MeaningHint(CachedComputation[MeaningSimilarity]):
    dataset: SavedDataset

    result = MeaningSimilarity

    @property
    def title(self) -> str:
        return f"Embedding the pairs of {self.dataset.name}"

    @property
    def signature(self) -> Signature:
        return Signature(
            self.dataset.info.fingerprint, PAIRS, pretrained.encoder_for(self.dataset.info.language)
        )

    def compute(self, progress: Progress) -> MeaningSimilarity:
        rows = self.dataset.sample(PAIRS).rows
        encoder = pretrained.encoder_for(self.dataset.info.language)
        sources, targets = np.split(embed([*rows["source"], *rows["target"]], encoder, progress), 2)
        cosines = sources @ targets.T
        others = (cosines.sum() - cosines.trace()) / max(1, cosines.size - len(rows))
        return MeaningSimilarity(float(cosines.diagonal().mean()), float(others), len(rows))
