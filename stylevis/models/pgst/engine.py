"""Texts through a PGST model, sentence by sentence, in either mode. An engine belongs to one thread."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from stylevis.language.sentences import pieces
from stylevis.language.taggers import Tagger
from stylevis.language.tokens import normalise
from stylevis.models.explanation import Slot
from stylevis.models.pgst import slots
from stylevis.models.pgst.careful import Careful
from stylevis.models.pgst.model import Pgst
from stylevis.models.pgst.paper import Paper
from stylevis.models.pgst.steps import Ask, Options, Sentence, Transfer
from stylevis.progress import Progress, silent

CHUNK = 200


class Engine:
    def __init__(self, model: Pgst, tagger: Tagger | None) -> None:
        self.model, self.tagger = model, tagger
        self.paper = Paper(model)
        self.careful = Careful(self.paper)

    def transfer(self, asks: Sequence[Ask], options: Options, progress: Progress = silent) -> list[Transfer]:
        done: list[Transfer] = []
        for start in range(0, len(asks), CHUNK):
            progress("Transferring", start, len(asks))
            done += self._transfer(asks[start : start + CHUNK], options)
        return done

    def _transfer(self, asks: Sequence[Ask], options: Options) -> list[Transfer]:
        before = self.model.classifier.probabilities([ask.text for ask in asks])
        targets = [
            int(p <= 0.5) if ask.target is None else int(ask.target)
            for ask, p in zip(asks, before, strict=True)
        ]
        cut = [pieces(ask.text) for ask in asks]
        texts = [piece for own in cut for piece in own]
        parses = iter(self.tagger.parse(texts) if self.tagger else [None] * len(texts))
        sentences = [
            [Sentence(text, target, slots.find(text, next(parses), self.model, options.tags)) for text in own]
            for own, target in zip(cut, targets, strict=True)
        ]
        for ask, own in zip(asks, sentences, strict=True):
            for slot, offset in _placed(own):
                if pick := ask.picks.get(slot.start + offset):
                    slot.chosen, slot.picked = normalise(pick), True
        every = [sentence for own in sentences for sentence in own]
        self.paper.look_up(slot.word for sentence in every for slot in sentence.slots if not slot.protected)
        if options.mode == "careful":
            self.careful.choose(every, options.strength)
        else:
            for sentence in every:
                self.paper.choose(sentence, options)
        placed = [
            [replace(s, start=s.start + at, end=s.end + at) for s, at in _placed(own)] for own in sentences
        ]
        articles = options.mode == "careful" and self.model.language == "en"
        outputs = [
            slots.write(ask.text, {slot: slot.chosen for slot in own if slot.chosen}, articles)
            for ask, own in zip(asks, placed, strict=True)
        ]
        after, found = self.model.classifier.probabilities(outputs), []
        for ask, output, target, own, *second in zip(
            asks, outputs, targets, placed, before, after, strict=True
        ):
            was, now = (float(p if target else 1 - p) for p in second)
            notes = [self._why_unchanged(own, target, was, options)] if output == ask.text else []
            found.append(Transfer(ask.text, output, target, was, now, own, notes))
        return found

    def _why_unchanged(self, own: list[Slot], target: int, before: float, options: Options) -> str:
        style = self.model.styles[target]
        if not own:
            return "The text is unchanged: it has no adjective, adverb, verb or noun to replace."
        if any(slot.picked for slot in own):
            return "The text is unchanged: you have locked the words that would change."
        if options.mode == "careful" and not options.strength:
            return "The text is unchanged: the strength is 0."
        if options.mode == "careful" and before > 0.5:
            return f"The text is unchanged: the classifier already reads it as {style}."
        return f"The text is unchanged: none of its words has a usable replacement that leans {style}."


def _placed(sentences: Sequence[Sentence]) -> list[tuple[Slot, int]]:
    """Each slot of a text, with where its sentence begins."""
    offsets = accumulate((len(sentence.text) for sentence in sentences), initial=0)
    return [
        (slot, offset)
        for sentence, offset in zip(sentences, offsets, strict=False)
        for slot in sentence.slots
    ]
