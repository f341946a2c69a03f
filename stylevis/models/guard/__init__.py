"""The guard, which keeps a changed meaning from being shown.

An edit that the model's training pairs attest passes. Any other must keep the details, such as names and numbers, and
in English the text with it and the text without it must entail each other. An edit that fails is undone. Abuse may
carry a sentence's whole verdict, so an output without it must also not contradict its source.
"""

import json
import lzma
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import regex
from pydantic import ConfigDict, Field

from stylevis.datasets.dataset import Info
from stylevis.language import chatbot, entailment
from stylevis.language.diff import aligned_pieces
from stylevis.language.identify import identify
from stylevis.language.lexicon import SWEARING, stop_words
from stylevis.language.surface import as_typed
from stylevis.models import ruleset, store
from stylevis.models.guard.edits import (
    ALWAYS_KEPT,
    DETAILS,
    GRAMMATICAL,
    NEGATION,
    NEW_NEGATION,
    NOTHING,
    PERSON,
    Edit,
    EditStatistics,
    Rewriting,
)
from stylevis.models.guard.tokens import Tokens, is_negation, persons
from stylevis.models.ruleset import Rule, Rules
from stylevis.runtime.results import adapter

FILE = "guard.json.xz"
LIKELY, CERTAIN = 0.5, 0.95  # probabilities of entailment that a guard may ask for, in each direction
CONTEXT = 8  # tokens on each side of the doubtful edits, which the entailment model reads too
LONGEST_PIECE = 400  # characters that it reads of a side at once
OMISSION = "…"
_REPETITION = regex.compile(r"(?i)(?<!\S)((?:\S+ ){0,3}\S+)(?: \1)+(?!\S)")
SHORTEST_ROOT = 4  # letters of an offensive word that is also recognised in a compound
MOST_PAIRS, HELD_OUT_PAIRS, ENTAILED_PAIRS = 50_000, 1000, 40
MAX_LOSS_RATE = 0.2  # of the pairs; a check that more of them would fail is too strict for their style
MAX_FAILURE_RATE = 0.8  # of the pairs' doubtful edits; if more fail, the model cannot read this style


@dataclass(frozen=True)
class Guard:
    """What a model's training pairs attest. The default is for a model whose pairs are not known."""

    __pydantic_config__ = ConfigDict(serialize_by_alias=True)

    statistics: Annotated[EditStatistics, Field(alias="habits")] = field(default_factory=EditStatistics)
    rules: list[Rule] | None = None
    capitalises: bool = True
    min_entailment: float = LIKELY  # at 0, it is not checked
    is_source_offensive: bool = False  # then undoing an edit must not bring back a word of the source style

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, str]], info: Info) -> "Guard":
        """Learn the pairs' edits and rules, and leave off any check that held-out pairs themselves fail."""
        pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]
        swearing = [sum(map(bool, map(SWEARING.search, side))) for side in zip(*pairs, strict=True)]
        is_source_offensive = info.offensive and swearing[0] >= swearing[1]
        aligned = [Rewriting(*pair) for pair in pairs]
        step = max(5, len(pairs) // HELD_OUT_PAIRS)
        held_out = aligned[::step]
        trial = cls(
            EditStatistics.of([pair for at, pair in enumerate(aligned) if at % step]),
            is_source_offensive=is_source_offensive,
        )
        sources, targets = (pd.Series(side, dtype="str") for side in zip(*pairs, strict=True))
        return cls(
            replace(EditStatistics.of(aligned), kinds=_kinds_kept(held_out, trial.statistics)),
            ruleset.learn(sources, targets),
            ruleset.capitalises(targets),
            min_entailment=trial._entailment_kept(held_out) if info.language == "en" else 0,
            is_source_offensive=is_source_offensive,
        )

    def _entailment_kept(self, pairs: Sequence[Rewriting]) -> float:
        """Return the strictest limit on entailment that these pairs mostly keep."""
        doubted = [(pair, edits) for pair in pairs if (edits := pair.doubtful(self.statistics))]
        found = np.array([self._entailment(*each) for each in doubted[:ENTAILED_PAIRS]] or [1])
        if np.mean(found < CERTAIN) * len(doubted) <= MAX_LOSS_RATE * len(pairs):
            return CERTAIN
        return LIKELY if np.mean(found < LIKELY) <= MAX_FAILURE_RATE else 0

    def write(self, folder: Path) -> None:
        (folder / FILE).write_bytes(lzma.compress(adapter(Guard).dump_json(self)))

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self.rules or (), self.capitalises)

    def by_rules(self, text: str) -> str:
        return self._rules.apply(text)[0]

    def is_attested(self, text: str, output: str) -> bool:
        """Say whether an output passes without the entailment model, as no removal of abuse does."""
        pair = Rewriting(text, output)
        return not (
            self.is_source_offensive
            or pair.doubtful(self.statistics)
            or any(pair.with_details(self.statistics))
        )

    def check(self, text: str, outputs: Sequence[str], language: str) -> tuple[list[str], str]:
        """Return the outputs that keep the meaning, or else the first with its faulty edits undone; and a message.

        Without a `language`, the text's is taken. A model that removes abuse shows no swear word.
        """
        kept, message = ([text], "") if list(outputs) == [text] else self._sound(text, outputs, language)
        if not self.is_source_offensive:
            return kept, message
        shown = [SWEARING.sub(OMISSION, output) for output in kept]
        if shown[0].count(OMISSION) > text.count(OMISSION):
            message = f"{message} Abusive words are left out, and “{OMISSION}” marks their place.".strip()
        return [output.replace(f"{OMISSION}.", OMISSION) for output in shown], message

    def _sound(self, text: str, outputs: Sequence[str], language: str) -> tuple[list[str], str]:
        rewrites = [
            chatbot.without_chatter(output, text)
            for output in outputs
            if not chatbot.is_refusal(output, text)
        ]
        if not any(rewrites):
            return [text], f"The model refused to rewrite {quoted(text)}, so it is left as it was."
        is_english = (language or identify([text], enough_letters=20)) == "en"
        pairs = [Rewriting(text, output) for output in rewrites if output]
        faults = [self._faults(pair, is_english) for pair in pairs]
        if sound := [pair.output.text for pair, faulty in zip(pairs, faults, strict=True) if not faulty]:
            return sound, ""
        pair, faulty = pairs[0], faults[0]
        repaired = self._undone(pair, faulty, OMISSION)
        if repaired in (text, ""):
            return [text], f"The rewrite of {quoted(text)} may change its meaning, so it is left as it was."
        places = " and ".join(quoted(_in_context(pair.source, edit)) for edit in faulty)
        return [repaired], f"The model's change to {places} may alter the meaning, so it was undone."

    def _faults(self, pair: Rewriting, is_english: bool) -> list[Edit]:
        """Return the edits to undo. The doubtful ones may pass together, as a moved phrase does, or each alone."""
        can_infer = is_english and self.min_entailment
        if can_infer and self.is_source_offensive and pair.differences and _contradicts(pair):
            return pair.merged(pair.differences)
        doubtful = pair.doubtful(self.statistics) if can_infer else []
        lossy = [
            edit
            for edit, kind in pair.with_details(self.statistics)
            if not (kind == NEW_NEGATION and edit in doubtful and self._softens(pair, edit))
        ]
        if not doubtful or self._entailment(pair, doubtful) >= self.min_entailment:
            return _without_overlaps(lossy)
        if len(doubtful) > 1:
            doubtful = [
                edit for edit in doubtful if self._entailment(pair, [edit]) < self.min_entailment
            ] or doubtful
        return _without_overlaps([*lossy, *doubtful])

    def _entailment(self, pair: Rewriting, edits: Sequence[Edit]) -> float:
        """Return how likely it is that the output and the output with those edits undone entail each other.

        The attested edits are then on both sides, so the model need not understand the source style. An output need
        not entail its source's abuse, nor the words that it only softens.
        """
        inferences = self._pieces(pair, edits)
        if others := [edit for edit in edits if not self._softens(pair, edit)]:
            inferences += [(new, self._without_abuse(old, "")) for old, new in self._pieces(pair, others)]
        return float(_inferred(inferences)[:, 0].min())

    def _pieces(self, pair: Rewriting, edits: Sequence[Edit]) -> list[tuple[str, str]]:
        """Return the output around those edits, without them and with them, in pieces that the model can read."""
        output, undone = pair.output, self._undone(pair, edits)
        start = output.spans[edits[0].output_start - CONTEXT][0] if edits[0].output_start > CONTEXT else 0
        last = edits[-1].output_end + CONTEXT
        cut = len(output.text) - output.spans[last][0] if last < len(output.spans) else 0
        return _in_pieces(*(text[start : len(text) - cut] for text in (undone, output.text)))

    def _softens(self, pair: Rewriting, edit: Edit) -> bool:
        """Say whether an edit puts other words in place of abuse alone, as "not smart" for "an idiot"."""
        removed, added = pair.removed_and_added(edit)
        content = " ".join(word for word in removed if word not in stop_words("en"))
        return bool(added and content) and not self._without_abuse(content, "")

    def _undone(self, pair: Rewriting, edits: Sequence[Edit], omission: str | None = None) -> str:
        """Return the output with the source's words in place of those edits, changed only as the pairs attest."""
        output, text = pair.output, pair.output.text
        for edit in reversed(edits):
            piece = pair.source_with_agreed(edit, self.statistics.translations)
            if omission:
                piece = self._without_abuse(piece, omission)
            if self.statistics.corrects:
                piece = _REPETITION.sub(r"\1", piece)
            left, right = pair.source.gaps(edit.start, edit.end)
            start = output.spans[edit.output_start - 1][1] if edit.output_start else 0
            end = (
                output.spans[edit.output_end][0] if edit.output_end < len(output.spans) else len(output.text)
            )
            if not start and output.text[:1].isupper():
                piece = piece[:1].upper() + piece[1:]
            if piece and not end and text[:1].isupper() and not regex.match(r"I\b", text):
                text = pair.source.typed[edit.end][0] + text[1:]  # it no longer opens the sentence
            if start and not text[end:] and output.text.endswith(".") and piece[-1:].isalnum():
                piece += "."
            text = text[:start] + (left + piece if piece else "") + right * bool(text[end:]) + text[end:]
        return text.strip()

    def _without_abuse(self, text: str, omission: str) -> str:
        """Leave out the source style's words and their compounds, from a text that the model had changed."""
        return _any_of(self.statistics.changed).sub(omission, text) if self.is_source_offensive else text


def _in_pieces(premise: str, hypothesis: str) -> list[tuple[str, str]]:
    return aligned_pieces(premise, hypothesis, lambda piece: len(piece) <= LONGEST_PIECE)


def _inferred(inferences: Sequence[tuple[str, str]]) -> np.ndarray:
    premises, hypotheses = (list(map(as_typed, side)) for side in zip(*inferences, strict=True))
    return entailment.probabilities(premises, hypotheses)


def _contradicts(pair: Rewriting) -> bool:
    """Say whether an output contradicts its source, as even attested edits may: "a fine mess" is not "fine"."""
    return bool(_inferred(_in_pieces(pair.source.text, pair.output.text))[:, 1].max() > LIKELY)


@lru_cache(maxsize=8)
def _any_of(abuse: frozenset[str]) -> regex.Pattern[str]:
    """Return a pattern for a run of those words, or of compounds that open with one."""
    known = {each for each in abuse - stop_words("en") if len(each) > 2 and not is_negation(each)}
    roots = {each for each in known if len(each) >= SHORTEST_ROOT}
    word = r"\b(?=\w)(?:\L<known>s?|\L<roots>[\w*]*)(?!\w| ?['’]t\b)"
    # An empty list would match anywhere, and no word opens with a space.
    return regex.compile(rf"(?i){word}(?:\s+{word})*", known=known or {" "}, roots=roots or {" "})


def _kinds_kept(pairs: Sequence[Rewriting], statistics: EditStatistics) -> tuple[str, ...]:
    """Return the kinds of detail that these pairs mostly keep."""
    every = replace(statistics, kinds=(*DETAILS, *GRAMMATICAL))
    chances: Counter[str | None] = Counter()
    losses: Counter[str] = Counter()
    for pair in pairs:
        source, output = pair.source, pair.output
        chances.update(set(map(source.detail, range(len(source.folded)))))
        chances[NEGATION] += any(map(is_negation, source.folded))
        chances[NEW_NEGATION] += any(map(is_negation, output.folded))
        chances[PERSON] += bool(persons(source.folded))
        losses.update({kind for _, kind in pair.with_details(every)})
    return tuple(
        kind for kind in every.kinds if kind in ALWAYS_KEPT or losses[kind] <= MAX_LOSS_RATE * chances[kind]
    )


def _without_overlaps(edits: Sequence[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end, -edit.output_end)):
        if not kept or edit.start > kept[-1].end:
            kept.append(edit)
    return kept


def _in_context(source: Tokens, edit: Edit) -> str:
    """Return the source's words in an edit, or those around it if it only inserts."""
    if source.words(edit.start, edit.end):
        return source.between(edit.start, edit.end)
    return source.between(max(0, edit.start - 2), min(len(source.typed), edit.end + 2))


def quoted(text: str) -> str:
    return f"“{textwrap.shorten(text[:200], 50, placeholder='…')}”"


def load(folder: Path) -> Guard:
    file = folder / FILE
    return _read(file, file.stat().st_mtime_ns) if file.exists() else Guard()


@lru_cache(maxsize=16)
def _read(file: Path, version: int) -> Guard:
    with store.reading(file.parent):
        stored = json.loads(lzma.decompress(file.read_bytes()))
        habits = stored["habits"]
        if "added" in habits:  # a release stored which words go and come, but not which replaces which
            usual = [NOTHING, *(word for word in habits.pop("added") if not is_negation(word))]
            habits["replacements"] = dict.fromkeys(habits["changed"], usual)
        return adapter(Guard).validate_python(stored)
