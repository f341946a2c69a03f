"""Learning rewrite rules from pairs, and applying them so that the rest of a text stays as typed.

A rule is an edit, alone or with the token on either side, that the pairs make in most of the places where they could.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import pandas as pd

from stylevis import progress
from stylevis.analysis.changes.edits import align
from stylevis.language.coded import Coded, encode
from stylevis.language.tokens import ADDRESS, is_word, normalise, spans
from stylevis.models.requests import Reason

MAX_TOKENS = 4  # tokens on a side
EDGE = ""  # as a context: the start or the end of the text
_ATOMIC = re.compile(rf"{ADDRESS}|(?<!\d)\d+(?:[.,:/]\d+)+")  # no rule may cut into one
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?\n])\W*$")


@dataclass(frozen=True)
class Rule:
    source: tuple[str, ...]  # folded tokens
    left: str | None  # the token that must stand there, if any must
    right: str | None
    target: str  # as the targets usually type it
    space_before: bool
    space_after: bool
    count: int
    places: int  # where it could have applied

    @property
    def confidence(self) -> float:
        return self.count / (self.places + 1)

    def reason(self) -> Reason:
        where = []
        if self.left is not None:
            where.append(f"after “{self.left}”" if self.left else "at the start")
        if self.right is not None:
            where.append(f"before “{self.right}”" if self.right else "at the end")
        why = f"{' and '.join(where) or 'anywhere'}; the pairs do so {self.count:,} times in {self.places:,}"
        return Reason(" ".join(self.source), self.target, why)


class Rules:
    def __init__(self, rules: Iterable[Rule], capitalises: bool) -> None:
        """`capitalises` says whether the targets open a sentence with a capital."""
        self._capitalises = capitalises
        self._by_source: dict[tuple[str, ...], dict[tuple[str | None, str | None], Rule]] = {}
        for rule in rules:
            self._by_source.setdefault(rule.source, {})[rule.left, rule.right] = rule

    def apply(self, text: str) -> tuple[str, list[Rule]]:
        """Return the output and the rules that fired. Left to right, the longest and then most confident wins."""
        places = spans(text)
        tokens = [normalise(text[start:end]) for start, end in places]
        for match in _ATOMIC.finditer(text):
            for at in range(bisect_left(places, (match.start(),)), bisect_left(places, (match.end(),))):
                if places[at][1] <= match.end():
                    tokens[at] = "\n"  # which is in no rule
        writer, fired, at, follows_rule = _Writer(text, places, self._capitalises), [], 0, False
        while at <= len(tokens) and tokens:
            rule = self._best(tokens, at, may_insert=not follows_rule)
            follows_rule = bool(rule and rule.source)
            if rule:
                writer.replace(at, rule)
                fired.append(rule)
                at += len(rule.source)
            if not follows_rule:
                writer.keep(at)
                at += 1
        if not fired or not any(map(str.isalnum, writer.output)):  # better a copy than nothing
            return text, []
        return writer.output, fired

    def _best(self, tokens: list[str], at: int, may_insert: bool) -> Rule | None:
        left = tokens[at - 1] if at else EDGE
        for length in range(min(MAX_TOKENS, len(tokens) - at), -1 if may_insert else 0, -1):
            if known := self._by_source.get(tuple(tokens[at : at + length])):
                right = tokens[at + length] if at + length < len(tokens) else EDGE
                contexts = ((None, None), (left, None), (None, right), (left, right))
                if fitting := [known[each] for each in contexts if each in known]:
                    return max(fitting, key=lambda rule: rule.confidence)
        return None


def opens_sentence(before: str) -> bool:
    return bool(_OPENS_SENTENCE.search(before[-20:]))


class _Writer:
    """Builds the output token by token, and repairs the spaces and capitals beside each change."""

    def __init__(self, text: str, places: list[tuple[int, int]], capitalises: bool) -> None:
        self.output = ""
        self._text, self._capitalises = text, capitalises
        self._typed = [*(text[start:end] for start, end in places), ""]
        ends = [0, *(end for _, end in places)]
        starts = [*(start for start, _ in places), len(text)]
        self._gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]  # before each token
        self._owes_capital = False

    def keep(self, at: int) -> None:
        self._write(self._gaps[at], self._typed[at])

    def replace(self, at: int, rule: Rule) -> None:
        after, gaps = at + len(rule.source), self._gaps
        old = self._typed[at:after]
        first_word = next(filter(is_word, old), "")
        if first_word[:1].isupper() and (first_word != "I" or opens_sentence(self.output)):
            self._owes_capital = bool(rule.target) or opens_sentence(self.output)
        if not rule.target:
            if self._typed[after] in (",", ".", "!", "?", ";"):  # a comma that set the words off goes too
                self.output = self.output.removesuffix(",")
            gaps[after] = self._gap_left_by(old, gaps[at], gaps[after], self._typed[after])
            return
        new = rule.target
        if len(first_word) > 1 and "".join(old).isupper() and self._text.isupper():
            new = new.upper()
        before = gaps[at]
        if self.output and not (old and is_word(old[0]) and is_word(new)) and "\n" not in before:
            before = (before or " ") if rule.space_before else ""
        following = self._typed[after]
        if not following:
            before = before if old else " " * rule.space_before
        elif not (old and is_word(old[-1]) and new[-1].isalnum()) and not (old and "\n" in gaps[after]):
            gaps[after] = " " * rule.space_after
        self._write(before, new)
        ends_sentence = re.search(r"[.!?]\W*$", new) and not re.search(r"[.!?]\W*$", "".join(old))
        if ends_sentence and self._capitalises:
            self._owes_capital = True

    def _gap_left_by(self, deleted: list[str], before: str, after: str, following: str) -> str:
        if not following:
            return after
        if not self.output:
            return before
        if before and after:
            return after if "\n" in after else before
        if not before and not is_word(deleted[0]):  # a mark that clung to the left
            return after or " " * (is_word(following) and self.output[-1].isalnum() and following.isascii())
        return before if not after and not is_word(deleted[-1]) else ""

    def _write(self, gap: str, piece: str) -> None:
        if self._owes_capital and (letter := re.search(r"\w", piece)):
            if piece[letter.start() :].split()[0].islower():  # not iPhone
                piece = piece[: letter.start()] + letter[0].upper() + piece[letter.end() :]
            self._owes_capital = False
        self.output += gap + piece


MIN_COUNT = 3  # times that a rule was seen
MIN_CONFIDENCE = 0.5
SPELLING_EXAMPLES = 15
_CONTEXTS: tuple[list[str], ...] = ([], ["left"], ["right"], ["left", "right"])


def learn(sources: pd.Series, targets: pd.Series) -> list[Rule]:
    """Learn the rules, and return the commonest first."""
    coded, coded_targets = encode(sources, targets)
    tokens, names = coded.tokens, coded.vocabulary.tokens
    found = align(coded, coded_targets)
    found = found[
        (found["end"] - found["start"] <= MAX_TOKENS)
        & (found["target_end"] - found["target_start"] <= MAX_TOKENS)
    ]
    found = found[found.groupby("key")["key"].transform("size") >= MIN_COUNT]
    found = found.assign(left=tokens[found["start"] - 1], right=tokens[found["end"]])
    progress.report("Choosing the rules")
    candidates, sequences = [], []
    for context in _CONTEXTS:
        counted = found.assign(count=found.groupby(["key", *context])["key"].transform("size"))
        for each in (
            counted[counted["count"] >= MIN_COUNT].drop_duplicates(["key", *context]).to_dict("records")
        ):
            candidates.append((each, context))
            start, end = each["start"] - ("left" in context), each["end"] + ("right" in context)
            sequences.append(tuple(tokens[start:end].tolist()))
    examples = found.groupby("key").head(SPELLING_EXAMPLES).groupby("key")
    spans_of = cache(spans)  # a long text holds the examples of many edits
    spelt: dict[int, Rule] = {}
    rules = []
    for (each, context), places in zip(candidates, coded.occurrences(sequences), strict=True):
        if each["count"] / (places + 1) <= MIN_CONFIDENCE:
            continue
        if each["key"] not in spelt:
            source = tuple(names[token] for token in tokens[each["start"] : each["end"]])
            typed = _usual_spelling(examples.get_group(each["key"]), targets, coded_targets, spans_of)
            spelt[each["key"]] = Rule(source, None, None, *typed, count=0, places=0)
        sides: dict[str, Any] = {side: names[each[side]] for side in context}
        rules.append(replace(spelt[each["key"]], **sides, count=each["count"], places=places))
    return sorted(rules, key=lambda rule: -rule.count)


def _usual_spelling(
    examples: pd.DataFrame, targets: pd.Series, coded: Coded, spans_of: Callable[[str], list[tuple[int, int]]]
) -> tuple[str, bool, bool]:
    """Return an edit's target as typed, and whether a space stands before it and after it.

    A spelling that opens a sentence counts for less, since its capital may be owed to that.
    """
    spellings: Counter[str] = Counter()
    before: Counter[bool] = Counter()
    after: Counter[bool] = Counter()
    for row, start, end in examples[["row", "target_start", "target_end"]].to_numpy().tolist():
        if start == end:
            return "", False, False
        text, first = targets.iloc[row], coded.edges[row] + 1
        places = spans_of(text)
        begins, ends = places[start - first][0], places[end - first - 1][1]
        spellings[text[begins:ends]] += 1 if opens_sentence(text[:begins]) else SPELLING_EXAMPLES
        if begins:
            before[text[begins - 1].isspace()] += 1
        if ends < len(text):
            after[text[ends].isspace()] += 1
    return spellings.most_common(1)[0][0], before[True] >= before[False], after[True] >= after[False]


def capitalises(targets: pd.Series) -> bool:
    """Say whether most targets begin with a capital."""
    openings = targets.head(1000).str[:1]
    return bool(openings.str.isupper().sum() > openings.str.islower().sum())
