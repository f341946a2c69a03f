"""Preprocessing artifacts that predict the style: case, spacing, tokenisation and quotation marks."""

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
MIN_DROP = 0.03  # in accuracy
MIN_GAP = 0.05  # between the sides' rates of a cue
SURFACE_CUES = {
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
    remedy = "Normalise case, spacing and quotes"
    rank = 6

    def find(self, audited: Audited) -> Outcome:
        return shortcuts.for_every_label(audited.dataset, ROWS, self._find)

    def _find(self, dataset: Dataset, contrast: Contrast) -> Outcome:
        examples = contrast.examples
        normalised = [tokenize(normalise_surface(text)) for text in examples.texts]
        original = list(map(_with_surface_cues, examples.texts, normalised))
        folds = examples.row_folds()
        correct_before, before = shortcuts.classify(original, examples, folds)
        correct_after, after = shortcuts.classify(normalised, examples, folds)
        measured = (
            f"A classifier scores {before.accuracy:.1%} on the texts as typed, and {after.accuracy:.1%} once case, "
            f"spacing, tokenisation and quotation marks are normalised ({len(contrast.positions):,} rows, five-fold)."
        )
        if not shortcuts.has_dropped(before, after, MIN_DROP):
            return Outcome([], measured)
        message = f"{measured} Strongest cues: {_strongest_cues(contrast)}."
        advice = "Unless these are part of the style, prepare both sides alike, or save a normalised copy."
        where = contrast.positions[np.unique(examples.row[correct_before & ~correct_after])]
        return Outcome([Finding.at(self.kind, dataset.rows, where, message, advice)], measured)

    def repair(self, audited: Audited) -> tuple[Audited, str]:
        dataset = audited.dataset
        original = dataset.rows[dataset.all_text_columns]
        normalised = original.map(normalise_surface, na_action="ignore")
        count = int((normalised.fillna("") != original.fillna("")).any(axis="columns").sum())
        if not count:
            return audited, ""
        repaired = Dataset(dataset.info, dataset.rows.assign(**normalised))
        return Audited(repaired), f"normalised {counted(count, 'row')}"


def _with_surface_cues(text: str, normalised: list[str]) -> list[str]:
    """Return the normalised tokens, and a token for each surface feature that normalising removes."""
    cues = [f"<{name}>" for name, cue in SURFACE_CUES.items() if cue.search(text)]
    known = set(normalised)
    return normalised + cues + [f" {word}" for word in text.split() if word not in known]


def _strongest_cues(contrast: Contrast) -> str:
    """Return the three cues whose rates differ most between the sides."""
    examples = contrast.examples
    gaps = {}
    for name, pattern in SURFACE_CUES.items():
        shows = np.array([bool(pattern.search(text)) for text in examples.texts])
        first, second = shows[examples.side == 0].mean(), shows[examples.side == 1].mean()
        if abs(first - second) >= MIN_GAP:
            worded = f"{name} ({first:.0%} of {contrast.styles[0]}, {second:.0%} of {contrast.styles[1]})"
            gaps[worded] = abs(first - second)
    widest = sorted(gaps, key=gaps.__getitem__, reverse=True)[:3]
    return "; ".join(widest) or "the case and spacing of single words"
