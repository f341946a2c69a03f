"""Careful mode's rules: words that it neither removes nor brings in, and phrases that it does not break."""

from typing import NamedTuple

from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import is_word, tokenize
from stylevis.models.pgst.parts import Pgst
from stylevis.models.requests import Slot

# What follows a verb shows whether it can end a clause, and whether it takes an object.
_CLAUSE_ENDS = (".", ",", "?", "!", ";", ":", "—")
_OBJECT_STARTS = (
    "me", "you", "him", "her", "it", "us", "them", "the", "a", "an", "my", "your", "his", "our", "their",
)  # fmt: skip
_LEAST_EXPECTED = 8  # uses of a pair; with fewer, its absence may be chance
_FAR_RARER = 6  # times
_SET_PHRASE_SHARE = 0.3  # of a word's uses, beside one and the same word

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
    if _is_number(word, language):
        return "a number or a unit"
    people = _listed(_PEOPLE, language)
    if upos == "NOUN" and (word in people or word.removesuffix("s") in people):
        return "a word for a person's sex or kin"
    if upos == "VERB" and language != "en":
        return "a verb, whose forms are known only for English"
    if upos == "VERB" and word in _listed(_LIGHT_VERBS, language):
        return "a verb that mostly lives in idioms"
    if word in _listed(_GRAMMATICAL, language):
        return "a grammatical word"
    return ""


def _is_number(word: str, language: str) -> bool:
    if any(character.isdigit() for character in word):
        return True
    return any(part in _listed(_NUMBERS, language) for part in word.split("-"))


class _Company(NamedTuple):
    """What stands on one side of a word: one token, or any of a class of them."""

    tokens: tuple[str, ...]
    comes_first: bool = False

    def uses_with(self, word: str, model: Pgst) -> int:
        if self.comes_first:
            pairs = [(token, word) for token in self.tokens]
        else:
            pairs = [(word, token) for token in self.tokens]
        return sum(model.ngrams.of(pair, model.vocabulary.index) for pair in pairs)

    def is_grammatical(self, language: str) -> bool:
        if len(self.tokens) > 1:
            return True
        return "'" in self.tokens[0] or self.tokens[0] in stop_words(language)


def _company_of(slot: Slot, text: str, language: str) -> list[_Company]:
    before = tokenize(text[: slot.start])
    after = tokenize(text[slot.end :])
    found = []
    if before and is_word(before[-1]) and before[-1] not in ("a", "an"):  # an article is repaired later
        found.append(_Company((before[-1],), comes_first=True))
    if after and is_word(after[0]):
        found.append(_Company((after[0],)))
    if after and slot.upos == "VERB" and language == "en":
        for tokens in (_CLAUSE_ENDS, _OBJECT_STARTS):
            if after[0] in tokens:
                found.append(_Company(tokens))
    return found


def breaks_phrase(model: Pgst, text: str, slot: Slot, candidate: str) -> bool:
    """Say whether the corpus shows that the candidate does not go with what is beside it: "inquired him".

    That is so where the pair is far rarer than the original's n-grams would make it, given the candidate's count;
    or where the original is part of a set phrase in which the candidate is never seen.
    """
    original_uses = model.ngrams.of([slot.word], model.vocabulary.index)
    if not original_uses:
        return False
    candidate_uses = model.ngrams.of([candidate], model.vocabulary.index)
    for company in _company_of(slot, text, model.language):
        share = company.uses_with(slot.word, model) / original_uses
        expected = share * candidate_uses
        seen = company.uses_with(candidate, model)
        is_far_rarer = expected >= _LEAST_EXPECTED and seen < expected / _FAR_RARER
        if is_far_rarer and company.is_grammatical(model.language):
            return True
        if seen == 0 and share >= _SET_PHRASE_SHARE:
            return True
    return False
