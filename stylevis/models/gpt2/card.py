"""A model's card: what it was trained on and how, how it scored, and what its dataset's own rewrites are like."""

from dataclasses import dataclass, field

from stylevis.datasets.dataset import Credit
from stylevis.evaluation.bootstrap import Estimate
from stylevis.progress import Curves


@dataclass(frozen=True)
class Settings:
    base: str
    pairs: int  # the rows of the dataset that it was trained on
    epochs: int
    full: bool
    reverse: bool
    level: bool
    extra_pairs: int
    multitask: list[str]
    seed: int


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
class HumanChanges:
    """How the dataset's targets differ from its sources, so that a model can be set against them without it."""

    histograms: dict[str, list[int]]
    features: dict[str, tuple[float, float, float]]  # the source mean, the target mean, and the spread


@dataclass(frozen=True)
class Origin:
    """What every kind of card begins with."""

    name: str
    kind: str
    styles: tuple[str, str]
    language: str
    dataset: str
    fingerprint: str
    credit: Credit
    offensive: bool

    @property
    def data_line(self) -> str:
        return f"Data: {self.credit.citation or self.dataset} Licence: {self.credit.licence or 'not stated'}."


@dataclass(frozen=True)
class Card(Origin):
    settings: Settings
    scores: Scores
    humans: HumanChanges
    curves: Curves = field(default_factory=dict)
    seconds: float = 0

    def readme(self) -> str:
        settings, scores = self.settings, self.scores
        jointly = f", after pre-training together with {', '.join(settings.multitask)}" * bool(
            settings.multitask
        )
        extra = f" and {settings.extra_pairs} extra pairs" * bool(settings.extra_pairs)
        return (
            f"{self.name}: {self.styles[0]} to {self.styles[1]}\n\n"
            f"{'All weights of' if settings.full else 'A LoRA adapter for'} {settings.base}, trained "
            f"for {settings.epochs} "
            f"epoch(s) on {settings.pairs:,} pairs of {self.dataset}{extra}{jointly}.\n"
            f"{self.data_line}\n"
            f"BLEU on {scores.test_pairs:,} test pairs: {scores.bleu:.1f}. Copying the input: {scores.copy_bleu:.1f}.\n"
            f"Signature: {scores.signature}\n"
        )
