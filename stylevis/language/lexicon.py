"""What is known of a language's words without a tagger: syllables, stop words and pronouns."""

import importlib.util
import runpy
from functools import cache, lru_cache
from pathlib import Path

from stylevis.language.tokens import normalise

# Present-day forms only. Counting "thou" with "you" would hide a difference that the paper's Sub finds.
_PRONOUNS = {
    "en": (
        "i me my mine myself we us our ours ourselves",
        "you your yours yourself yourselves",
        "he him his himself she her hers herself it its itself they them their theirs themselves",
    ),
    "fa": (
        "من ما مرا خودم خودمان خودمون",
        "تو شما ترا خودت خودتان خودتون",
        "او وی ایشان ایشون آنها آن‌ها آنان اونا خودش خودشان خودشون",
    ),
}


@lru_cache(maxsize=200_000)
def syllables(word: str) -> int:
    """English syllables by textstat: the CMU dictionary, and hyphenation for words not in it."""
    import textstat

    return max(1, textstat.syllable_count(word.replace("-", " ")))


@cache
def stop_words(language: str) -> frozenset[str]:
    """spaCy's list for the language, or nothing. Running its file saves importing all of spaCy."""
    spacy = importlib.util.find_spec("spacy")
    if not spacy or not spacy.origin:
        return frozenset()
    file = Path(spacy.origin).parent / "lang" / language / "stop_words.py"
    words = runpy.run_path(str(file))["STOP_WORDS"] if file.is_file() else ()
    return frozenset(map(normalise, words))


@cache
def pronoun_persons(language: str) -> dict[str, int]:
    """Each personal pronoun with its person, 1 to 3."""
    lists = _PRONOUNS.get(language, ())
    return {word: person for person, words in enumerate(lists, 1) for word in words.split()}
