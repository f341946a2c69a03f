"""Readability, by textstat."""

from stylevis.language.tokens import normalise
from stylevis.measures.features.base import FeatureGroup, Need, Text, Values, mean


def readability(text: Text) -> Values:
    import textstat

    if not text.words:  # textstat would answer 0
        return {}
    plain = normalise(text.typed)
    return {
        "complex_words": mean([count >= 3 for count in text.syllables]),
        "flesch_reading_ease": textstat.flesch_reading_ease(plain),
        "flesch_kincaid_grade": textstat.flesch_kincaid_grade(plain),
    }


READ = FeatureGroup(
    "Read",
    "Readability",
    "Flesch reading ease, Flesch-Kincaid grade, and the share of words with three or more syllables.",
    readability,
    dict.fromkeys(("complex_words", "flesch_reading_ease", "flesch_kincaid_grade"), ()),
    needs=(Need.SYLLABLES,),
)
