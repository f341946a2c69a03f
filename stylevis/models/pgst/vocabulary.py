"""A corpus's words: how often each label uses them, which are names, and what part of speech they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from stylevis import progress
from stylevis.language.taggers import Tagger
from stylevis.language.tokens import is_word, normalise, spans

MOST_WORDS = 30_000
NEAR_EVEN = 0.1  # a word whose two rates are closer than this, as a log ratio, has no label
SMOOTHING = 5  # uses added to a word for each label, if the labels are of one size
CONTENT = ("ADJ", "ADV", "VERB", "NOUN")

_LEAST_USES = 2
_LARGE_CORPUS = 500_000  # tokens
_LEAST_USES_IF_LARGE = 5
_TAGGED_USES = 2
_BEST_LENGTH_TO_TAG = 14  # tokens
_TAGGING_BATCH = 1000
_SAMPLE_FOR_CASE = 100_000  # texts
_CAPITALISE_EVERY_NOUN = ("de", "lb")


@dataclass(frozen=True, eq=False)
class WordIndex:
    """Normalised tokens, the commonest first."""

    words: list[str]
    counts: np.ndarray  # a row for each word, a column for each label
    tags: list[str]  # the commonest part of speech, PROPN for a name, or nothing if it is not known

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words)}

    @cached_property
    def leans(self) -> np.ndarray:
        """Return the log ratio of each word's rates, positive toward the second label.

        Rates, since labels differ in size; smoothed toward even, so that a rare word leans little.
        """
        totals = self.counts.sum(axis=0).clip(1)
        rates = (self.counts + 2 * SMOOTHING * totals / totals.sum()) / totals
        return np.log(rates[:, 1] / rates[:, 0])

    def lean(self, word: str) -> float:
        return float(self.leans[self.index[word]]) if word in self.index else 0.0

    def tag(self, word: str) -> str:
        return self.tags[self.index[word]] if word in self.index else ""

    def labelled(self) -> np.ndarray:
        """Return where the content words that have a label stand."""
        return np.flatnonzero(np.isin(self.tags, CONTENT) & (np.abs(self.leans) > NEAR_EVEN))

    def extended(self, new_words: Sequence[str]) -> "WordIndex":
        """Add words that the corpus lacks, such as those of pretrained vectors."""
        counts = np.vstack([self.counts, np.zeros((len(new_words), 2), self.counts.dtype)])
        return WordIndex([*self.words, *new_words], counts, self.tags + [""] * len(new_words))


def count(
    texts: Sequence[str], tokens: Sequence[Sequence[str]], sides: np.ndarray, tagger: Tagger
) -> WordIndex:
    by_side: list[Counter[str]] = [Counter(), Counter()]
    for row, side in zip(tokens, sides, strict=True):
        by_side[side].update(row)
    total = by_side[0] + by_side[1]
    least_uses = _LEAST_USES_IF_LARGE if total.total() > _LARGE_CORPUS else _LEAST_USES
    words = [word for word, uses in total.most_common(MOST_WORDS) if uses >= least_uses]
    counts = np.array([[by_side[0][word], by_side[1][word]] for word in words], np.int32).reshape(-1, 2)

    tags = _commonest_tags(_texts_to_tag(texts, tokens, words), tagger)
    for name in _names(texts, tagger.language):
        tags[name] = "PROPN"
    return WordIndex(words, counts, [tags.get(word, "") for word in words])


def _texts_to_tag(texts: Sequence[str], tokens: Sequence[Sequence[str]], words: list[str]) -> list[str]:
    """Return just enough short texts to show each word twice: tagging them all would outlast the training."""
    uses_wanted = {word: _TAGGED_USES for word in words if is_word(word)}
    best_first = sorted(range(len(texts)), key=lambda at: abs(len(tokens[at]) - _BEST_LENGTH_TO_TAG))
    chosen = []
    for at in best_first:
        shown = uses_wanted.keys() & tokens[at]
        if shown:
            chosen.append(texts[at])
        for word in shown:
            uses_wanted[word] -= 1
            if uses_wanted[word] == 0:
                del uses_wanted[word]
    return chosen


def _commonest_tags(texts: Sequence[str], tagger: Tagger) -> dict[str, str]:
    seen: Counter[tuple[str, str]] = Counter()
    for start in range(0, len(texts), _TAGGING_BATCH):
        progress.report("Tagging words", start, len(texts))
        for parse in tagger.parse(texts[start : start + _TAGGING_BATCH]):
            for word, tag in zip(parse.words, parse.upos, strict=True):
                seen[normalise(word), tag] += 1
    tags: dict[str, str] = {}
    for (word, tag), _ in seen.most_common():
        tags.setdefault(word, tag)
    return tags


def continues_sentence(token: str) -> bool:
    """Say whether what follows this token is inside a sentence, where a capital is the sign of a name."""
    return is_word(token) or token == ","


def _names(texts: Sequence[str], language: str) -> set[str]:
    """Return words that mostly bear a capital inside a sentence."""
    if language in _CAPITALISE_EVERY_NOUN:
        return set()
    balance: Counter[str] = Counter()  # uses with a capital, less those without
    stride = max(1, len(texts) // _SAMPLE_FOR_CASE)
    for text in texts[::stride]:
        typed = [text[start:end] for start, end in spans(text)]
        for before, word in pairwise(typed):
            if word[0].islower():
                balance[normalise(word)] -= 1
            elif word[0].isupper() and continues_sentence(before):
                balance[normalise(word)] += 1
    return {word for word, surplus in balance.items() if surplus > 0}
