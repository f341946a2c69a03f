"""What a classifier might learn in place of style: how the data was typed, or who wrote it.

Each check fits a bag-of-words classifier twice on a seeded sample, with and without the shortcut. Of more
than two labels, each is set against the rest.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stylevis.analysis.audit.findings import Finding
from stylevis.analysis.classifier import Score, held_out_predictions, score
from stylevis.analysis.examples import Examples, Fold
from stylevis.analysis.features.table import WORDS, counts_block
from stylevis.datasets.dataset import Dataset
from stylevis.language.levelling import level
from stylevis.language.tokens import tokenize

ARTIFACT_ROWS, CONFOUND_ROWS = 5_000, 20_000
ARTIFACT_DROP, CONFOUND_DROP = 0.03, 0.05
GIVE_AWAYS = {
    "all in capitals": re.compile(r"^(?=.*[A-ZÀ-ÞА-Я]{2})[^a-zß-ÿа-я]*$"),
    "a capital at the start": re.compile(r"^\W*[A-ZÀ-ÞА-Я]"),
    "a capital further on": re.compile(r"^\W*\w.*[A-ZÀ-ÞА-Я]"),
    "a space before punctuation": re.compile(r"\s[,.!?;:،؟]"),
    "no space after a comma": re.compile(r"[,،][^\s\d\"'”’]"),
    "a split contraction": re.compile(r"\s(?:n't|'(?:s|m|d|re|ve|ll|t))\b|\w\s'\s\w"),
    "curly quotation marks or apostrophes": re.compile(r"[“”‘’]"),
    "straight quotation marks or apostrophes": re.compile(r"[\"']"),
    "treebank quotation marks": re.compile(r"``|''"),
    "doubled spaces": re.compile(r"\s\s"),
    "Arabic yeh or kaf": re.compile("[يك]"),
}


class Check(NamedTuple):
    measured: str
    findings: tuple[Finding, ...] = ()


class Contrast(NamedTuple):
    """A sample of two sides, with its rows' positions in the dataset."""

    styles: tuple[str, ...]
    positions: np.ndarray
    examples: Examples


def _classify(tokens: Iterable[list[str]], examples: Examples, folds: list[Fold]) -> tuple[np.ndarray, Score]:
    table = {WORDS: counts_block([dict(Counter(each)) for each in tokens])}
    predicted = held_out_predictions(table, examples.side, folds)[0]
    return predicted == examples.side, score(predicted, examples.side, examples.unit)


def _dropped(before: Score, after: Score, enough: float) -> bool:
    return before.accuracy - after.accuracy >= enough and after.high < before.low


def _contrasts(dataset: Dataset, size: int) -> Iterator[Contrast]:
    info, rows = dataset.info, dataset.rows
    if len(info.styles) == 2:
        positions = Dataset.sample_positions(len(rows), size)
        yield Contrast(info.styles, positions, Examples.of(Dataset(info, rows.iloc[positions])))
        return
    for label in info.styles:
        halves = [np.flatnonzero(rows["label"] == label), np.flatnonzero(rows["label"] != label)]
        positions = np.sort(np.concatenate([h[Dataset.sample_positions(len(h), size // 2)] for h in halves]))
        styles = (label, "the rest")
        yield Contrast(
            styles, positions, Examples.of(Dataset(replace(info, styles=styles), rows.iloc[positions]))
        )


def _every_label(dataset: Dataset, size: int, check: Callable[[Dataset, Contrast], Check]) -> Check:
    measured, findings = [], []
    for contrast in _contrasts(dataset, size):
        which = f"{contrast.styles[0]} against the rest: " if len(dataset.info.styles) > 2 else ""
        reason = contrast.examples.too_few()
        own = Check(reason) if reason else check(dataset, contrast)
        measured.append(which + own.measured)
        findings += [replace(finding, message=which + finding.message) for finding in own.findings]
    return Check(" ".join(measured), tuple(findings))


def artifact(dataset: Dataset) -> Check:
    return _every_label(dataset, ARTIFACT_ROWS, _artifact)


def group_confound(dataset: Dataset) -> Check:
    return _every_label(dataset, CONFOUND_ROWS, _group_confound)


def _as_typed(text: str, levelled: list[str]) -> list[str]:
    """The levelled tokens, and with them all that levelling takes away."""
    habits = [f"<{name}>" for name, cue in GIVE_AWAYS.items() if cue.search(text)]
    return levelled + habits + [f" {word}" for word in text.split() if word not in levelled]


def _artifact(dataset: Dataset, contrast: Contrast) -> Check:
    (first, second), positions, examples = contrast
    levelled = [tokenize(level(text)) for text in examples.texts]
    typed, folds = list(map(_as_typed, examples.texts, levelled)), examples.row_folds()
    (right_before, before), (right_after, after) = (
        _classify(each, examples, folds) for each in (typed, levelled)
    )
    measured = (
        f"A classifier scores {before.accuracy:.1%} on the texts as typed, and {after.accuracy:.1%} "
        "once case, spacing, "
        f"tokenisation and quotation marks are levelled ({len(positions):,} rows, five-fold)."
    )
    if not _dropped(before, after, ARTIFACT_DROP):
        return Check(measured)
    shows = {name: np.array([f"<{name}>" in tokens for tokens in typed]) for name in GIVE_AWAYS}
    rates = {
        name: [float(mask[examples.side == side].mean()) for side in (0, 1)] for name, mask in shows.items()
    }
    ranked = sorted(rates.items(), key=lambda item: -abs(item[1][0] - item[1][1]))
    named = [
        f"{name} ({a:.0%} of {first}, {b:.0%} of {second})"
        for name, (a, b) in ranked[:3]
        if abs(a - b) >= 0.05
    ]
    message = f"{measured} Give-aways: {'; '.join(named) or 'the case and spacing of single words'}."
    remedy = "Unless these are part of the style, prepare both sides alike, or save a levelled copy."
    where = positions[np.unique(examples.row[right_before & ~right_after])]
    return Check(measured, (Finding.at("artifact", dataset.rows, where, message, remedy),))


def _group_confound(dataset: Dataset, contrast: Contrast) -> Check:
    _, positions, examples = contrast
    if not (by_group := examples.group_folds()):
        message = "A label has only one group, so its style cannot be told from that group's own."
        return Check(
            message, (Finding.at("group_confound", dataset.rows, positions, message, "Add more groups."),)
        )
    tokens = [tokenize(text) for text in examples.texts]
    (right_seen, seen), (right_unseen, unseen) = (
        _classify(tokens, examples, f) for f in (examples.row_folds(), by_group)
    )
    measured = (
        f"A classifier scores {seen.accuracy:.1%} on a random split, and {unseen.accuracy:.1%} on groups that it has "
        f"not seen ({len(positions):,} rows, {dataset.rows['group'].nunique():,} groups, cross-validated)."
    )
    if not _dropped(seen, unseen, CONFOUND_DROP):
        return Check(measured)
    message = f"{measured} Much of what it learns is who wrote, not the label."
    remedy = "Test on whole groups that training never saw, and report both accuracies."
    return Check(
        measured,
        (Finding.at("group_confound", dataset.rows, positions[right_seen & ~right_unseen], message, remedy),),
    )
