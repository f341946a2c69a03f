"""Language identification."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from stylevis.errors import StyleVisError
from stylevis.language import codes

TEXTS_READ, _CHARACTERS_READ = 200, 200
_MIN_CONFIDENCE = 0.9
_ASCII_SHARE = 0.97  # English has the odd accent
_ENOUGH_LETTERS = 60
_MAIN_SHARE = (
    0.75  # of the texts that are identified with confidence. With less, no language is the dataset's
)
_FEWEST_OTHERS = 3  # texts in other languages, to show a mix
_FEWEST_BYTES = 20  # of a text that is identified by itself
# The identifier often takes a short text for one in a close relative of its language.
_RELATIVES = ("zh wuu yue", "en pcm", "ar ary arz", "hr bs sr", "id ms", "no nn", "uz uzs")
_FAMILIES = {language: family.split()[0] for family in _RELATIVES for language in family.split()}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def identify(texts: Sequence[str], enough_letters: int = _ENOUGH_LETTERS) -> str:
    """Return an ISO 639 code. A few words in plain ASCII say too little, and count as English."""
    text = " ".join(text[:_CHARACTERS_READ] for text in texts[:: max(1, len(texts) // TEXTS_READ)])
    letters = [character for character in text if character.isalpha()]
    is_ascii = sum(map(str.isascii, letters)) >= _ASCII_SHARE * len(letters)
    if is_ascii and len(letters) < enough_letters:
        return "en"
    language, confidence = _identifier().classify(text.lower())
    if is_ascii and confidence < _MIN_CONFIDENCE:
        return "en"
    return str(language)


def identify_dataset(texts: Sequence[str]) -> str:
    """Return the language of most of the texts, or `mul` if they are in several."""
    whole = identify(texts)
    if sum(map(len, texts)) < _ENOUGH_LETTERS:
        return whole
    long_enough = (text for text in texts if len(text.encode()) >= _FEWEST_BYTES)
    guesses = (_identifier().classify(text[:_CHARACTERS_READ].lower()) for text in long_enough)
    counts = Counter(
        family(language)
        for language, confidence in guesses
        if confidence >= _MIN_CONFIDENCE and language != "zxx"
    )
    commonest = max(counts.values(), default=0)
    others = counts.total() - commonest
    is_mixed = others >= max(_FEWEST_OTHERS, len(texts) / 10) and commonest < _MAIN_SHARE * counts.total()
    return codes.MULTIPLE if is_mixed else whole


def family(language: str) -> str:
    """Return one code for all the languages that the identifier cannot tell from this one in a short text."""
    return _FAMILIES.get(language, language)


def can_identify(language: str) -> bool:
    return language in _identifier().nb_classes


def likeliest(text: str) -> str:
    return str(_identifier().classify(text[:_CHARACTERS_READ].lower())[0])


def log_odds(text: str, language: str, against: str) -> float:
    ranked = dict(_identifier().rank(text[:_CHARACTERS_READ].lower()))
    return math.log(ranked[language] / max(ranked.get(against, 0), 1e-30))


def script(text: str) -> str:
    """Return the script of most of its letters, such as LATIN."""
    names = Counter(unicodedata.name(each, "").partition(" ")[0] for each in text if each.isalpha())
    return max(names, key=names.__getitem__, default="")


def check_language(code: str) -> str:
    """Return the code that StyleVis uses for a language such as `en`, `pt-BR` or `German`."""
    if not (found := codes.code(code)):
        raise StyleVisError(f"{code!r} is not a language code. Give --language a code such as en, fa or de.")
    return found
