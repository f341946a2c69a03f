"""The pairs of a starter's second stage, which teaches it text as people type it.

Beside the model-written pairs, their sentences come from `eltec` and `paradetox`, which are in the public domain. Each
stage also replays pairs of the starter's own corpus, so that it does not forget them.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import stylevis
from recipes import noise
from recipes.casual import casual
from recipes.more_pairs import Variations, by_rules, plain_sentences, written
from stylevis.language.lexicon import stop_words
from stylevis.language.surface import as_typed, detokenize
from stylevis.language.tokens import words
from stylevis.models.gpt2.data import Pair, Task

COMMON_WORDS = 1500  # whose misspellings a model is taught to correct
_CONTRACTIONS = {
    r"\b([Ww])on't": r"\1ill not",
    r"\b([Cc])an't": r"\1annot",
    r"n't\b": " not",
    r"'m\b": " am",
    r"'re\b": " are",
    r"'ll\b": " will",
    r"'ve\b": " have",
    r"(?i)\b(it|that|he|she|there|what)'s\b": r"\1 is",
}


@cache
def _novels() -> list[str]:
    """Return sentences of novels with no quotation, contraction, dash or archaic word."""
    stylevis.fetch("eltec")
    texts = stylevis.load("eltec").select("train")["text"]
    is_plain = texts.str.fullmatch(r"[A-Z][A-Za-z ,;]{25,110}[.?]")
    return list(texts[is_plain & ~texts.str.contains(r"(?i)\b(?:thou|thee|thy|ye|hath|upon|shall|nay|ay)\b")])


@cache
def _comments() -> list[str]:
    """Return the neutral side of `paradetox`'s train split."""
    stylevis.fetch("paradetox")
    texts = stylevis.load("paradetox").select("train")["target"].map(detokenize)
    return list(texts[texts.str.fullmatch(r"[A-Za-z][A-Za-z0-9 ,']{24,}[.?]?")].drop_duplicates())


class SecondStage:
    def __init__(self, task: Task, first_stage: Sequence[Pair]) -> None:
        self.vary = Variations(plain_sentences(), seed=1)
        self.rng: random.Random = self.vary.rng
        self.first_stage = list(first_stage)
        whole = Task(task.dataset, task.reverse, level=task.level).train()
        self.unseen = whole[task.size :]
        counts = Counter(word for text in plain_sentences() for word in words(text))
        self.common = frozenset(word for word, _ in counts.most_common(COMMON_WORDS))

    def pairs(self, starter: str) -> list[Pair]:
        makers: dict[str, Callable[[], list[Pair]]] = {
            "informal-to-formal": self._formal,
            "toxic-to-neutral": self._neutral,
            "disfluent-to-fluent": self._fluent,
            "archaic-to-modern": self._modern,
            "modern-to-archaic": self._archaic,
        }
        return makers[starter]()

    def _formal(self) -> list[Pair]:
        rng, slang = self.rng, self._varied(written("typed/formal.tsv"), 4)
        informal = {
            "lol",
            "u",
            "ur",
            "im",
            "dont",
            "guy",
            "guys",
            "stuff",
            "yeah",
            "gonna",
            "wanna",
            "like",
            "just",
        }
        comments = [as_typed(_expanded(text)) for text in _comments() if informal.isdisjoint(words(text))]
        formal = [
            *rng.sample(_novels(), 700),
            *rng.sample([text for text in comments if "'" not in text], 1300),
        ]
        pairs = [*self.first_stage, *(casual(text, rng, shortens=0.12) for text in formal)]
        pairs += self._joined([*pairs, *slang], [*pairs, *slang], 600)
        typed = [(noise.carelessly(source, rng), target) for source, target in [*pairs, *slang[::2]]]
        return [*slang, *(self._misspelt(pair, 0.3, corrects=True) for pair in typed)]

    def _neutral(self) -> list[Pair]:
        rng, abuse = self.rng, self._varied(written("typed/toxic.tsv"), 4)
        clean = [
            *rng.sample(_comments(), 1300),
            *rng.sample(plain_sentences(), 600),
            *rng.sample(_novels(), 200),
        ]
        rng.shuffle(clean)
        faithful = _that_keep_content(self.unseen, self.first_stage)
        made = [(noise.abusive(text, rng), text) for text in clean[:1500]]
        unchanged = [(text, text) for text in clean[1500:]]
        toxic = [*abuse, *abuse, *faithful, *written("toxic.tsv")]
        made += [*self._joined(toxic, unchanged, 450), *self._joined(unchanged, toxic, 450)]
        made += [*self._joined(toxic, toxic, 200), *unchanged[:200], *rng.sample(self.first_stage, 500)]
        return [*faithful, *(self._curled(self._misspelt(pair, 0.1)) for pair in [*abuse, *made])]

    def _fluent(self) -> list[Pair]:
        rng = self.rng
        sentences = [
            *rng.sample(_comments(), 1000),
            *rng.sample(plain_sentences(), 700),
            *rng.sample(_novels(), 500),
        ]
        same = [(text, text) for text in sentences]
        sentences += [text for text, _ in self._joined(same, same, 500)]
        made = [noise.spoken(text, rng) for text in sentences]
        return [*made, *self.unseen, *rng.sample(self.first_stage, 600)]

    def _modern(self) -> list[Pair]:
        rng, everyday = self.rng, written("archaic-*.tsv")
        stage = [(old, modern) for modern, old in self._varied(written("typed/stage.tsv"), 4)]
        short = [*stage, *((old, modern) for modern, old in everyday)]
        negated = [pair for pair in short if re.search(r"\bnot\b", pair[0])]
        ruled = by_rules(everyday, rng.sample(_novels(), 900))
        plain = [(text, text) for text in rng.sample(_novels(), 1300)]
        made = [(noise.elided(old, rng), modern) for old, modern in [*ruled, *plain, *rng.sample(short, 400)]]
        made = [noise.exclaimed(pair, rng) if rng.random() < 0.15 else pair for pair in made]
        made = [(noise.as_verse(old, rng), modern) for old, modern in made]
        made += [*self._joined(negated, short, 300), *self._joined(short, negated, 150)]
        made += [(old, modern) for modern, old in written("typed/plural.tsv") if "guys" not in modern]
        return [*stage, *(self._misspelt(pair, 0.1) for pair in made), *self._verses()]

    def _archaic(self) -> list[Pair]:
        rng, plural = self.rng, self._varied(written("typed/plural.tsv"), 5)
        short = [*plural, *written("archaic-*.tsv")]
        made = [*self._joined(short, short, 700), *map(self.vary.swapped, rng.sample(short, 600))]
        chats = [(casual(modern, rng, 0.15), modern, old) for modern, old in rng.sample(short, 600)]
        typed = [(chat, old) for (chat, formal), modern, old in chats if formal == modern]
        made = [(modern.replace("'", rng.choice("''’")), old) for modern, old in [*made, *typed]]
        return [*plural, *(self._misspelt(pair, 0.15) for pair in made), *self._verses()]

    def _verses(self) -> list[Pair]:
        return _that_keep_content(self.unseen[:2000], self.first_stage)[:1400]

    def _varied(self, pairs: list[Pair], times: int) -> list[Pair]:
        return [*pairs, *map(self.vary.swapped, pairs * (times - 1))]

    def _joined(self, first: Sequence[Pair], second: Sequence[Pair], count: int) -> list[Pair]:
        statements = [pair for pair in first if re.fullmatch(r"[^?\"]*[\w.!]", pair[1])]
        return [
            noise.joined(self.rng.choice(statements), self.rng.choice(second), self.rng) for _ in range(count)
        ]

    def _misspelt(self, pair: Pair, chance: float, corrects: bool = False) -> Pair:
        """Perhaps misspell a word that both sides have. The target copies the slip, unless it `corrects` it."""
        shared = frozenset(words(pair[1]))
        if self.rng.random() > chance:
            return pair
        source, word, slip = noise.with_typo(pair[0], self.rng, shared & self.common if corrects else shared)
        return source, pair[1] if corrects or not word else re.sub(rf"\b{word}\b", slip, pair[1], count=1)

    def _curled(self, pair: Pair) -> Pair:
        apostrophe = self.rng.choice("''’")
        return pair[0].replace("'", apostrophe), pair[1].replace("'", apostrophe)


def _expanded(text: str) -> str:
    for short, full in _CONTRACTIONS.items():
        text = re.sub(short, full, text)
    return text


def _that_keep_content(pairs: Sequence[Pair], seen: Sequence[Pair]) -> list[Pair]:
    """Return the pairs that drop at most one content word beyond those that the `seen` pairs mostly drop."""
    uses = Counter(word for source, _ in seen for word in set(words(source)))
    drops = Counter(word for source, target in seen for word in set(words(source)) - set(words(target)))

    def lost(source: str, target: str) -> int:
        dropped = set(words(source)) - set(words(target)) - stop_words("en")
        return sum(drops[word] <= uses[word] / 2 for word in dropped)

    return [pair for pair in pairs if lost(*pair) <= 1]
