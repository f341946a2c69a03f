"""A corpus's words: how often each label uses them, which are names, and what part of speech they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from stylevis.language.taggers import Tagger
from stylevis.language.tokens import is_word, normalise, spans
from stylevis.progress import Progress, silent

MOST_WORDS = 30_000
NEAR_EVEN = 0.1  # a word whose two rates are closer than this, as a log ratio, has no label
SMOOTHING = 5
CONTENT = ("ADJ", "ADV", "VERB", "NOUN")
_TAGGED_USES = 2
_SAMPLE_FOR_CASE = 100_000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Normalised tokens, the commonest first."""

    words: list[str]
    counts: np.ndarray  # a row for each word, a column for each label
    tags: list[str]  # the commonest part of speech, PROPN for a name, or nothing if it is not known

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words)}

    @cached_property
    def leans(self) -> np.ndarray:
        """The log ratio of each word's rates, positive toward the second label.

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
        """Where the content words that have a label stand."""
        return np.flatnonzero(np.isin(self.tags, CONTENT) & (np.abs(self.leans) > NEAR_EVEN))

    def extended(self, words: Sequence[str]) -> "Vocabulary":
        """With words that the corpus lacks, such as those of pretrained vectors."""
        new = [word for word in words if word not in self.index]
        counts = np.vstack([self.counts, np.zeros((len(new), 2), self.counts.dtype)])
        return Vocabulary(self.words + new, counts, self.tags + [""] * len(new))


def count(
    texts: Sequence[str],
    tokens: Sequence[Sequence[str]],
    sides: np.ndarray,
    tagger: Tagger,
    progress: Progress = silent,
) -> Vocabulary:
    by_side = [
        Counter(t for row, own in zip(tokens, sides, strict=True) if own == side for t in row)
        for side in (0, 1)
    ]
    total = by_side[0] + by_side[1]
    least = 5 if total.total() > 500_000 else 2
    words = [word for word, uses in total.most_common(MOST_WORDS) if uses >= least]
    tags, names = _commonest_tags(texts, tokens, words, tagger, progress), _names(texts, tagger.language)
    counts = np.array([[by_side[0][word], by_side[1][word]] for word in words], np.int32).reshape(-1, 2)
    return Vocabulary(words, counts, ["PROPN" if word in names else tags.get(word, "") for word in words])


def _commonest_tags(
    texts: Sequence[str],
    tokens: Sequence[Sequence[str]],
    words: list[str],
    tagger: Tagger,
    progress: Progress,
) -> dict[str, str]:
    """From just enough short texts to show each word twice: tagging them all would outlast the training."""
    wanted, chosen = dict.fromkeys(filter(is_word, words), _TAGGED_USES), []
    for at in sorted(range(len(texts)), key=lambda at: abs(len(tokens[at]) - 14)):
        if needed := wanted.keys() & tokens[at]:
            chosen.append(texts[at])
            for word in needed:
                wanted[word] -= 1
                if not wanted[word]:
                    del wanted[word]
    seen: Counter[tuple[str, str]] = Counter()
    for start in range(0, len(chosen), 1000):
        progress("Tagging words", start, len(chosen))
        for parse in tagger.parse(chosen[start : start + 1000]):
            seen.update(zip(map(normalise, parse.words), parse.upos, strict=True))
    return {word: tag for (word, tag), _ in reversed(seen.most_common())}


def _names(texts: Sequence[str], language: str) -> set[str]:
    """Words that mostly bear a capital inside a sentence."""
    if language in ("de", "lb"):  # where every noun does
        return set()
    balance: Counter[str] = Counter()
    for text in texts[:: max(1, len(texts) // _SAMPLE_FOR_CASE)]:
        typed = [text[start:end] for start, end in spans(text)]
        for before, word in pairwise(typed):
            if word[0].isupper() or word[0].islower():
                balance[normalise(word)] += -1 if word[0].islower() else is_word(before) or before == ","
    return {word for word, capitals in balance.items() if capitals > 0}
