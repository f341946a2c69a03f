"""The share of a text's tokens that bear each part-of-speech tag."""

from collections import Counter

from stylevis.analysis.features.base import FeatureGroup, Resource, Text, Values

_GLOSSARY = """
ADJ adjective; ADP preposition; ADV adverb; AUX auxiliary; CCONJ conjunction; DET determiner; INTJ interjection;
NOUN noun; NUM number; PART particle; PRON pronoun; PROPN name; PUNCT punctuation; SCONJ subordinator;
SYM symbol; VERB verb; X other; CC conjunction; CD number; DT determiner; EX existential there; FW foreign word;
IN preposition; JJ adjective; JJR comparative; JJS superlative; MD modal; NN noun; NNS plural noun; NNP name;
NNPS plural name; PDT predeterminer; POS possessive ending; PRP pronoun; PRP$ possessive; RB adverb;
RBR comparative adverb; RBS superlative adverb; RP particle; TO to; UH interjection; VB base verb;
VBD past verb; VBG -ing verb; VBN past participle; VBP present verb; VBZ -s verb; WDT wh-determiner;
WP wh-pronoun; WP$ whose; WRB wh-adverb; HYPH hyphen; , comma; . sentence end; : colon or dash;
`` opening quote; '' closing quote; -LRB- opening bracket; -RRB- closing bracket; XX unknown word;
NFP stray punctuation; ADD web address; LS list marker; AFX affix; $ currency sign; N_SING noun; N_PL plural noun;
P preposition; CON conjunction; PRO pronoun; V_PA past verb; V_PRS present verb; V_PP past participle; CLITIC clitic
"""
TAG_NAMES = dict(entry.strip().split(" ", 1) for entry in _GLOSSARY.split(";"))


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
    needs=(Resource.TAGS,),
    rank=4,
)
XPOS = FeatureGroup(
    "XPOS",
    "Treebank parts of speech",
    "The shares of fine-grained tags, which tell tenses, plurals and kinds of punctuation apart.",
    treebank,
    {},
    counts=True,
    needs=(Resource.TAGS,),
    rank=5,
)
