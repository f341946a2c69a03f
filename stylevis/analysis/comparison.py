"""Ranking datasets as partners for multi-task training. docs/taxonomy.md has the method, and how well it does."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import mean

from stylevis.analysis import features, measuring
from stylevis.analysis import profile as profiles
from stylevis.analysis.examples import Examples
from stylevis.analysis.extraction import feature_table
from stylevis.analysis.profile import Profile
from stylevis.analysis.similarity import Means
from stylevis.datasets.dataset import Info
from stylevis.datasets.library import SavedDataset
from stylevis.datasets.trainable import obstacles_together
from stylevis.errors import listed
from stylevis.language import taggers
from stylevis.progress import Progress, silent, within
from stylevis.published import PUBLISHED
from stylevis.runtime import results
from stylevis.runtime.computation import CachedComputation, Computation
from stylevis.runtime.results import Signature
from stylevis.taxonomy import PROPERTIES, tags
from stylevis.taxonomy.consensus import consensus, verdicts

ALIKE_COSINE = 0.5
ALIKE_JACCARD_GAP = 0.1
ACCURACY_WEIGHT = 2  # accuracy runs from 0.5 to 1, which is half of Jaccard's range
# From `benchmarks.partners`.
TRACK_RECORD = (
    "On six English corpora, this ranking followed what pre-training on each partner really gained at a Spearman of "
    "0.58: better than chance, and far from sure. Only training can confirm it."
)


@dataclass(frozen=True)
class Subject(CachedComputation[Profile]):
    """A dataset of two styles, with what a comparison reads of it. Running it gives its profile."""

    dataset: SavedDataset

    result = Profile

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def info(self) -> Info:
        return self.dataset.info

    @cached_property
    def examples(self) -> Examples:
        return Examples.of(self.dataset.sample(measuring.PREVIEW_ROWS))

    @cached_property
    def tags(self) -> dict[str, str]:
        return consensus(tags.tags(self.name))

    @cached_property
    def tied_tags(self) -> list[str]:
        """Return the properties whose answers are tied, which leaves no consensus to compare."""
        found = verdicts(tags.tags(self.name))
        return [name for name, verdict in found.items() if verdict.dissenters and not verdict.value]

    @cached_property
    def similarity(self) -> Means | None:
        return measuring.similarity(self.dataset).usual if self.dataset.paired else None

    @property
    def title(self) -> str:
        return f"Measuring a sample of {self.name}"

    @property
    def signature(self) -> Signature:
        return Signature.of(self.info, measuring.PREVIEW_ROWS, taggers.default(self.info.language))

    @property
    def variant(self) -> str:
        return features.VARIANT

    def compute(self, progress: Progress) -> Profile:
        language = self.info.language
        table = feature_table(self.examples.texts, language, taggers.default(language), progress)
        return profiles.profile(table, self.examples)


@dataclass(frozen=True)
class Figures:
    """What the distance and the reasons are made of. A figure that cannot be had is None."""

    shift_cosine: float | None
    vocabulary_distance: float
    own_accuracy: float | None
    cross_accuracy: float | None
    jaccard_gap: float | None


@dataclass(frozen=True)
class Partner:
    name: str
    distance: float
    parts: dict[str, float]  # whose mean is the distance
    reasons: list[str]
    figures: Figures
    shared: list[str]  # the properties with a fixed set of values on which both agree
    differing: list[str]
    trainable: bool  # together with the chosen one, by the rule of `trainable.py`


@dataclass(frozen=True)
class Comparing(Computation[list[Partner]]):
    """The profiles are cached. The ranking is not, since it follows the tags."""

    chosen: Subject
    others: list[Subject]

    @property
    def title(self) -> str:
        return f"Ranking partners for {self.chosen.name}"

    def is_ready(self) -> bool:
        return all(subject.cached() for subject in (self.chosen, *self.others))

    def run(self, progress: Progress = silent) -> list[Partner]:
        for subject in (self.chosen, *self.others):
            if not subject.cached():
                taggers.obtain(subject.info.language, progress=progress)
                subject.run(within(subject.name, progress))
        found = [_neighbour(self.chosen, other) for other in self.others]
        return sorted(found, key=lambda each: (not each.trainable, each.distance, each.name))


def nearest_published(jaccard: float, accuracy: float) -> str:
    """Return the name of the nearest of the paper's six datasets."""

    def distance(name: str) -> float:
        row = PUBLISHED[name]
        return math.hypot(
            row.similarity["jaccard"] - jaccard, ACCURACY_WEIGHT * (row.ablation["FF"] - accuracy)
        )

    return min(PUBLISHED, key=distance)


def advice(name: str, first: Partner) -> str:
    if first.trainable:
        return f"The likeliest partner for training together with {name} is {first.name}."
    return (
        f"The nearest dataset to {name} is {first.name}. To be trained together, both would need pairs in one "
        "language, in all three splits."
    )


def _figures(chosen: Subject, other: Subject) -> Figures:
    mine, theirs = chosen.run(), other.run()
    gap = None
    if chosen.similarity and other.similarity:
        gap = abs(chosen.similarity.jaccard - other.similarity.jaccard)
    cross = profiles.cross_accuracy(theirs, chosen.examples)
    return Figures(
        profiles.shift_cosine(mine, theirs),
        profiles.vocabulary_distance(mine, theirs),
        mine.accuracy,
        cross,
        gap,
    )


def _neighbour(chosen: Subject, other: Subject) -> Partner:
    variant = results.variant(other.identity)
    figures = results.cached(Figures, chosen.signature, lambda: _figures(chosen, other), variant)
    both = [
        name
        for name, question in PROPERTIES.items()
        if question.values and name in chosen.tags and name in other.tags
    ]
    shared = [name for name in both if chosen.tags[name] == other.tags[name]]
    differing = [name for name in both if name not in shared]
    parts = _measured_parts(figures, chosen, other)
    if both:
        said = [f"{PROPERTIES[name].title.lower()} ({chosen.tags[name]})" for name in shared]
        reason = f"They agree on {len(shared)} of {len(both)} tagged properties"
        reason += f": {', '.join(said)}." if said else "."
        parts = {"tags": (len(differing) / len(both), reason), **parts}
    reasons = [reason for _, reason in parts.values()]
    for subject in (chosen, other):
        if tied := [PROPERTIES[name].title.lower() for name in subject.tied_tags]:
            reasons.append(f"Disputed for {subject.name}, and so not compared: {', '.join(tied)}.")
    for info in (chosen.info, other.info):
        if info.left_out:
            reasons.append(
                f"Of {info.name}, only {' and '.join(info.styles)} count, not {listed(info.left_out, 5)}."
            )
    if obstacles := obstacles_together(chosen.info, other.info):
        reasons.append(f"They cannot be trained together: {'; '.join(obstacles)}.")
    values = {name: value for name, (value, _) in parts.items()}
    return Partner(
        other.name, mean(values.values()), values, reasons, figures, shared, differing, not obstacles
    )


def _measured_parts(figures: Figures, chosen: Subject, other: Subject) -> dict[str, tuple[float, str]]:
    """Return each measured part of the distance, in 0..1, with the sentence that reports it."""
    parts = {}
    if (cosine := figures.shift_cosine) is not None:
        if cosine >= ALIKE_COSINE:
            how = "alike"
        elif cosine <= -ALIKE_COSINE:
            how = "in opposite ways"
        else:
            how = "in largely different ways"
        reason = f"Their features shift {how} from source to target (cosine {cosine:.2f})."
        parts["feature shift"] = ((1 - cosine) / 2, reason)
    if (own := figures.own_accuracy) is not None and (cross := figures.cross_accuracy) is not None:
        reason = (
            f"A word classifier trained on {other.name} scores {cross:.1%} on {chosen.name}, whose own scores "
            f"{own:.1%} on the same rows."
        )
        parts["classifier"] = (min(max(2 * (own - cross), 0), 1), reason)
    if (gap := figures.jaccard_gap) is not None and chosen.similarity and other.similarity:
        how = "about as much" if gap < ALIKE_JACCARD_GAP else "to different degrees"
        both = f"{chosen.similarity.jaccard:.3f} and {other.similarity.jaccard:.3f}"
        parts["rewriting"] = (gap, f"They rewrite {how} (mean Jaccard {both}, {gap:.3f} apart).")
    words = figures.vocabulary_distance
    parts["vocabulary"] = (words, f"Their vocabularies lie {words:.2f} apart, on a scale of 0 to 1.")
    return parts
