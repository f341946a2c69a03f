"""The candidates for a word, and the guards that rule them out."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stylevis.language import thesaurus
from stylevis.language.embeddings import Encoder
from stylevis.language.lexicon import SLURS, stop_words
from stylevis.language.tokens import is_word, tokenize
from stylevis.models.pgst.morphology import English
from stylevis.models.pgst.parts import Pgst
from stylevis.models.pgst.vocabulary import NEAR_EVEN
from stylevis.models.requests import Candidate, Slot

MIN_USES = 5
MIN_GAIN = 0.05
MIN_CLOSENESS = 0.02
MIN_COSINE = 0.1  # of the word vectors, for a synonym from the thesaurus
# Where there is no thesaurus:
MIN_ENCODER_COSINE = 0.78  # the encoder's cosine at which closeness is 0
MUTUAL_NEIGHBOURS = 5  # the word must be among this many of the candidate's neighbours


NEIGHBOURS = 10


class Neighbour(NamedTuple):
    form: str  # inflected like the word that it would replace, if it can be
    cosine: float
    fault: str = ""  # why it cannot replace the word


class Neighbours:
    """The candidates of the paper's section 3.3: a word's ten nearest neighbours."""

    def __init__(self, model: Pgst) -> None:
        self.model = model
        self.of = lru_cache(50_000)(self._filtered)
        self._nearest: dict[str, list[tuple[str, float]]] = {}

    def look_up(self, words: Iterable[str]) -> None:
        """Search for these words together, in one pass over the vectors."""
        self._nearest |= self.model.neighbours_of(
            {word for word in words if word not in self._nearest}, NEIGHBOURS
        )

    def _filtered(self, word: str, upos: str, xpos: str) -> list[Neighbour]:
        """Inflect each neighbour like the word, and apply the filters that need no label."""
        self.look_up([word])
        morphology = self.model.morphology
        found = []
        forms = set()
        for near, cosine in self._nearest.get(word, ()):
            form = morphology.inflect(near, word, upos, xpos)
            if self.model.is_name(near) or (form and self.model.is_name(form)):
                found.append(Neighbour(near, cosine, "a name"))
            elif form == word or morphology.lemma(near, upos) == morphology.lemma(word, upos):
                found.append(Neighbour(near, cosine, "the same lemma"))
            elif not form or form not in self.model.vocabulary.index:
                found.append(Neighbour(near, cosine, "cannot take this word's form"))
            elif form not in forms:
                forms.add(form)
                found.append(Neighbour(form, cosine))
        return found


class _Proposal(NamedTuple):
    closeness: float  # in meaning, from 0 to 1
    fault: str  # why it is no synonym, or nothing
    is_listed: bool = False  # among the close synonyms, or in a language that has no list of them


class Synonyms:
    """Careful mode's candidates: synonyms from the thesaurus, and neighbours that are close in meaning."""

    def __init__(self, neighbours: Neighbours, encoder: Callable[[], Encoder]) -> None:
        self.model = neighbours.model
        self.neighbours = neighbours
        self.encoder = encoder  # loaded only when it is needed
        self._embeddings: dict[str, np.ndarray] = {}  # of the vocabulary's words that the encoder has whole

    def look_up(self, slots: Iterable[Slot]) -> None:
        """Embed in one batch what `candidates` needs for these words."""
        if self.model.language == "en":
            return
        encoder = self.encoder()

        def is_whole(word: str) -> bool:
            return len(encoder.tokenizer.tokenize(word)) == 1

        words: set[str] = set()
        for slot in slots:
            if is_whole(slot.word):
                for near in self.neighbours.of(slot.word, slot.upos, slot.xpos):
                    words |= {slot.word, near.form}
        new = sorted(word for word in words if word not in self._embeddings and is_whole(word))
        self._embeddings.update(zip(new, encoder.embed(new), strict=True))

    def gain(self, word: str, candidate: str, target: int) -> float:
        """Return how much further toward the target label the candidate leans."""
        toward_second = self.model.vocabulary.lean(candidate) - self.model.vocabulary.lean(word)
        return toward_second if target == 1 else -toward_second

    def candidates(self, word: str, upos: str, xpos: str, target: int) -> list[Candidate]:
        """Return the thesaurus's synonyms and then the other neighbours, for a word that `look_up` has seen."""
        proposals = self._from_thesaurus(word, upos, xpos)
        for form, proposal in self._from_neighbours(word, upos, xpos).items():
            proposals.setdefault(form, proposal)
        candidates = []
        for form, (closeness, fault, is_listed) in proposals.items():
            if self._are_opposites(word, form, upos):
                fault = "an antonym"
            elif not fault:
                fault = self._fault(word, form, upos, target)
            similarity, side = self.model.similarity(word, form), self.side(form)
            candidates.append(
                Candidate(form, similarity, side, fault, closeness=closeness, is_listed=is_listed)
            )
        return candidates

    def _from_thesaurus(self, word: str, upos: str, xpos: str) -> dict[str, _Proposal]:
        """Return those that the corpus has, in the word's form. Only English has a thesaurus."""
        english = self.model.morphology
        if not isinstance(english, English):
            return {}
        found: dict[str, _Proposal] = {}
        lemma = english.lemma(word, upos)
        listed, weights = thesaurus.close_synonyms(lemma, upos), thesaurus.synonyms(lemma, upos)
        for synonym in (*listed, *weights):
            form = english.form(synonym, word, upos, xpos)
            if not form or form == word or form not in self.model.vocabulary.index or form in SLURS:
                continue
            closeness, cosine = weights.get(synonym, 0), self.model.similarity(word, form)
            is_close = closeness >= MIN_CLOSENESS and cosine is not None and cosine >= MIN_COSINE
            fault = "" if is_close or synonym in listed else "a synonym only in a rare sense"
            if form.startswith(word) and synonym not in listed:  # WordNet has "smaller" beside "small"
                fault = "derived from the word"
            found.setdefault(form, _Proposal(max(closeness, MIN_CLOSENESS), fault, synonym in listed))
        return found

    def _from_neighbours(self, word: str, upos: str, xpos: str) -> dict[str, _Proposal]:
        found: dict[str, _Proposal] = {}
        for form, _, fault in self.neighbours.of(word, upos, xpos):
            closeness = self._encoder_closeness(word, form)
            if not fault and closeness < MIN_CLOSENESS:
                fault = "not a synonym"
            found.setdefault(form, _Proposal(closeness, fault, is_listed=self.model.language != "en"))
        return found

    def _encoder_closeness(self, word: str, other: str) -> float:
        """Return the encoder's cosine, rescaled, in place of a thesaurus's weight.

        It is 0 unless each word is a single piece, since the encoder finds all other words alike.
        """
        if word not in self._embeddings or other not in self._embeddings:
            return 0.0
        cosine = float(self._embeddings[word] @ self._embeddings[other])
        return max(0, cosine - MIN_ENCODER_COSINE) / (1 - MIN_ENCODER_COSINE)

    def _are_opposites(self, word: str, other: str, upos: str) -> bool:
        lemmas = self.model.morphology.lemma(word, upos), self.model.morphology.lemma(other, upos)
        return any(
            thesaurus.are_opposites(*pair, upos, self.model.language) for pair in ((word, other), lemmas)
        )

    def side(self, word: str) -> int | None:
        lean = self.model.vocabulary.lean(word)
        return int(lean > 0) if abs(lean) > NEAR_EVEN else None

    def _fault(self, word: str, form: str, upos: str, target: int) -> str:
        """Return why a synonym may not replace the word, or nothing."""
        vocabulary = self.model.vocabulary
        if reason := protection(form, upos, self.model.language):
            return reason
        if self.model.language != "en":
            if form.startswith(word) or word.startswith(form):
                return "the same lemma"
            if word not in dict(self.model.neighbours(form, MUTUAL_NEIGHBOURS)):
                return "near in one direction only"
        if self.model.is_name(form):
            return "a name"
        if vocabulary.counts[vocabulary.index[form]].sum() < MIN_USES:
            return "too rare in the corpus"
        if vocabulary.tag(form) not in (upos, vocabulary.tag(word)):
            return "mostly another part of speech"
        if self.gain(word, form, target) < MIN_GAIN:
            return "leans no further toward the target"
        return ""


# What follows a verb shows whether it can end a clause, and whether it takes an object.
_CLAUSE_ENDS = (".", ",", "?", "!", ";", ":", "—")
_OBJECT_STARTS = (
    "me", "you", "him", "her", "it", "us", "them", "the", "a", "an", "my", "your", "his", "our", "their",
)  # fmt: skip
_MIN_EXPECTED = 8  # uses of a bigram; with fewer, its absence may be chance
_FAR_RARER = 6  # times
_COLLOCATION_SHARE = 0.3  # of a word's uses, beside one and the same word

_NEGATION = {
    "en": "no not never none nothing nobody nowhere neither nor without hardly scarcely barely rarely seldom cannot",
    "fa": "نه نی نیست هیچ هرگز بی بدون نیستم نیستی نیستند",
}
_GRAMMATICAL = {
    "en": """be am is are was were been being have has had having do does did done doing
        so as too more most less least just only then there here now ever yet still well even else own same other
        all""",
    "fa": "است بود باشد باشم باشی شد شود شده هست کرد کند کنم کنی کن کرده دارد دارم داری داشت",
}
_LIGHT_VERBS = {
    "en": """get gets got gotten getting take takes took taken taking make makes made making let lets letting
        put puts putting set sets setting keep keeps kept keeping come comes came coming""",
}
_PEOPLE = {
    "en": """man men woman women boy girl male female father mother husband wife wives son daughter brother sister
        uncle aunt nephew niece cousin widow widower king queen""",
    "fa": "مرد زن پدر مادر پسر دختر برادر خواهر شوهر",
}
_NUMBERS = {
    "en": """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
        billion hundreds thousands millions dozen dozens score half quarter once twice thrice double single
        pair couple first second third fourth fifth sixth seventh eighth ninth tenth last next few several many
        moment minute minutes hour hours day days week weeks fortnight month months year years century
        mile miles yard yards inch inches foot feet pound pounds shilling shillings penny pence guinea guineas""",
    "fa": """یک یکی دو سه چهار چار پنج شش هفت هشت نه ده بیست سی چهل پنجاه شصت هفتاد هشتاد نود صد هزار هزاران صدها
        اول دوم سوم نیم سال ماه هفته""",
}


def _listed(table: dict[str, str], language: str) -> list[str]:
    return table.get(language, "").split()


def protection(word: str, upos: str, language: str) -> str:
    """Return why the word must be neither removed nor brought in, or nothing."""
    if word in _listed(_NEGATION, language) or word.endswith("n't"):
        return "negation"
    if any(map(str.isdigit, word)) or any(part in _listed(_NUMBERS, language) for part in word.split("-")):
        return "a number or a unit"
    people = _listed(_PEOPLE, language)
    if upos == "NOUN" and (word in people or word.removesuffix("s") in people):
        return "a word for a person's sex or kin"
    if upos == "VERB" and language != "en":
        return "a verb, whose forms are known only for English"
    if upos == "VERB" and word in _listed(_LIGHT_VERBS, language):
        return "a verb that is mostly used in idioms"
    if word in _listed(_GRAMMATICAL, language):
        return "a grammatical word"
    return ""


def breaks_phrase(model: Pgst, text: str, slot: Slot, candidate: str) -> bool:
    """Say whether the corpus shows that the candidate does not go with the word beside it, as in "inquired him".

    Beside a function word, that is so if the bigram is far rarer than the original's would predict. Beside any word,
    it is so if the original forms a collocation in which the candidate never occurs.
    """

    def count(*tokens: str) -> int:
        return model.ngrams.of(tokens, model.vocabulary.index)

    if not count(slot.word):
        return False
    before, after = tokenize(text[: slot.start]), tokenize(text[slot.end :])
    contexts: list[tuple[tuple[str, ...], bool]] = []  # a token or a class of them, and whether it precedes
    if before and is_word(before[-1]) and before[-1] not in ("a", "an"):  # an article is repaired later
        contexts.append(((before[-1],), True))
    if after and is_word(after[0]):
        contexts.append(((after[0],), False))
    if after and slot.upos == "VERB" and model.language == "en":
        contexts += [(tokens, False) for tokens in (_CLAUSE_ENDS, _OBJECT_STARTS) if after[0] in tokens]
    for tokens, precedes in contexts:
        original, seen = (
            sum(count(token, word) if precedes else count(word, token) for token in tokens)
            for word in (slot.word, candidate)
        )
        share = original / count(slot.word)
        expected = share * count(candidate)
        is_function_word = len(tokens) > 1 or "'" in tokens[0] or tokens[0] in stop_words(model.language)
        if is_function_word and expected >= _MIN_EXPECTED and seen < expected / _FAR_RARER:
            return True
        if seen == 0 and share >= _COLLOCATION_SHARE:
            return True
    return False
