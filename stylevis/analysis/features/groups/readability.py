"""Readability: Flesch's formulas, on the same words and syllables as every other count."""

from itertools import pairwise

from stylevis.analysis.features.base import FeatureGroup, Resource, Text, Values, mean
from stylevis.language.tokens import is_word

_ABBREVIATIONS = {
    "mr",
    "mrs",
    "ms",
    "dr",
    "prof",
    "st",
    "rev",
    "messrs",
    "jr",
    "sr",
    "vs",
    "inc",
    "ltd",
    "approx",
}


def _is_abbreviation(word: str) -> bool:
    is_initial = len(word) == 1 and word.isalpha() and word != "i"
    return is_initial or word in _ABBREVIATIONS or ("." in word and word[0].isalpha())


def _sentences(text: Text) -> int:
    """Count sentences with textstat, after removing the dots of abbreviations. It ignores any under three words."""
    import textstat

    plain = []
    for before, token in pairwise(["", *text.tokens]):
        if is_word(token):
            plain.append(token.replace(".", ""))
        elif token in "!?" or (token == "." and not _is_abbreviation(before)):
            plain.append(token)
    return int(textstat.sentence_count(" ".join(plain)))


def readability(text: Text) -> Values:
    if not text.words:
        return {}
    words_per_sentence, syllables_per_word = len(text.words) / _sentences(text), mean(text.syllables)
    return {
        "complex_words": mean([count >= 3 for count in text.syllables]),
        "flesch_reading_ease": 206.835 - 1.015 * words_per_sentence - 84.6 * syllables_per_word,
        "flesch_kincaid_grade": 0.39 * words_per_sentence + 11.8 * syllables_per_word - 15.59,
    }


READ = FeatureGroup(
    "Read",
    "Readability",
    "Flesch reading ease, Flesch-Kincaid grade, and the share of words with three or more syllables.",
    readability,
    dict.fromkeys(("complex_words", "flesch_reading_ease", "flesch_kincaid_grade"), ()),
    needs=(Resource.SYLLABLES,),
    rank=2,
    labels={
        "complex_words": "long words",
        "flesch_reading_ease": "reading ease (Flesch)",
        "flesch_kincaid_grade": "school grade (Flesch-Kincaid)",
    },
)
