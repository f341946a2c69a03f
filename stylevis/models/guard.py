"""The content guard: finding what a rewrite dropped or made up, and repairing it.

A GPT-2 model stores the edit statistics and rules of its training pairs. The statistics tell a loss from a change of
style. The rules give repairs, drafts for decoding, and a preview while the model is busy.
"""

import lzma
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import pandas as pd
import regex
from pydantic import ConfigDict, Field
from rapidfuzz.distance import Prefix

from stylevis.language.diff import differences
from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import ADDRESS, is_word, normalise, spans
from stylevis.models import store
from stylevis.models.rules import ruleset
from stylevis.models.rules.ruleset import Rule, Rules
from stylevis.runtime.results import adapter

ALWAYS = ("emoji", "address")
KINDS = (*ALWAYS, "number", "name", "negation", "clause", "invention")
CLAUSE_WORDS, CLAUSE_CONTENT = 4, 2  # the least that an edit must lose to have dropped a clause
_ATOMIC = regex.compile(
    rf"{ADDRESS}|\d+(?:[.,:/]\d+)+|(?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}])\X"
)
_NEGATION = regex.compile(
    r"no|not|never|nor|neither|none|nothing|nobody|nowhere|without|cannot|nay|nah|nope|naught|nought|idk|idc|dunno"
    r"|\w+n't|(?:do|does|did|is|are|was|were|has|have|had|would|could|should|ai|ca|wo)nt"
)
# Names in any case, as chat types them. March, May and August are also plain words.
_DAY_OR_MONTH = regex.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|april|june|july|(?:septem|octo|novem|decem)ber"
)
_CORRECTION_CUES = (
    "no not nope sorry wait mean meant rather actually oops whoops scratch correction make instead or"
)
_FILLERS = "uh um er erm oh"
CUES = frozenset(_CORRECTION_CUES.split() + _FILLERS.split())  # which mark a speaker's self-correction


@dataclass(frozen=True)
class EditStatistics:
    """The edits that are usual in a model's training pairs. The defaults assume nothing about them."""

    changed: frozenset[str] = frozenset()  # words that the pairs often remove
    added: frozenset[str] = frozenset()  # words that the pairs ever add
    corrects: bool = True  # whether the pairs remove what a speaker takes back
    kinds: tuple[str, ...] = (*ALWAYS, "number")  # the kinds of loss to check for


@dataclass(frozen=True)
class Loss:
    """Content that an output dropped or made up."""

    kind: str
    text: str
    position: int  # of its first token in the source; or for an invention, in the output

    def __str__(self) -> str:
        return f"{'made up' if self.kind == 'invention' else 'dropped'} “{self.text}”"


class Tokens:
    """A text's tokens, in which an address, a number or an emoji is one."""

    def __init__(self, text: str) -> None:
        atomic = [match.span() for match in _ATOMIC.finditer(text)]
        parts = [span for span in spans(text) if not any(a < span[1] and span[0] < b for a, b in atomic)]
        self.text, self.spans = text, sorted([*atomic, *parts])
        self.typed = [text[start:end] for start, end in self.spans]
        self.folded = list(map(normalise, self.typed))

    def between(self, first: int, after: int) -> str:
        return self.text[self.spans[first][0] : self.spans[after - 1][1]] if first < after else ""

    def kind(self, at: int) -> str | None:
        """Return the kind of content that a token is, or None for a plain word or mark."""
        typed = self.typed[at]
        if _ATOMIC.fullmatch(typed) and not typed[0].isdigit():
            return "address" if typed.isascii() or is_word(typed) else "emoji"
        if typed[0].isdigit():
            return "number"
        if _NEGATION.fullmatch(self.folded[at]):
            return "negation"
        if _DAY_OR_MONTH.fullmatch(self.folded[at]):
            return "name"
        follows_a_word = at > 0 and (is_word(self.typed[at - 1]) or self.typed[at - 1] == ",")
        is_capitalised = typed[0].isupper() and not typed.isupper() and not typed.startswith(("I'", "I’"))
        return "name" if is_capitalised and follows_a_word else None


def _is_form_of(word: str, others: Iterable[str]) -> bool:
    """Say whether a word is a form of one of the others, as `goeth` is of `goes` and `6pm` of `6`."""
    for other in others:
        shared = Prefix.similarity(word, other)
        if word[0].isdigit():
            if regex.sub(r"\D", "", word) == regex.sub(r"\D", "", other):
                return True
        elif shared >= max(2, min(len(word), len(other)) - 2) and shared >= max(len(word), len(other)) - 5:
            return True
    return False


def find_losses(source: Tokens, output: Tokens, statistics: EditStatistics) -> list[Loss]:
    """Return what the output drops or makes up, beyond the edits that are usual for the style."""
    edits = list(differences(source.folded, output.folded))
    deleted = [at for start, end, _, _ in edits for at in range(start, end)]
    cues = [at for at in deleted if source.folded[at] in CUES] if statistics.corrects else []
    corrected = max(cues, default=-1)  # all up to here may have been taken back
    found = [loss for at in deleted if (loss := _lost(source, output, at, statistics))]
    for start, end, output_start, output_end in edits:
        words = list(filter(is_word, source.folded[start:end]))
        content = set(words) - stop_words("en") - statistics.changed - set(output.folded)
        shortfall = len(words) - sum(map(is_word, output.folded[output_start:output_end]))
        if shortfall >= CLAUSE_WORDS and len(content) >= CLAUSE_CONTENT:
            found.append(Loss("clause", source.between(start, end), start))
    found = [
        loss
        for loss in found
        if loss.kind == "emoji" or not 0 <= loss.position <= corrected + (loss.kind == "negation")
    ]
    inserted = [at for _, _, start, end in edits for at in range(start, end)]
    found += [
        Loss("invention", output.typed[at], at)
        for at in inserted
        if _is_invented(source, output, at, statistics)
    ]
    return [loss for loss in found if loss.kind in statistics.kinds]


def _lost(source: Tokens, output: Tokens, at: int, statistics: EditStatistics) -> Loss | None:
    kind, token = source.kind(at), source.folded[at]
    if kind == "negation":
        is_kept = any(map(_NEGATION.fullmatch, output.folded))
    elif kind in ("name", "number"):
        is_kept = token in statistics.changed or token in output.folded
        is_kept = is_kept or _is_form_of(token, set(output.folded) - set(source.folded))
    else:
        is_kept = kind is None or token in output.folded
    return None if is_kept else Loss(str(kind), source.typed[at], at)


def _is_invented(source: Tokens, output: Tokens, at: int, statistics: EditStatistics) -> bool:
    token, kind = output.folded[at], output.kind(at)
    if token in source.folded:
        return False
    if kind in ALWAYS or token == "\N{REPLACEMENT CHARACTER}":
        return True
    if not is_word(token) or (token in statistics.added and kind != "number"):
        return False
    is_run_together = token in (
        first + second for first, second in pairwise(source.folded) if is_word(second)
    )
    return is_run_together or not _is_form_of(token, source.folded)


MIN_REMOVAL_RATE = 0.4  # a word counts as changed if this share of its uses is removed
MAX_FAILURE_RATE = 0.2  # a check that more than this share of the pairs fail is left off
STATISTICS_PAIRS, VALIDATION_PAIRS = 30_000, 2000


def learn_statistics(pairs: Sequence[tuple[str, str]]) -> EditStatistics:
    """Count the pairs' edits, and keep only the checks that held-out pairs mostly pass."""
    tokenised = [
        (Tokens(source), Tokens(target)) for source, target in pairs[:: len(pairs) // STATISTICS_PAIRS + 1]
    ]
    step = max(5, len(tokenised) // VALIDATION_PAIRS)
    trial = _count_edits([pair for number, pair in enumerate(tokenised) if number % step], KINDS)
    chances: Counter[str | None] = Counter()
    failures: Counter[str] = Counter()
    for source, target in tokenised[::step]:
        chances.update({"clause", "invention", *map(source.kind, range(len(source.typed)))})
        failures.update({loss.kind for loss in find_losses(source, target, trial)})
    kinds = [kind for kind in KINDS if kind in ALWAYS or failures[kind] <= MAX_FAILURE_RATE * chances[kind]]
    return _count_edits(tokenised, tuple(kinds))


def _count_edits(pairs: Sequence[tuple[Tokens, Tokens]], kinds: tuple[str, ...]) -> EditStatistics:
    uses = Counter(token for source, _ in pairs for token in set(source.folded))
    losses = Counter(token for source, target in pairs for token in set(source.folded) - set(target.folded))
    changed = {
        token
        for token, count in losses.items()
        if count >= max(2, MIN_REMOVAL_RATE * uses[token]) and is_word(token)
    }
    added = {token for source, target in pairs for token in set(target.folded) - set(source.folded)}
    corrects = "sorry" in changed or "mean" in changed
    if corrects:  # then a name or a number goes because it was taken back, and not because of what it is
        changed &= CUES
    return EditStatistics(frozenset(changed), frozenset(added), corrects, kinds)


FILE = "guard.json.xz"
RULE_PAIRS = 50_000
_ENDING = re.compile(r"(?<=\w{4})(?:es|s|ed|ing)$")


@dataclass(frozen=True)
class Guard:
    """The edit statistics and rules of a model's training pairs. Without rules, it warns and repairs nothing."""

    __pydantic_config__ = ConfigDict(serialize_by_alias=True)

    statistics: Annotated[EditStatistics, Field(alias="habits")] = field(default_factory=EditStatistics)
    rules: list[Rule] | None = None
    capitalises: bool = True

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, str]]) -> "Guard":
        pairs = pairs[:: len(pairs) // RULE_PAIRS + 1]
        sources, targets = (pd.Series(side, dtype="str") for side in zip(*pairs, strict=True))
        return cls(learn_statistics(pairs), ruleset.learn(sources, targets), ruleset.capitalises(targets))

    def write(self, folder: Path) -> None:
        (folder / FILE).write_bytes(lzma.compress(adapter(Guard).dump_json(self)))

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self.rules or (), self.capitalises)

    def by_rules(self, text: str) -> str:
        return self._rules.apply(text)[0]

    def check(self, text: str, outputs: Sequence[str]) -> tuple[list[str], str]:
        """Return the outputs that lose nothing, or else a repair of the first, and a warning for the user."""
        source = Tokens(text)

        def lost(output: str) -> list[Loss]:
            return find_losses(source, Tokens(output), self.statistics)

        if lossless := [output for output in outputs if not lost(output)]:
            return lossless, ""
        first = outputs[0]
        message = f"The model {' and '.join(dict.fromkeys(map(str, lost(first))))}"
        if self.rules is not None:
            if not lost(repaired := self._repaired(source, Tokens(first), lost(first))):
                return [repaired], f"{message}, so that change was undone."
            if not lost(ruled := self.by_rules(text)) and self._keeps_style(ruled, first):
                return [ruled], f"{message}, so that sentence is rewritten by word-for-word rules."
        return list(outputs), f"{message}. Check that nothing you need is lost."

    def _keeps_style(self, text: str, output: str) -> bool:
        """Say whether the text restores no word of the source style, such as an insult, that the output removed."""
        restored = set(Tokens(text).folded) - set(Tokens(output).folded)
        stems = {_ENDING.sub("", word) for word in restored}
        return self.statistics.changed.isdisjoint(restored | stems)

    def _repaired(self, source: Tokens, output: Tokens, lost: list[Loss]) -> str:
        """Return the output with each edit that lost or made up something undone, or left to the rules."""
        text = output.text
        for start, end, output_start, output_end in reversed(list(differences(source.folded, output.folded))):
            dropped = [each for each in lost if each.kind != "invention" and start <= each.position < end]
            invents = any(
                each.kind == "invention" and output_start <= each.position < output_end for each in lost
            )
            if not (dropped or invents):
                continue
            old, new = source.between(start, end), output.between(output_start, output_end)
            gaps = _gaps(source, start, end)
            choices = [old, self.by_rules(old)]
            if not invents and all(each.kind in ALWAYS for each in dropped):
                choices.insert(0, " ".join([new, *(each.text for each in dropped)]).strip())
            if restored := next((each for each in choices if self._keeps_style(each, output.text)), None):
                text = _spliced(text, output, output_start, output_end, restored, gaps)
            elif not old:
                text = _spliced(text, output, output_start, output_end, "", ("", gaps[1]))
        return text.strip()


def _gaps(tokens: Tokens, first: int, after: int) -> tuple[str, str]:
    """Return the spaces on the two sides of a run of tokens."""
    edges = [0, *(edge for span in tokens.spans for edge in span), len(tokens.text)]
    left = tokens.text[edges[2 * first] : edges[2 * first + 1]]
    right = tokens.text[edges[2 * after] : edges[2 * after + 1]]
    return left, right


def _spliced(text: str, output: Tokens, first: int, after: int, piece: str, gaps: tuple[str, str]) -> str:
    """Replace a run of the output's tokens with `piece`. `text` is the output, perhaps edited after that run."""
    start = output.spans[first - 1][1] if first else 0
    end = output.spans[after][0] if after < len(output.spans) else len(output.text)
    if piece[:1] in (".", ",", "!", "?"):
        gaps = "", gaps[1]
    return text[:start] + gaps[0] + piece + gaps[1] + text[end:]


def load(folder: Path) -> Guard:
    file = folder / FILE
    return _read(file, file.stat().st_mtime_ns) if file.exists() else Guard()


@lru_cache(maxsize=16)
def _read(file: Path, version: int) -> Guard:
    with store.reading(file.parent):
        return adapter(Guard).validate_json(lzma.decompress(file.read_bytes()))
