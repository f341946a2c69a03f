"""Learning rules from pairs: an edit, alone or with the token on either side, that holds in most of its places."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from stylevis import progress
from stylevis.analysis.changes.edits import align
from stylevis.language.coded import Coded, encode
from stylevis.language.tokens import spans
from stylevis.models.rules.rule import LONGEST, Rule, opens_sentence

FEWEST = 3  # times that a rule was seen
LEAST_SURENESS = 0.5
SPELLING_EXAMPLES = 15
_CONTEXTS: tuple[list[str], ...] = ([], ["left"], ["right"], ["left", "right"])


def learn(sources: pd.Series, targets: pd.Series) -> list[Rule]:
    """Learn the rules, and return the commonest first."""
    coded, coded_targets = encode(sources, targets)
    tokens, names = coded.tokens, coded.vocabulary.tokens
    found = align(coded, coded_targets)
    found = found[
        (found["end"] - found["start"] <= LONGEST) & (found["target_end"] - found["target_start"] <= LONGEST)
    ]
    found = found[found.groupby("key")["key"].transform("size") >= FEWEST]
    found = found.assign(left=tokens[found["start"] - 1], right=tokens[found["end"]])
    progress.report("Choosing the rules")
    candidates, sequences = [], []
    for context in _CONTEXTS:
        counted = found.assign(count=found.groupby(["key", *context])["key"].transform("size"))
        for each in counted[counted["count"] >= FEWEST].drop_duplicates(["key", *context]).to_dict("records"):
            candidates.append((each, context))
            sequences.append(
                tuple(
                    tokens[each["start"] - ("left" in context) : each["end"] + ("right" in context)].tolist()
                )
            )
    examples = found.groupby("key").head(SPELLING_EXAMPLES).groupby("key")
    spans_of = cache(spans)  # a long text holds the examples of many edits
    spelt: dict[int, Rule] = {}
    rules = []
    for (each, context), places in zip(candidates, coded.occurrences(sequences), strict=True):
        if each["count"] / (places + 1) <= LEAST_SURENESS:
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
    openings = targets.head(1000).str[:1]
    return bool(openings.str.isupper().sum() > openings.str.islower().sum())
