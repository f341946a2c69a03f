"""The share of a text's tokens that bear each part-of-speech tag."""

from collections import Counter

from stylevis.measures.features.base import FeatureGroup, Need, Text, Values


def _shares(tags: list[str]) -> Values:
    return {tag: count / len(tags) for tag, count in Counter(tags).items() if tag}


def universal(text: Text) -> Values:
    return _shares(text.parse.upos)


def treebank(text: Text) -> Values:
    return _shares(text.parse.xpos)


UPOS = FeatureGroup(
    "UPOS",
    "Universal parts of speech",
    "The shares of nouns, verbs, pronouns and the other coarse word classes.",
    universal,
    {},
    counts=True,
    needs=(Need.TAGS,),
)
XPOS = FeatureGroup(
    "XPOS",
    "Treebank parts of speech",
    "The shares of fine-grained tags, which tell tenses, plurals and kinds of punctuation apart.",
    treebank,
    {},
    counts=True,
    needs=(Need.TAGS,),
)
