"""Personal pronouns, and TextBlob's subjectivity and polarity."""

from stylevis.analysis.features.base import FeatureGroup, Resource, Text, Values, ratio
from stylevis.language import lexicon

_PERSONS = {1: "first_person", 2: "second_person", 3: "third_person"}


def subjectivity(text: Text) -> Values:
    values = {}
    if text.has(Resource.PRONOUNS):
        known = lexicon.pronoun_persons(text.language)
        persons = [known.get(word.partition("'")[0]) for word in text.words]  # "I'm" counts as "I"
        values = {name: ratio(persons.count(person), len(persons)) for person, name in _PERSONS.items()}
    if text.has(Resource.SENTIMENT):
        from textblob.en import sentiment  # what `TextBlob.sentiment` calls, without a new class each time

        values["polarity"], values["subjectivity"] = sentiment(text.typed.replace("’", "'"))
    return values


SUB = FeatureGroup(
    "Sub",
    "Subjectivity",
    "The shares of first, second and third person pronouns, and how opinionated and positive a text is.",
    subjectivity,
    dict.fromkeys(_PERSONS.values(), (Resource.PRONOUNS,))
    | dict.fromkeys(("subjectivity", "polarity"), (Resource.SENTIMENT,)),
    rank=8,
    labels={
        "first_person": "pronouns like “I”",
        "second_person": "“you” and “your”",  # and not "thou"
        "third_person": "pronouns like “she”",
        "polarity": "positive tone",
    },
)
