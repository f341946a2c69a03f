"""Ranking datasets as partners for multi-task training. docs/methods.md has the method, and how well it does."""

import math
from dataclasses import dataclass
from statistics import mean

from stylevis import progress
from stylevis.analysis import measuring
from stylevis.analysis import profile as profiles
from stylevis.analysis.examples import Examples
from stylevis.analysis.extraction import feature_table
from stylevis.analysis.profile import Profile
from stylevis.datasets.dataset import Dataset, Info
from stylevis.datasets.trainable import obstacles_together
from stylevis.errors import listed
from stylevis.language import taggers
from stylevis.published import PUBLISHED
from stylevis.runtime import results
from stylevis.runtime.results import Signature
from stylevis.taxonomy import PROPERTIES, tags
from stylevis.taxonomy.consensus import consensus, verdicts

SIMILAR_COSINE = 0.5
SIMILAR_JACCARD_GAP = 0.1
ACCURACY_WEIGHT = 2  # accuracy runs from 0.5 to 1, which is half of Jaccard's range
# From `benchmarks.partners`.
TRACK_RECORD = (
    "On six English corpora, this ranking followed what pre-training on each partner really gained at a Spearman of "
    "0.58: better than chance, but not reliable. Only training can confirm it."
)


@dataclass(frozen=True)
class Figures:
    """The measurements behind a distance. One that cannot be computed is None."""

    shift_cosine: float | None
    vocabulary_distance: float
    own_accuracy: float | None
    cross_accuracy: float | None
    jaccard_gap: float | None


@dataclass(frozen=True)
class Partner:
    name: str
    distance: float
    parts: dict[str, float]  # the distance is their mean
    reasons: list[str]
    figures: Figures
    shared: list[str]  # the properties with a fixed set of values on which both agree
    differing: list[str]
    trainable: bool  # whether it can be trained together with the chosen dataset


def rank_partners(chosen: Dataset, *others: Dataset) -> list[Partner]:
    """Return the others, the likeliest partner first. The figures are cached, and the tags are read afresh."""
    partners = [_partner(chosen, other) for other in others]
    return sorted(partners, key=lambda each: (not each.trainable, each.distance, each.name))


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


def _sample(dataset: Dataset) -> Examples:
    return Examples.of(dataset.sample(measuring.PREVIEW_ROWS))


def _profile_key(info: Info) -> results.Key:
    return measuring.features_key(Signature.of(info, measuring.PREVIEW_ROWS, taggers.default(info.language)))


def _profile(dataset: Dataset) -> Profile:
    def compute() -> Profile:
        examples, language = _sample(dataset), dataset.info.language
        return profiles.profile(
            feature_table(examples.texts, examples.languages, taggers.default(language)), examples
        )

    with progress.within(dataset.name):
        taggers.obtain(dataset.info.language)
        return results.cached(Profile, _profile_key(dataset.info), compute)


def _jaccard(dataset: Dataset) -> float:
    return measuring.similarity(dataset).usual.jaccard


def _figures(chosen: Dataset, other: Dataset) -> Figures:
    first, second = _profile(chosen), _profile(other)

    def compute() -> Figures:
        return Figures(
            shift_cosine=profiles.shift_cosine(first, second),
            vocabulary_distance=profiles.vocabulary_distance(first, second),
            own_accuracy=first.accuracy,
            cross_accuracy=profiles.cross_accuracy(second, _sample(chosen)),
            jaccard_gap=abs(_jaccard(chosen) - _jaccard(other)) if chosen.paired and other.paired else None,
        )

    key = results.key(chosen.info.fingerprint, _profile_key(chosen.info), _profile_key(other.info))
    return results.cached(Figures, key, compute)


def _partner(chosen: Dataset, other: Dataset) -> Partner:
    figures, answers = _figures(chosen, other), {each: tags.tags(each.name) for each in (chosen, other)}
    first, second = consensus(answers[chosen]), consensus(answers[other])
    both = [
        name for name, question in PROPERTIES.items() if question.values and name in first and name in second
    ]
    shared = [name for name in both if first[name] == second[name]]
    differing = [name for name in both if name not in shared]
    parts = _measured_parts(figures, chosen, other)
    if both:
        agreed = [f"{PROPERTIES[name].title.lower()} ({first[name]})" for name in shared]
        reason = f"They agree on {len(shared)} of {len(both)} tagged properties"
        reason += f": {', '.join(agreed)}." if agreed else "."
        parts = {"tags": (len(differing) / len(both), reason), **parts}
    reasons = [reason for _, reason in parts.values()]
    for dataset in (chosen, other):
        tied = [
            name for name, each in verdicts(answers[dataset]).items() if each.dissenters and not each.value
        ]
        if titles := [PROPERTIES[name].title.lower() for name in tied]:
            reasons.append(f"Disputed for {dataset.name}, and so not compared: {', '.join(titles)}.")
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


def _measured_parts(figures: Figures, chosen: Dataset, other: Dataset) -> dict[str, tuple[float, str]]:
    """Return each measured part of the distance, in 0..1, with the sentence that reports it."""
    parts = {}
    if (cosine := figures.shift_cosine) is not None:
        if cosine >= SIMILAR_COSINE:
            how = "alike"
        elif cosine <= -SIMILAR_COSINE:
            how = "in opposite ways"
        else:
            how = "in largely different ways"
        reason = f"Their features shift {how} from source to target (cosine {cosine:.2f})."
        parts["feature shift"] = ((1 - cosine) / 2, reason)
    if (in_domain := figures.own_accuracy) is not None and (cross := figures.cross_accuracy) is not None:
        reason = (
            f"A word classifier trained on {other.name} scores {cross:.1%} on {chosen.name}, against "
            f"{in_domain:.1%} in-domain."
        )
        parts["classifier"] = (min(max(2 * (in_domain - cross), 0), 1), reason)
    if (gap := figures.jaccard_gap) is not None:
        how = "about as much" if gap < SIMILAR_JACCARD_GAP else "to different degrees"
        both = f"{_jaccard(chosen):.3f} and {_jaccard(other):.3f}"
        parts["rewriting"] = (gap, f"They rewrite {how} (mean Jaccard {both}, {gap:.3f} apart).")
    words = figures.vocabulary_distance
    parts["vocabulary"] = (words, f"Their vocabularies lie {words:.2f} apart, on a scale of 0 to 1.")
    return parts
