"""Which edits a model's training pairs attest, and which of an output's edits they do not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from stylevis.language.diff import differences
from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import is_word
from stylevis.models.guard.tokens import Tokens, is_negation, persons, stem

ALWAYS_KEPT = ("emoji", "address")
DETAILS = (*ALWAYS_KEPT, "number", "name")
# Details of grammar, which are checked only where the pairs show that no other wording takes their place.
NEGATION, NEW_NEGATION, PERSON = GRAMMATICAL = ("negation", "new negation", "person")
NOTHING = ""  # as a word's replacement
# Words that any rewrite may add or drop, since the grammar asks for them.
_GRAMMAR = frozenset(
    {"a", "an", "the", "that", "to", "of", "do", "does", "did", "is", "are", "am", "be", "and"}
)
# Words that may go with a dropped one, as in "you fool" and "darn it".
_ADDRESSING = frozenset({"you", "u", "ya", "it"})
_CLAUSE_BOUNDARIES = frozenset({*",;:.?!", "but"})
_CORRECTION_CUES = """no not nope sorry wait mean meant rather actually oops whoops scratch correction make instead
    excuse nevermind better shoot uh um er erm oh ugh hmm"""
_CUES = frozenset(_CORRECTION_CUES.split())  # which mark a speaker's self-correction
NEARBY = 4  # tokens between two differences that may be one edit
LONGEST_ATTESTED = 6  # words on a side of an edit that is learnt from
MIN_COUNT = 2  # times that the pairs make a replacement
MIN_PHRASE_COUNT = 20  # times that they delete a filler, or make a translation
MIN_TRANSLATION_RATE = 0.7  # of a word's uses
MIN_SHARE = 0.1  # of a word's removals, for a replacement to be attested
MIN_REMOVAL_RATE = 0.4  # of a word's uses, for it to count as a word of the source style
MIN_CORRECTION_RATE = 0.2  # of the pairs, for a model to count as one that removes self-corrections


class Edit(NamedTuple):
    """A run of the source's tokens, and the run of the output's that stands in its place."""

    start: int
    end: int
    output_start: int
    output_end: int

    def through(self, last: "Edit") -> "Edit":
        return Edit(self.start, last.end, self.output_start, last.output_end)


@dataclass(frozen=True)
class EditStatistics:
    """The edits that are usual in a model's training pairs. The defaults attest none."""

    changed: frozenset[str] = frozenset()  # words that the pairs often remove
    replacements: Mapping[str, frozenset[str]] = field(default_factory=dict)  # what they put in their place
    translations: Mapping[str, str] = field(default_factory=dict)  # what they nearly always put there
    fillers: frozenset[str] = frozenset()  # phrases that they often delete whole
    corrects: bool = False  # whether they remove what a speaker takes back
    kinds: tuple[str, ...] = DETAILS  # the kinds of detail that they keep

    @classmethod
    def of(cls, pairs: Sequence["Rewriting"]) -> "EditStatistics":
        uses = Counter(word for pair in pairs for word in pair.source.words(0, None))
        removals: Counter[str] = Counter()
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for pair in pairs:
            for edit in pair.merged(pair.differences):
                removed, added = pair.removed_and_added(edit)
                removals.update(removed)
                if max(len(removed), len(added)) <= LONGEST_ATTESTED:
                    if any(map(is_negation, removed)):  # "knew not" must not attest "didn't" for "knew"
                        added = [word for word in added if not is_negation(word)]
                    for word in removed:
                        counts[word].update(set(added) - _GRAMMAR or {NOTHING})
        changed = {word for word, count in removals.items() if count >= max(2, MIN_REMOVAL_RATE * uses[word])}
        replacements = {}
        for word, found in counts.items():
            attested = {
                new for new, count in found.items() if count >= max(MIN_COUNT, MIN_SHARE * removals[word])
            }
            if attested := attested if word in changed else attested - {NOTHING}:
                replacements[word] = frozenset(attested)
        corrects = sum(pair.drops_a_cue for pair in pairs) > MIN_CORRECTION_RATE * len(pairs)
        if corrects:  # then a word goes because it was taken back, and not because of what it is
            changed &= _CUES
            replacements = {word: replacements[word] for word in changed & replacements.keys()}
        return cls(
            frozenset(changed),
            replacements,
            _translations(pairs),
            _fillers(pairs),
            corrects,
        )


class Rewriting:
    """A source and its output, aligned."""

    def __init__(self, source: str, output: str) -> None:
        self.source, self.output = Tokens(source), Tokens(output)
        self.differences = [Edit(*each) for each in differences(self.source.folded, self.output.folded)]

    @property
    def drops_a_cue(self) -> bool:
        deletions = (edit for edit in self.differences if edit.output_start == edit.output_end)
        return any(_CUES.intersection(self.source.folded[edit.start : edit.end]) for edit in deletions)

    def removed_and_added(self, edit: Edit) -> tuple[list[str], list[str]]:
        before = Counter(self.source.words(edit.start, edit.end))
        after = Counter(self.output.words(edit.output_start, edit.output_end))
        return list((before - after).elements()), list((after - before).elements())

    def source_with_agreed(self, edit: Edit, translations: Mapping[str, str]) -> str:
        """Return an edit's source, with those of the usual translations that the output has too."""
        written = f" {' '.join(self.output.folded[edit.output_start : edit.output_end])} "
        agreed = {
            word: phrase
            for word in self.source.folded[edit.start : edit.end]
            if (phrase := translations.get(word)) and f" {phrase.lower()} " in written
        }
        return self.source.translated(edit.start, edit.end, agreed)

    def merged(self, edits: Sequence[Edit]) -> list[Edit]:
        """Join the edits that lie close together in one clause, as the two ends of a moved word do."""
        joined: list[Edit] = []
        for edit in edits:
            between = self.source.folded[joined[-1].end : edit.start] if joined else []
            if joined and len(between) <= NEARBY and _CLAUSE_BOUNDARIES.isdisjoint(between):
                joined[-1] = joined[-1].through(edit)
            else:
                joined.append(edit)
        return joined

    def doubtful(self, statistics: EditStatistics) -> list[Edit]:
        """Return the edits that the pairs do not attest, alone or together with their neighbours."""
        taken_back = self._taken_back(statistics)
        alone = [
            edit
            for edit in self.differences
            if not (self._is_attested(edit, statistics) or self._is_correction(edit, taken_back))
        ]
        whole = [edit for edit in self.differences if any(self._is_one_move(edit, each) for each in alone)]
        return [edit for edit in self.merged(whole) if not self._is_attested(edit, statistics)]

    def _is_one_move(self, first: Edit, second: Edit) -> bool:
        """Say whether two edits are the same, or neighbours of which one removes a word that the other adds."""
        if len(self.merged(sorted([first, second]))) > 1:
            return False
        (removed, added), (also_removed, also_added) = map(self.removed_and_added, (first, second))
        return first == second or bool({*removed} & {*also_added} or {*added} & {*also_removed})

    def with_details(self, statistics: EditStatistics) -> Iterator[tuple[Edit, str]]:
        """Yield each edit that drops or makes up a detail, with the kind of that detail."""
        taken_back, usual = self._taken_back(statistics), statistics.replacements
        for edit in self.doubtful(statistics):
            kinds = _grammar_changed(*self.removed_and_added(edit))
            yield from ((edit, kind) for kind in kinds if kind in statistics.kinds)
        source_stems, output_stems = (set(map(stem, side.folded)) for side in (self.source, self.output))
        for edit in self.differences:
            removed, added = self.removed_and_added(edit)
            attested = {new for word in removed for new in usual.get(word, ())}
            for at in range(edit.start, edit.end):
                word, kind = self.source.folded[at], self.source.detail(at)
                is_replaced = word in statistics.changed or not usual.get(word, frozenset()).isdisjoint(added)
                is_excused = is_replaced or (at < taken_back and kind != "emoji")
                if kind in statistics.kinds and not (is_excused or stem(word) in output_stems):
                    yield edit, kind
            for at in range(edit.output_start, edit.output_end):
                word, kind = self.output.folded[at], self.output.detail(at)
                if kind in statistics.kinds and not (word in attested or stem(word) in source_stems):
                    yield edit, kind

    def _taken_back(self, statistics: EditStatistics) -> int:
        """Return how many of the source's first tokens a speaker may have taken back."""
        cued = [
            edit.end
            for edit in self.differences
            if _CUES.intersection(dropped := self.source.folded[edit.start : edit.end])
            or (not edit.start and "or" in dropped)  # a false start; later on, it offers a choice
        ]
        return max(cued, default=0) if statistics.corrects else 0

    def _is_correction(self, edit: Edit, taken_back: int) -> bool:
        removed, added = self.removed_and_added(edit)
        is_dropped = edit.end <= taken_back or set(removed) <= _GRAMMAR.union(self.output.folded)
        return bool(taken_back) and is_dropped and set(added) <= _GRAMMAR.union(self.source.folded)

    def _is_attested(self, edit: Edit, statistics: EditStatistics) -> bool:
        """Say whether each removed word has a usual replacement among the added ones, and each of those is one."""
        removed, added = self.removed_and_added(edit)
        if not added and (" ".join(removed) in statistics.fillers or self._is_repetition(edit)):
            return True
        if self._moved_words(edit) > 1:
            return False
        if sum(map(is_negation, removed)) == sum(map(is_negation, added)):
            removed, added = ([word for word in side if not is_negation(word)] for side in (removed, added))
        elif any(map(is_negation, removed)):
            return False
        if not added and any(NOTHING in statistics.replacements.get(word, ()) for word in removed):
            removed = [word for word in removed if word not in _ADDRESSING]
        accounted = set(_GRAMMAR)
        for word in removed:
            usual = statistics.replacements.get(word, frozenset())
            found = [new for new in added if new in usual or stem(new) == stem(word)]
            if len(found) < removed.count(word) and NOTHING not in usual and word not in _GRAMMAR:
                return False
            accounted.update(found)
        return accounted.issuperset(added)

    def _is_repetition(self, edit: Edit) -> bool:
        """Say whether an edit only deletes words that the output has just after or just before it."""
        deleted = self.source.words(edit.start, edit.end)
        once = list(dict.fromkeys(deleted))
        kept = (
            self.output.words(0, edit.output_start),
            self.output.words(edit.output_end, None),
        )
        return any(each in (kept[0][-len(each) :], kept[1][: len(each)]) for each in (deleted, once))

    def _moved_words(self, edit: Edit) -> int:
        """Count the content words that an edit deletes in one place and inserts in another."""
        inside = [each for each in self.differences if edit.start <= each.start and each.end <= edit.end]
        deleted = {word for each in inside for word in self.source.folded[each.start : each.end]}
        inserted = {
            word for each in inside for word in self.output.folded[each.output_start : each.output_end]
        }
        return sum(map(is_word, deleted & inserted - stop_words("en")))


def _grammar_changed(removed: Sequence[str], added: Sequence[str]) -> Iterator[str]:
    if negations := sum(map(is_negation, added)) - sum(map(is_negation, removed)):
        yield NEW_NEGATION if negations > 0 else NEGATION
    if persons(removed) and persons(added) - persons(removed):
        yield PERSON


def _fillers(pairs: Sequence[Rewriting]) -> frozenset[str]:
    """Return the phrases that the pairs often delete. A deleted negation has only moved, so it is none."""
    edits = (pair.removed_and_added(edit) for pair in pairs for edit in pair.differences)
    phrases = (removed for removed, added in edits if len(removed) > 1 and not added)
    deleted = Counter(" ".join(phrase) for phrase in phrases if not any(map(is_negation, phrase)))
    sources = " \n ".join(" ".join(pair.source.words(0, None)) for pair in pairs)
    return frozenset(
        phrase
        for phrase, count in deleted.items()
        if count >= MIN_PHRASE_COUNT and count >= MIN_REMOVAL_RATE * f" {sources} ".count(f" {phrase} ")
    )


def _translations(pairs: Sequence[Rewriting]) -> dict[str, str]:
    """Return the words that nearly always become one phrase, among the uses where they are kept or edited alone."""
    uses: Counter[str] = Counter()
    phrases: Counter[tuple[str, str]] = Counter()
    for pair in pairs:
        uses.update(pair.source.folded)
        for edit in pair.differences:
            removed = list(filter(is_word, pair.source.folded[edit.start : edit.end]))
            if len(removed) == 1:
                added = filter(is_word, pair.output.folded[edit.output_start : edit.output_end])
                phrases[removed[0], " ".join(added)] += 1
            else:
                uses.subtract(removed)
    return {
        word: regex.sub(r"\bi\b", "I", phrase)
        for (word, phrase), count in phrases.items()
        if phrase and count >= max(MIN_PHRASE_COUNT, MIN_TRANSLATION_RATE * uses[word])
    }
