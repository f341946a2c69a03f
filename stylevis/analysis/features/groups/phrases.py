"""Noun phrases, verb phrases and dependent clauses, read off the dependency parse.

A noun phrase is a noun or pronoun with its modifiers; a verb phrase is a verb with all its dependents but the
subject (a copula heads none, as in Universal Dependencies); a clause is the subtree of an adverbial,
complement, relative or subject clause. Lengths leave out punctuation, and all six features are
divided by the length of the text.
"""

from stylevis.analysis.features.base import FeatureGroup, Resource, Text, Values, mean, ratio
from stylevis.language.taggers import Parse

_NAME_PARTS = {"compound", "flat"}
_MODIFIERS = {"det", "amod", "nummod", "nmod", "acl", "appos", *_NAME_PARTS}
_SUBJECTS = {"nsubj", "csubj", "expl"}
_CLAUSES = {"advcl", "ccomp", "xcomp", "csubj"}


def _subtree_sizes(parse: Parse) -> list[int]:
    sizes = [int(tag != "PUNCT") for tag in parse.upos]
    depths = []
    for token in range(len(sizes)):
        depth = 0
        while parse.heads[token] != token and depth < len(sizes):
            token, depth = parse.heads[token], depth + 1
        depths.append(depth)
    for token in sorted(range(len(sizes)), key=depths.__getitem__, reverse=True):
        if depths[token]:
            sizes[parse.heads[token]] += sizes[token]
    return sizes


def phrases(text: Text) -> Values:
    parse = text.parse
    sizes = _subtree_sizes(parse)
    relations = [relation.partition(":")[0] for relation in parse.relations]
    nouns, verbs, clauses = {}, {}, []
    for token, (tag, relation) in enumerate(zip(parse.upos, relations, strict=True)):
        if (
            tag in ("NOUN", "PROPN", "PRON")
            and relation not in _NAME_PARTS
            and parse.relations[token] != "nmod:poss"
        ):
            nouns[token] = 1
        if tag == "VERB":
            verbs[token] = sizes[token]
        if relation in _CLAUSES or parse.relations[token] == "acl:relcl":
            clauses.append(sizes[token])
        elif relation == "pcomp" and tag in ("VERB", "AUX"):
            clauses.append(sizes[token] + 1)  # spaCy's "by leaving early", with its preposition
    for token, (head, relation) in enumerate(zip(parse.heads, relations, strict=True)):
        if head in nouns and relation in _MODIFIERS:
            nouns[head] += sizes[token]
        if head in verbs and relation in _SUBJECTS:
            verbs[head] -= sizes[token]
    words = sum(tag != "PUNCT" for tag in parse.upos)
    values = {}
    lengths = {"noun_phrase": list(nouns.values()), "verb_phrase": list(verbs.values()), "clause": clauses}
    for kind, found in lengths.items():
        values[f"{kind}s"] = ratio(len(found), words)
        values[f"{kind}_length"] = ratio(mean(found), words)
    return values


PHR = FeatureGroup(
    "Phr",
    "Phrases",
    "How many noun phrases, verb phrases and dependent clauses a text has, and how long they are.",
    phrases,
    {f"{kind}{end}": () for kind in ("noun_phrase", "verb_phrase", "clause") for end in ("s", "_length")},
    needs=(Resource.PARSE,),
    rank=7,
)
