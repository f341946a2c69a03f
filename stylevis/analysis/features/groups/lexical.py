"""Features of the words themselves: their complexity, diversity, number and identity."""

import re
from collections import Counter
from itertools import pairwise

from stylevis.analysis.features.base import FeatureGroup, Resource, Text, Values, mean, ratio
from stylevis.language import lexicon
from stylevis.language.tokens import tokenize

_CLITIC = re.compile(r"(?<=\w)(?=n't$|'(?:s|m|d|re|ve|ll)$)")


def complexity(text: Text) -> Values:
    # The paper's tagger splits contractions. Left whole, "they're" would count as a long word.
    parts = text.words
    if text.language == "en":
        parts = [part for word in text.words for part in (_CLITIC.split(word) if "'" in word else (word,))]
    values = {"word_length": mean([len(part) for part in parts]), "syllables": mean(text.syllables)}
    if text.has(Resource.STOP_WORDS):
        stop = lexicon.stop_words(text.language)
        values["word_length_no_stopwords"] = mean([len(part) for part in parts if part not in stop])
        counted = zip(text.words, text.syllables, strict=False)
        values["syllables_no_stopwords"] = mean([count for word, count in counted if word not in stop])
    return values


def diversity(text: Text) -> Values:
    return {
        "unique_unigrams": ratio(len(set(text.words)), len(text.words)),
        "unique_bigrams": ratio(len(set(pairwise(text.words))), len(text.words)),
    }


def length(text: Text) -> Values:
    return {"words": len(text.words), "tokens": len(text.tokens)}


def bag_of_words(text: Text) -> Values:
    return dict(Counter(tokenize(text.typed)))


LEXC = FeatureGroup(
    "LexC",
    "Lexical complexity",
    "How long the words are, in letters and syllables. Content words leave out “the”, “of” and the like.",
    complexity,
    {
        "word_length": (),
        "word_length_no_stopwords": (Resource.STOP_WORDS,),
        "syllables": (Resource.SYLLABLES,),
        "syllables_no_stopwords": (Resource.SYLLABLES, Resource.STOP_WORDS),
    },
    rank=1,
    labels={
        "word_length": "letters in a word",
        "word_length_no_stopwords": "letters in a content word",
        "syllables": "syllables in a word",
        "syllables_no_stopwords": "syllables in a content word",
    },
)
LEXD = FeatureGroup(
    "LexD",
    "Lexical diversity",
    "How many different words and word pairs a text has for its length.",
    diversity,
    {"unique_unigrams": (), "unique_bigrams": ()},
    rank=3,
    labels={"unique_unigrams": "different words", "unique_bigrams": "different word pairs"},
)
SENL = FeatureGroup(
    "SenL",
    "Sentence length",
    "How long a text is, with and without punctuation.",
    length,
    {"words": (), "tokens": ()},
    rank=6,
    labels={"tokens": "words and marks"},
)
BOW = FeatureGroup(
    "BoW",
    "Bag of words",
    "How often each word and punctuation mark occurs.",
    bag_of_words,
    {},
    counts=True,
    rank=9,
)
