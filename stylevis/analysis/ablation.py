"""Keep-one-group ablation, the datasets paper's Table 5: a classifier's accuracy with each feature group alone.

The paper reports plain accuracy. This adds a confidence interval, and the ceiling that identical pairs set.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from stylevis import progress
from stylevis.analysis.classifier import BalancedAccuracy, Classifier, held_out_predictions, score
from stylevis.analysis.examples import Examples, Fold
from stylevis.analysis.features import FULL, label
from stylevis.analysis.features.table import WORDS, FeatureTable
from stylevis.language.tokens import tokenize

CHANCE = 0.5
CUES_PER_SIDE = 10
EXAMPLES_PER_CUE = 3


@dataclass(frozen=True)
class Cue:
    """A feature or word with a large weight in the classifier. A positive strength predicts the target side."""

    group: str
    name: str
    strength: float
    examples: list[str]

    @property
    def label(self) -> str:
        return label(self.group, self.name)


@dataclass(frozen=True)
class GroupResult:
    score: BalancedAccuracy
    cues: list[Cue]
    seen_groups: BalancedAccuracy | None = None  # on dev, where its authors or speakers are in train too


@dataclass(frozen=True)
class Ablation:
    method: str
    groups: dict[str, GroupResult] = field(default_factory=dict)  # empty if there are too few rows
    ceiling: float | None = None

    def best_group(self) -> str | None:
        """Return the single group with the highest accuracy, or None if there were too few rows."""
        accuracies = {name: group.score.accuracy for name, group in self.groups.items() if name != FULL}
        return max(accuracies, key=accuracies.__getitem__, default=None)


def ablate(table: FeatureTable, examples: Examples) -> Ablation:
    if reason := examples.too_few():
        return Ablation(reason)
    folds, method = examples.folds()
    feature_sets = {name: {name: block} for name, block in table.items()} | {FULL: table}
    groups = {}
    # One at a time: liblinear draws from one global generator, so threads would change the result.
    for done, (name, blocks) in enumerate(feature_sets.items()):
        progress.report("Fitting classifiers", done, len(feature_sets))
        groups[name] = _score_group(blocks, examples, folds)
    return Ablation(method, {FULL: groups[FULL]} | groups, ceiling(examples))


def ceiling(examples: Examples) -> float | None:
    """Return the highest possible accuracy on the scored pairs: one text of each identical pair is misclassified."""
    if not examples.paired:
        return None
    count = len(examples.texts) // 2
    scored = np.unique(examples.row[np.concatenate([test for _, test in examples.folds()[0]])])
    identical = [tokenize(examples.texts[row]) == tokenize(examples.texts[row + count]) for row in scored]
    return 1 - float(np.mean(identical)) / 2


def _score_group(table: FeatureTable, examples: Examples, folds: list[Fold]) -> GroupResult:
    predicted, classifiers = held_out_predictions(table, examples.side, folds)
    seen = None
    train, dev = examples.where("train"), examples.where("dev")
    if examples.group is not None and len(folds) == 1 and examples.tests_unseen_groups():
        dev = dev[np.isin(examples.group[dev], examples.group[train])]
        if examples.has_both_sides(dev):
            seen = score(classifiers[0].predict(table, dev), examples.side[dev], examples.unit[dev])
    return GroupResult(
        score(predicted, examples.side, examples.unit), _cues(table, examples, classifiers), seen
    )


def _cues(table: FeatureTable, examples: Examples, classifiers: list[Classifier]) -> list[Cue]:
    columns = [(group, index) for group, block in table.items() for index in range(len(block.names))]
    strengths = np.mean(
        [np.concatenate([each.strengths(group) for group in table]) for each in classifiers], axis=0
    )
    is_word = np.array([group == WORDS for group, _ in columns])
    cues = []
    # Words and other features are ranked apart, or the words would crowd the others out.
    for is_ranked, (side, sign) in product((~is_word, is_word), enumerate((-1, 1))):
        toward_side = sign * np.where(is_ranked, strengths, 0)
        for position in np.argsort(-toward_side, kind="stable")[
            : min(CUES_PER_SIDE, (toward_side > 0).sum())
        ]:
            group, index = columns[position]
            shown = _example_texts(table[group].column(index), examples, side)
            cues.append(Cue(group, table[group].names[index], float(strengths[position]), shown))
    return cues


def _example_texts(column: np.ndarray, examples: Examples, side: int) -> list[str]:
    """Return texts of ordinary length from one side, with a value in the column's top decile."""
    known = np.flatnonzero((examples.side == side) & ~np.isnan(column) & (column > np.nanmin(column)))
    if not len(known):
        return []
    values = column[known]
    high = known[values >= np.quantile(values, 0.9)] if len(np.unique(values)) > 10 else known
    texts = dict.fromkeys(examples.texts[index] for index in high[:: max(1, len(high) // 50)])
    return [text[:400] for text in sorted(texts, key=lambda text: abs(len(text) - 70))[:EXAMPLES_PER_CUE]]
