"""Derive the synonym table from WordNet 3.0's database files: `python -m recipes.thesaurus FOLDER`.

A synonym's weight sums over the senses that two words share: how often the first word has that sense in
WordNet's tagged texts, times the root of how often the second has it. Neighbouring senses count for less.
"""

import lzma
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from stylevis.language.thesaurus import TABLE

_FILES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
_IN_POINTERS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_IN_SENSE_KEYS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
# Similar adjectives, verbs of one group, and more general (@) or more particular (~) verbs.
# A more general noun says too much less: "breakfast" is not "meal".
_NEAR = {("ADJ", "&"): 0.5, ("VERB", "$"): 0.5, ("VERB", "@"): 0.35, ("VERB", "~"): 0.2}
_BORROWED = 0.7  # of an adjective's weight, for its adverb
_RARE_SENSE = 0.05  # no opposite comes through a sense with no more than this share of a word's uses
# The usage domains of disparagement, ethnic slurs and obscenity. No synonym comes through such a sense.
_OFFENSIVE = {("NOUN", "06717170"), ("NOUN", "06718862"), ("NOUN", "07124340")}
LEAST_WEIGHT, MOST_SYNONYMS = 0.02, 60
Key = tuple[str, str]  # a part of speech, and a lemma or a synset's offset


@dataclass(frozen=True)
class Synset:
    words: list[str]
    pointers: list[tuple[str, Key]]

    def linked(self, symbol: str) -> list[Key]:
        return [key for kind, key in self.pointers if kind == symbol]


def _records(file: Path) -> Iterator[list[str]]:
    return (line.split() for line in file.read_text("latin-1").splitlines() if not line.startswith(" "))


def _synsets(folder: Path) -> dict[Key, Synset]:
    found = {}
    for upos, name in _FILES.items():
        for fields in _records(folder / f"data.{name}"):
            end = 4 + 2 * int(fields[3], 16)
            words = [word.partition("(")[0] for word in fields[4:end:2]]
            places = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
            pointers = [(fields[at], (_IN_POINTERS[fields[at + 2]], fields[at + 1])) for at in places]
            found[upos, fields[0]] = Synset([w for w in words if w.isalpha() and w.islower()], pointers)
    return found


def _senses(folder: Path) -> dict[Key, dict[Key, float]]:
    """Return each lemma's senses with their shares. One that was never tagged gets a little, by its rank."""
    tagged: Counter[tuple[str, str, int]] = Counter()
    for key, rank, count in _records(folder / "cntlist.rev"):
        lemma, _, rest = key.partition("%")
        tagged[_IN_SENSE_KEYS[rest[0]], lemma, int(rank)] += int(count)
    found = {}
    for upos, name in _FILES.items():
        for lemma, _, count, *fields in _records(folder / f"index.{name}"):
            offsets = enumerate(fields[-int(count) :], 1)
            uses = {(upos, offset): tagged[upos, lemma, rank] + 1 / rank for rank, offset in offsets}
            found[upos, lemma] = {key: each / sum(uses.values()) for key, each in uses.items()}
    return found


def _opposed(key: Key, synsets: dict[Key, Synset]) -> set[Key]:
    """Return a sense's antonyms, with the adjectives that cluster round them and round it."""
    direct = {other for similar in (key, *synsets[key].linked("&")) for other in synsets[similar].linked("!")}
    return direct | {similar for other in direct for similar in synsets[other].linked("&")}


def _synonyms(synsets: dict[Key, Synset], senses: dict[Key, dict[Key, float]]) -> dict[Key, dict[str, float]]:
    found: dict[Key, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    decent = {key for key, synset in synsets.items() if _OFFENSIVE.isdisjoint(synset.linked(";u"))}
    for (upos, lemma), shares in senses.items():
        for key, share in shares.items():
            if key not in decent or lemma not in synsets[key].words:
                continue
            near = [(other, _NEAR.get((upos, symbol), 0)) for symbol, other in synsets[key].pointers]
            for other, closeness in [(key, 1), *near]:
                if closeness and other in decent:
                    for word in synsets[other].words:
                        found[upos, lemma][word] += (
                            share * closeness * senses[upos, word].get(other, 0) ** 0.5
                        )
    return found


def _opposites(synsets: dict[Key, Synset], senses: dict[Key, dict[Key, float]]) -> dict[Key, set[str]]:
    found: dict[Key, set[str]] = defaultdict(set)
    for key, synset in synsets.items():
        opposed = {word for other in _opposed(key, synsets) for word in synsets[other].words}
        upos, _ = key
        for word in synset.words:
            if senses[upos, word].get(key, 0) > _RARE_SENSE:
                found[upos, word] |= opposed - {word}
    return found


def _adverbs(senses: dict[Key, dict[Key, float]]) -> dict[str, str]:
    """Return each adjective's adverb in -ly. WordNet links few adverbs, so they borrow the adjectives' links."""
    adjectives = (lemma for upos, lemma in senses if upos == "ADJ")
    spelt = ((each, ly) for each in adjectives for ly in (f"{each}ly", f"{each[:-1]}ily", f"{each}ally"))
    return {adjective: adverb for adjective, adverb in spelt if ("ADV", adverb) in senses}


def build(folder: Path) -> str:
    synsets = _synsets(folder)
    senses = _senses(folder)
    synonyms = _synonyms(synsets, senses)
    opposites = _opposites(synsets, senses)
    adverbs = _adverbs(senses)
    for adjective, adverb in adverbs.items():
        borrowed = {
            adverbs[word]: weight * _BORROWED
            for word, weight in synonyms["ADJ", adjective].items()
            if word in adverbs
        }
        weights = synonyms["ADV", adverb]
        weights |= {word: max(weight, weights[word]) for word, weight in borrowed.items()}
        opposites["ADV", adverb] |= {adverbs[word] for word in opposites["ADJ", adjective] if word in adverbs}
    lines = []
    for upos, lemma in sorted(synonyms.keys() | opposites.keys()):
        weights = synonyms[upos, lemma]
        words = [word for word in weights if word != lemma and weights[word] >= LEAST_WEIGHT]
        words.sort(key=lambda word: (-weights[word], word))
        kept = [f"{word}:{min(round(100 * weights[word]), 100)}" for word in words[:MOST_SYNONYMS]]
        if kept or opposites[upos, lemma]:
            lines.append(f"{lemma} {upos}\t{' '.join(kept)}\t{' '.join(sorted(opposites[upos, lemma]))}\n")
    return "".join(lines)


if __name__ == "__main__":
    TABLE.write_bytes(lzma.compress(build(Path(sys.argv[1])).encode(), preset=9))
