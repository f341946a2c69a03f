"""What a feature group is, and what it may need."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum

from stylevis.language import lexicon
from stylevis.language.taggers import Parse, Tagger
from stylevis.language.tokens import is_word, words_and_marks

Values = dict[str, float]
MISSING = math.nan


class Resource(Enum):
    SYLLABLES = "Syllables, and the scores built on them, are counted for English only."
    STOP_WORDS = "There is no list of stop words for this language."
    PRONOUNS = "Pronouns are listed for English and Persian only."
    SENTIMENT = "TextBlob's sentiment lexicon is English."
    TAGS = "There is no tagger."
    PARSE = "This tagger has no dependency parser; Stanza has one."


def missing_resources(language: str, tagger: Tagger | None) -> dict[Resource, str]:
    """Return what this language and tagger cannot give, and why."""
    have = {
        Resource.SYLLABLES: language == "en",
        Resource.SENTIMENT: language == "en",
        Resource.STOP_WORDS: bool(lexicon.stop_words(language)),
        Resource.PRONOUNS: bool(lexicon.pronoun_persons(language)),
        Resource.PARSE: tagger is not None and tagger.parses,
    }
    lacking = {need: need.value for need, there in have.items() if not there}
    absent = f"No tagger for {language!r} is installed. The manual's page on measures says how to get one."
    return lacking if tagger else lacking | dict.fromkeys((Resource.TAGS, Resource.PARSE), absent)


class Text:
    """One text, with what the features read."""

    def __init__(self, typed: str, language: str, parse: Parse, lacking: dict[Resource, str]) -> None:
        self.typed, self.language, self.parse, self.lacking = typed, language, parse, lacking
        self.tokens = words_and_marks(typed)
        self.words = [token for token in self.tokens if is_word(token)]
        self.syllables = (
            [lexicon.syllables(word) for word in self.words] if self.has(Resource.SYLLABLES) else []
        )

    def has(self, need: Resource) -> bool:
        return need not in self.lacking


@dataclass(frozen=True)
class FeatureGroup:
    name: str
    title: str
    summary: str
    compute: Callable[[Text], Values]
    features: dict[str, tuple[Resource, ...]]  # each feature, with what it needs
    counts: bool = False  # if set, the features are an open set of tags or words, and an absent one is 0
    needs: tuple[Resource, ...] = ()
    rank: int = 100  # its place among the groups
    labels: dict[str, str] = field(default_factory=dict)  # display names, for features that need one

    def missing(self, lacking: dict[Resource, str]) -> dict[str, str]:
        """Return the reason for each feature that cannot be computed, or for the whole group under its name."""
        for need in self.needs:
            if need in lacking:
                return {self.name: lacking[need]}
        reasons = {
            name: lacking[need] for name, needs in self.features.items() for need in needs if need in lacking
        }
        if reasons and len(reasons) == len(self.features):
            return {self.name: " ".join(dict.fromkeys(reasons.values()))}
        return reasons


def ratio(count: float, total: float) -> float:
    return count / total if total else MISSING


def mean(values: Sequence[float]) -> float:
    return ratio(sum(values), len(values))
