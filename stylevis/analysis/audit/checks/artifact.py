"""Styles that a classifier tells apart by how they were typed: case, spacing, tokenisation and quotation marks."""

import re

import numpy as np

from stylevis.analysis.audit import shortcuts
from stylevis.analysis.audit.check import Audited, Check, Finding, Outcome
from stylevis.analysis.audit.shortcuts import Contrast
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.language.surface import normalise_surface
from stylevis.language.tokens import tokenize

ROWS = 5_000
LEAST_DROP = 0.03  # in accuracy
LEAST_GAP = 0.05  # between the sides' rates of a give-away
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


class Artifact(Check):
    kind = "artifact"
    title = "Artifacts"
    remedy = "Level case, spacing and quotes"
    rank = 6

    def find(self, audited: Audited) -> Outcome:
        return shortcuts.for_every_label(audited.dataset, ROWS, self._find)

    def _find(self, dataset: Dataset, contrast: Contrast) -> Outcome:
        examples = contrast.examples
        normalised = [tokenize(normalise_surface(text)) for text in examples.texts]
        typed = list(map(_as_typed, examples.texts, normalised))
        folds = examples.row_folds()
        right_before, before = shortcuts.classify(typed, examples, folds)
        right_after, after = shortcuts.classify(normalised, examples, folds)
        measured = (
            f"A classifier scores {before.accuracy:.1%} on the texts as typed, and {after.accuracy:.1%} once case, "
            f"spacing, tokenisation and quotation marks are normalised ({len(contrast.positions):,} rows, five-fold)."
        )
        if not shortcuts.has_dropped(before, after, LEAST_DROP):
            return Outcome([], measured)
        message = f"{measured} Give-aways: {_give_aways(contrast)}."
        advice = "Unless these are part of the style, prepare both sides alike, or save a normalised copy."
        where = contrast.positions[np.unique(examples.row[right_before & ~right_after])]
        return Outcome([Finding.at(self.kind, dataset.rows, where, message, advice)], measured)

    def repair(self, audited: Audited) -> tuple[Audited, str]:
        dataset = audited.dataset
        typed = dataset.rows[dataset.all_text_columns]
        normalised = typed.map(normalise_surface, na_action="ignore")
        count = int((normalised.fillna("") != typed.fillna("")).any(axis="columns").sum())
        if not count:
            return audited, ""
        return Audited(
            Dataset(dataset.info, dataset.rows.assign(**normalised))
        ), f"normalised {counted(count, 'row')}"


def _as_typed(text: str, normalised: list[str]) -> list[str]:
    """Return the normalised tokens, and with them all that normalising takes away."""
    cues = [f"<{name}>" for name, cue in GIVE_AWAYS.items() if cue.search(text)]
    known = set(normalised)
    return normalised + cues + [f" {word}" for word in text.split() if word not in known]


def _give_aways(contrast: Contrast) -> str:
    """Return the three cues whose rates differ most between the sides."""
    examples = contrast.examples
    gaps = {}
    for name, pattern in GIVE_AWAYS.items():
        shows = np.array([bool(pattern.search(text)) for text in examples.texts])
        first, second = shows[examples.side == 0].mean(), shows[examples.side == 1].mean()
        if abs(first - second) >= LEAST_GAP:
            worded = f"{name} ({first:.0%} of {contrast.styles[0]}, {second:.0%} of {contrast.styles[1]})"
            gaps[worded] = abs(first - second)
    widest = sorted(gaps, key=gaps.__getitem__, reverse=True)[:3]
    return "; ".join(widest) or "the case and spacing of single words"
