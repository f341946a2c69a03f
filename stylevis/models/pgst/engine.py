"""Texts through a PGST model, sentence by sentence, in either mode. An engine belongs to one thread."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from stylevis import progress
from stylevis.language.sentences import pieces
from stylevis.language.taggers import Tagger
from stylevis.language.tokens import normalise
from stylevis.models.pgst import parts, slots
from stylevis.models.pgst.careful import Careful
from stylevis.models.pgst.paper import Paper
from stylevis.models.pgst.parts import Pgst
from stylevis.models.pgst.steps import Approach, TaggedSentence
from stylevis.models.requests import Request, Rewrite, Slot

CHUNK = 200
MOVED_AWAY = 0.01  # in probability


class PgstEngine:
    def __init__(self, model: Pgst, tagger: Tagger | None) -> None:
        self.model, self.tagger = model, tagger
        self.paper = Paper(model)
        self.careful = Careful(self.paper)

    def transfer(self, requests: Sequence[Request], approach: Approach) -> list[Rewrite]:
        done: list[Rewrite] = []
        for start in range(0, len(requests), CHUNK):
            progress.report("Transferring", start, len(requests))
            done += self._transfer(requests[start : start + CHUNK], approach)
        return done

    def _transfer(self, requests: Sequence[Request], approach: Approach) -> list[Rewrite]:
        before = self.model.classifier.probabilities([request.text for request in requests])
        targets = [
            int(p <= 0.5) if request.target is None else int(request.target)
            for request, p in zip(requests, before, strict=True)
        ]
        cut = [pieces(request.text) for request in requests]
        texts = [piece for own in cut for piece in own]
        parses = iter(self.tagger.parse(texts) if self.tagger else [None] * len(texts))
        sentences = [
            [
                TaggedSentence(text, target, slots.find(text, next(parses), self.model, approach.tags))
                for text in own
            ]
            for own, target in zip(cut, targets, strict=True)
        ]
        for request, own in zip(requests, sentences, strict=True):
            for slot, offset in _placed(own):
                if pick := request.picks.get(slot.start + offset):
                    slot.chosen, slot.picked = normalise(pick), True
        every = [sentence for own in sentences for sentence in own]
        self.paper.look_up(slot.word for sentence in every for slot in sentence.slots if not slot.protected)
        if approach.mode == "careful":
            self.careful.choose(every, approach.strength)
        else:
            for sentence in every:
                self.paper.choose(sentence, approach)
        for slot in (slot for sentence in every for slot in sentence.slots if slot.picked):
            _explain_pick(slot)
        placed = [
            [replace(slot, start=slot.start + at, end=slot.end + at) for slot, at in _placed(own)]
            for own in sentences
        ]
        articles = approach.mode == "careful" and self.model.language == "en"
        outputs = [
            slots.write(request.text, {slot: slot.chosen for slot in own if slot.chosen}, articles)
            for request, own in zip(requests, placed, strict=True)
        ]
        after = self.model.classifier.probabilities(outputs)
        # From the probability of the second label to that of the target.
        before, after = (np.where(targets, second, 1 - second).tolist() for second in (before, after))
        rewrites = []
        for at, request in enumerate(requests):
            warnings = []
            if outputs[at] == request.text:
                warnings.append(self._why_unchanged(placed[at], targets[at], before[at], approach))
            elif after[at] < before[at] - MOVED_AWAY:
                style = self.model.styles[targets[at]]
                warnings.append(f"This moved the text away from {style}, by the model's own classifier.")
            if request.in_detail:
                for slot in placed[at]:
                    slot.neighbours = self.model.neighbourhood(slot.word)
                    if approach.mode == "careful":  # which labels its candidates by their counts
                        slot.neighbours = [
                            replace(each, side=self.careful.synonyms.side(each.word))
                            for each in slot.neighbours
                        ]
                if not self.tagger:
                    warnings.append("No tagger is installed, so each word has its commonest part of speech.")
            rewrites.append(
                Rewrite(
                    request.text,
                    [outputs[at]],
                    warnings,
                    targets[at],
                    before=before[at],
                    after=after[at],
                    slots=placed[at],
                )
            )
        return rewrites

    def _why_unchanged(self, own: list[Slot], target: int, before: float, approach: Approach) -> str:
        style = self.model.styles[target]
        if not own:
            return "The text is unchanged: it has no adjective, adverb, verb or noun to replace."
        if approach.mode == "careful" and not approach.strength:
            return "The text is unchanged: the strength is 0."
        if approach.mode == "careful" and before > 0.5:
            return f"The text is unchanged: the classifier already reads it as {style}."
        words = "its unlocked words" if any(slot.picked for slot in own) else "its words"
        said = f"The text is unchanged: none of {words} has a usable replacement that leans {style}."
        if approach.mode == "careful" and self.model.language != "en":
            said += " Careful mode has synonyms only for English; the published method swaps more."
        return said


def _explain_pick(slot: Slot) -> None:
    """The user's choice settles a word, whatever the model would have made of its candidates."""
    for candidate in slot.candidates:
        if candidate.word == slot.chosen:
            candidate.dropped = ""
        elif not candidate.dropped:
            candidate.dropped = "you locked the word" if slot.chosen == slot.word else "you picked another"


@lru_cache(maxsize=4)
def load(
    folder: Path, version: str, language: str, styles: tuple[str, str], tagger: Tagger | None
) -> PgstEngine:
    """It is loaded again when its `version` changes, or when a tagger has been installed."""
    return PgstEngine(parts.load(folder, language, styles), tagger)


def _placed(sentences: Sequence[TaggedSentence]) -> list[tuple[Slot, int]]:
    """Return each slot of a text, with where its sentence begins."""
    offsets = accumulate((len(sentence.text) for sentence in sentences), initial=0)
    return [
        (slot, offset)
        for sentence, offset in zip(sentences, offsets, strict=False)
        for slot in sentence.slots
    ]
