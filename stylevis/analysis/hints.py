"""Measurements that are shown beside a taxonomy question, as hints for whoever answers it."""

from dataclasses import dataclass

import numpy as np

from stylevis.analysis import changes
from stylevis.datasets.dataset import Dataset
from stylevis.language.embeddings import embed
from stylevis.language.tokens import tokenize
from stylevis.runtime import pretrained, results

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
    key = results.key(dataset.info.fingerprint, "length change")
    lengths = results.cached(str, key, lambda: _length_change(dataset))
    found = changes.quick_changes(dataset)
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


def meaning_similarity(dataset: Dataset) -> MeaningSimilarity:
    encoder = pretrained.encoder_for(dataset.info.language)

    def compute() -> MeaningSimilarity:
        rows = dataset.sample(PAIRS).rows
        sources, targets = np.split(embed([*rows["source"], *rows["target"]], encoder), 2)
        cosines = sources @ targets.T
        others = (cosines.sum() - cosines.trace()) / max(1, cosines.size - len(rows))
        return MeaningSimilarity(float(cosines.diagonal().mean()), float(others), len(rows))

    return results.cached(MeaningSimilarity, results.key(dataset.info.fingerprint, encoder), compute)
