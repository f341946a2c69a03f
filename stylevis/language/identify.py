"""Language identification."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from stylevis.errors import StyleVisError

TEXTS_READ, _CHARACTERS_READ = 200, 200
_MIN_CONFIDENCE = 0.9
_ASCII_SHARE = 0.97  # English has the odd accent
_ENOUGH_LETTERS = 60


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
    """Return the language part of a code such as `en` or `pt-BR`."""
    if not (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", code.strip().lower())):
        raise StyleVisError(f"{code!r} is not a language code. Give --language a code such as en, fa or de.")
    return match[1]
