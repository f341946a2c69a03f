"""Careful mode's rules: words that it neither removes nor brings in, and phrases that it does not break."""

from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import is_word, tokenize
from stylevis.models.explanation import Slot
from stylevis.models.pgst.model import Pgst

# Whether a verb can end a clause, and whether it takes an object.
_AFTER_A_VERB = (
    list(".,?!;:—"),
    ["me", "you", "him", "her", "it", "us", "them", "the", "a", "an", "my", "your", "his", "our", "their"],
)
_EXPECTED_USES = 8
_SET_PHRASE = 0.3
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


def protection(word: str, upos: str, language: str) -> str:
    """Why the word must be neither removed nor brought in, or nothing."""
    if word in _NEGATION.get(language, "").split() or word.endswith("n't"):
        return "negation"
    if is_number(word, language):
        return "a number or a unit"
    if upos == "NOUN" and {word, word.removesuffix("s")} & set(_PEOPLE.get(language, "").split()):
        return "a word for a person's sex or kin"
    if upos == "VERB" and language != "en":
        return "a verb, whose forms are known only for English"
    if upos == "VERB" and word in _LIGHT_VERBS.get(language, "").split():
        return "a verb that mostly lives in idioms"
    return "a grammatical word" * (word in _GRAMMATICAL.get(language, "").split())


def is_number(word: str, language: str) -> bool:
    return any(map(str.isdigit, word)) or any(
        part in _NUMBERS.get(language, "").split() for part in word.split("-")
    )


def breaks_phrase(model: Pgst, text: str, slot: Slot, candidate: str) -> bool:
    """Whether the corpus shows that the candidate does not go with the small word beside it: "inquired him".

    That is so where the pair is far rarer than the original's habits would make it, given the candidate's count.
    """
    index, ngrams = model.vocabulary.index, model.ngrams
    uses, own_uses = (ngrams.of([word], index) for word in (candidate, slot.word))
    before, after = tokenize(text[: slot.start])[-1:], tokenize(text[slot.end :])[:1]
    frames: list[list[tuple[list[str], list[str]]]] = [
        [([word], [])] for word in before if is_word(word) and word not in ("a", "an")
    ]
    frames += [[([], [word])] for word in after if is_word(word)]
    if slot.upos == "VERB" and model.language == "en":
        frames += [[([], [word]) for word in kind] for kind in _AFTER_A_VERB if set(after) & set(kind)]
    for frame in frames if own_uses else ():
        own, seen = (
            sum(ngrams.of([*a, word, *b], index) for a, b in frame) for word in (slot.word, candidate)
        )
        beside, expected = [*frame[0][0], *frame[0][1]][0], own / own_uses * uses
        is_small = len(frame) > 1 or "'" in beside or beside in stop_words(model.language)
        if (is_small and expected >= _EXPECTED_USES and seen < expected / 6) or (
            not seen and own / own_uses >= _SET_PHRASE
        ):
            return True
    return False
