"""A GPT-2 model's card: how it was trained, how it scored, and what its dataset's pairs are like."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from stylevis.datasets.dataset import Dataset
from stylevis.evaluation.bootstrap import Estimate
from stylevis.models.store import Card
from stylevis.progress import Curves


@dataclass(frozen=True)
class PairStatistics:
    """How a dataset's targets differ from its sources, so that an output can be compared with them without the data."""

    histograms: dict[str, list[int]]  # of each similarity measure
    features: dict[str, tuple[float, float, float]]  # the source mean, target mean and standard deviation

    @classmethod
    def of(cls, dataset: Dataset, sources: Sequence[str], targets: Sequence[str]) -> "PairStatistics":
        from stylevis.analysis import measuring

        table = surface_features([*sources, *targets], dataset.info.language)
        summary = pd.DataFrame([table[: len(sources)].mean(), table[len(sources) :].mean(), table.std()])
        summary = summary.dropna(axis="columns").round(4)
        features = {name: (before, after, std) for name, (before, after, std) in summary.items() if std}
        return cls(measuring.similarity(dataset).histograms["all"], features)


def surface_features(texts: Sequence[str], language: str) -> pd.DataFrame:
    """Return the style features that need no tagger."""
    from stylevis.analysis.extraction import feature_table
    from stylevis.analysis.profile import style_columns

    return style_columns(feature_table(texts, language, None))


@dataclass(frozen=True)
class Recipe:
    base: str
    pairs: int  # the rows of the dataset that it was trained on
    epochs: int
    full: bool
    reverse: bool
    level: bool
    extra_pairs: int
    multitask: list[str]
    seed: int
    rank: int = 8


@dataclass(frozen=True)
class Scores:
    """BLEU on a seeded sample of the test split, with 95% paired-bootstrap intervals."""

    test_pairs: int
    signature: str
    bleu: Estimate
    copy_bleu: Estimate
    gain: Estimate
    bleu_og: Estimate | None = None
    percent_og: Estimate | None = None


@dataclass(frozen=True)
class Gpt2Card(Card):
    settings: Recipe
    scores: Scores
    humans: PairStatistics
    curves: Curves = field(default_factory=dict)
    seconds: float = 0

    def readme(self) -> str:
        recipe, scores = self.settings, self.scores
        weights = "All weights of" if recipe.full else f"A LoRA adapter of rank {recipe.rank} for"
        data = f"{recipe.pairs:,} pairs of {self.dataset}"
        if recipe.extra_pairs:
            data += f" and {recipe.extra_pairs:,} extra pairs"
        if recipe.multitask:
            data += f", after pre-training together with {', '.join(recipe.multitask)}"
        return (
            f"{self.name}: {self.styles[0]} to {self.styles[1]}\n\n"
            f"{weights} {recipe.base}, trained for {recipe.epochs} epoch(s) on {data}.\n"
            f"{self.data_line}\n"
            f"BLEU on {scores.test_pairs:,} test pairs: {scores.bleu:.1f}. Copying the input: {scores.copy_bleu:.1f}.\n"
            f"Signature: {scores.signature}\n"
        )

    def summary(self) -> str:
        scores = self.scores
        summary = f"{self.readme()}Gain over copying: {scores.gain:+.1f}."
        if scores.bleu_og and scores.percent_og:
            summary += (
                f"\nBLEU-og {scores.bleu_og:.1f}, BLEU-mt {scores.bleu:.1f}, %og {scores.percent_og:.3f}."
            )
        return summary

    def to_dict(self) -> dict[str, Any]:
        scores = self.scores
        figures = {name: getattr(scores, name) for name in ("bleu", "copy_bleu", "gain")}
        if self.settings.multitask:
            figures |= {"bleu_og": scores.bleu_og, "bleu_mt": scores.bleu, "percent_og": scores.percent_og}
        return {
            "model": self.name,
            **{key: each.value if each else None for key, each in figures.items()},
            "intervals": {key: [each.low, each.high] if each else None for key, each in figures.items()},
            "settings": asdict(self.settings),
            "signature": scores.signature,
        }
