"""Texts through a PGST model, sentence by sentence, in either mode. An engine belongs to one thread."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from stylevis import progress
from stylevis.language.sentences import pieces
from stylevis.language.taggers import Tagger
from stylevis.language.tokens import normalise, spans
from stylevis.models.guard import Guard
from stylevis.models.pgst import beam, parts, slots
from stylevis.models.pgst.candidates import Neighbours
from stylevis.models.pgst.card import Approach
from stylevis.models.pgst.careful import Careful
from stylevis.models.pgst.parts import Pgst
from stylevis.models.pgst.slots import TaggedSentence
from stylevis.models.requests import Candidate, Request, Rewrite, Slot

CHUNK = 200
MOVED_AWAY = 0.01  # in probability


class PgstEngine:
    def __init__(self, model: Pgst, tagger: Tagger | None) -> None:
        self.model, self.tagger = model, tagger
        self.neighbours = Neighbours(model)
        self.careful = Careful(self.neighbours)

    def transfer(
        self, requests: Sequence[Request], approach: Approach, is_guarded: bool = False
    ) -> list[Rewrite]:
        """Rewrite the texts. The published method is never guarded, since it would no longer be that method."""
        done: list[Rewrite] = []
        for start in range(0, len(requests), CHUNK):
            progress.report("Transferring", start, len(requests))
            done += self._transfer(
                requests[start : start + CHUNK], approach, is_guarded and approach.mode == "careful"
            )
        return done

    def _transfer(self, requests: Sequence[Request], approach: Approach, is_guarded: bool) -> list[Rewrite]:
        before = self.model.classifier.probabilities([request.text for request in requests])
        targets = [
            int(p <= 0.5) if request.target is None else int(request.target)
            for request, p in zip(requests, before, strict=True)
        ]
        texts = self._tagged(requests, targets, approach)
        sentences = list(chain.from_iterable(texts))
        self.neighbours.look_up(slot.word for each in sentences for slot in each.slots if not slot.protected)
        if approach.mode == "careful":
            self.careful.choose(sentences, approach.strength)
        else:
            for sentence in sentences:
                self._choose_as_published(sentence, approach)

        articles = approach.mode == "careful" and self.model.language == "en"
        undone = [[self._guard(each, articles) for each in text] if is_guarded else [] for text in texts]
        words = list(map(_slots_of_text, texts))
        outputs = [
            slots.write(request.text, {slot: slot.chosen for slot in found if slot.chosen}, articles)
            for request, found in zip(requests, words, strict=True)
        ]
        after = self.model.classifier.probabilities(outputs)
        # From the probability of the second label to that of the target.
        before, after = (np.where(targets, second, 1 - second).tolist() for second in (before, after))
        side_of = self.careful.synonyms.side if approach.mode == "careful" else self.model.side_of
        rewrites = []
        for at, request in enumerate(requests):
            style, warnings = self.model.styles[targets[at]], list(filter(None, undone[at]))
            if outputs[at] == request.text and not warnings:
                warnings.append(
                    f"The text is unchanged: {self._why_unchanged(words[at], style, before[at], approach)}"
                )
            elif after[at] < before[at] - MOVED_AWAY:
                warnings.append(f"This moved the text away from {style}, by the model's own classifier.")
            if request.in_detail:
                for slot in words[at]:
                    slot.neighbours = self.model.neighbourhood(slot.word, side_of)
                if not self.tagger:
                    warnings.append("No tagger is installed, so each word has its commonest part of speech.")
            rewrites.append(
                Rewrite(request.text, [outputs[at]], warnings, targets[at], before[at], after[at], words[at])
            )
        return rewrites

    def _guard(self, sentence: TaggedSentence, articles: bool) -> str:
        """Take back the model's swaps if the guard doubts them, and return its message. The user's picks stay."""
        swaps = {slot: slot.chosen for slot in sentence.slots if slot.chosen}
        picks = {slot: word for slot, word in swaps.items() if slot.picked}
        before, after = (slots.write(sentence.text, each, articles).strip() for each in (picks, swaps))
        _, message = Guard().check(before, [after], self.model.language)
        for slot in swaps.keys() - picks.keys() if message else ():
            next(
                each for each in slot.candidates if each.word == slot.chosen
            ).dropped = "it may change the meaning"
            slot.chosen = None
        return message

    def _tagged(
        self, requests: Sequence[Request], targets: list[int], approach: Approach
    ) -> list[list[TaggedSentence]]:
        """Return each request's sentences, with their slots and the user's picks."""
        split = [pieces(request.text) for request in requests]
        parses = iter(self.tagger.parse(list(chain.from_iterable(split)))) if self.tagger else repeat(None)
        texts = []
        for request, target, sentences in zip(requests, targets, split, strict=True):
            tagged, offset = [], 0
            for text in sentences:
                found = slots.find(text, next(parses), self.model, approach.tags)
                for slot in found:
                    if pick := request.picks.get(offset + slot.start):
                        slot.chosen, slot.picked = normalise(pick), True
                tagged.append(TaggedSentence(text, target, found))
                offset += len(text)
            texts.append(tagged)
        return texts

    def _choose_as_published(self, sentence: TaggedSentence, approach: Approach) -> None:
        """Apply the paper's sections 3.3 to 3.5: neighbours, the word classifier, and beam search."""
        for slot in (slot for slot in sentence.slots if not slot.protected):
            for form, cosine, fault in self.neighbours.of(slot.word, slot.upos, slot.xpos):
                side = self.model.side_of(form, approach.word_classifier)
                if not fault and side != sentence.target:
                    fault = "not of the target label"
                slot.candidates.append(Candidate(form, cosine, side, fault))

        text = sentence.text
        lattice = {start: [(normalise(text[start:end]), beam.NOT_SUGGESTED)] for start, end in spans(text)}
        for slot in sentence.slots:
            if slot.chosen:
                lattice[slot.start] = [(slot.chosen, beam.NOT_SUGGESTED)]
            elif slot.usable:
                lattice[slot.start] = [(each.word, each.similarity or 0) for each in slot.usable]
        path, _ = beam.search(list(lattice.values()), self.model.ngrams, self.model.vocabulary.index)
        taken = dict(zip(lattice, path, strict=True))
        for slot in (slot for slot in sentence.slots if slot.usable and not slot.picked):
            slot.chosen = slot.usable[taken[slot.start]].word
            for candidate in slot.usable:
                if candidate.word != slot.chosen:
                    candidate.dropped = "a lower BeamScore"

    def _why_unchanged(self, words: list[Slot], style: str, before: float, approach: Approach) -> str:
        is_careful = approach.mode == "careful"
        if not words:
            return "it has no adjective, adverb, verb or noun to replace."
        if is_careful and not approach.strength:
            return "the strength is 0."
        if is_careful and before > 0.5:
            return f"the classifier already reads it as {style}."
        which = "unlocked words" if any(slot.picked for slot in words) else "words"
        reason = f"none of its {which} has a usable replacement that leans {style}."
        if is_careful and self.model.language != "en":
            reason += " Careful mode has synonyms only for English; the published method swaps more."
        return reason


def _slots_of_text(sentences: Sequence[TaggedSentence]) -> list[Slot]:
    """Return the sentences' slots, with positions in the whole text, and with the user's picks explained."""
    found, offset = [], 0
    for sentence in sentences:
        found += [replace(slot, start=offset + slot.start, end=offset + slot.end) for slot in sentence.slots]
        offset += len(sentence.text)
    for slot in (slot for slot in found if slot.picked):
        for candidate in slot.candidates:
            if candidate.word == slot.chosen:
                candidate.dropped = ""
            elif not candidate.dropped:
                candidate.dropped = (
                    "you locked the word" if slot.chosen == slot.word else "you picked another"
                )
    return found


@lru_cache(maxsize=4)
def load(
    folder: Path, version: str, language: str, styles: tuple[str, str], tagger: Tagger | None
) -> PgstEngine:
    """Load a model once, and again when its `version` changes or a tagger has been installed."""
    return PgstEngine(parts.load(folder, language, styles), tagger)
