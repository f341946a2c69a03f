"""What is known of a language's words without a tagger: syllables, stop words, pronouns and names."""

import importlib.util
import re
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

# Model-labelled. Persian has no capitals to tell a name by, and Parsivar tags none.
_NAMES = {
    "fa": """حافظ سعدی مولانا مولوی خیام فردوسی عطار نظامی جامی صائب عبید خاقانی انوری پروین مهستی رابعه فروغ سیمین
        لیلی لیلا مجنون فرهاد خسرو یوسف زلیخا یعقوب سلیمان موسی عیسی مسیح مسیحا مریم نوح خضر ابراهیم ادریس ایوب داود
        محمد احمد مصطفی علی حسین رضا فاطمه زهرا محمود ایاز منصور حاتم قارون فرعون سکندر اسکندر دارا جمشید جم فریدون
        رستم سهراب زال بهرام کاووس کیخسرو اسفندیار افراسیاب ضحاک نوشیروان سارا
        ایران توران تهران شیراز اصفهان تبریز مشهد قزوین ری یزد کرمان خراسان فارس بغداد مصر روم هند هندوستان ختن
        یمن کنعان مکه کعبه دجله جیحون البرز دماوند""",
}
# Slurs, which old corpora hold and no model should offer.
_SLURS = """nigger niggers negro negroes negress darky darkey darkies coon coons coolie coolies chinaman chinamen
    squaw squaws jewess half-breed mulatto slut sluts whore whores bitch hussy wench faggot faggots gipsy gipsies"""
SLURS = frozenset(_SLURS.split())
# English swear words and slurs that have no common harmless sense. The list is model-written.
SWEARING = re.compile(
    r"(?i)\b(?:\w*(?:f[u*]ck|bitch|nigg[ae]r?(?=s?\b))\w*|(?:bull|horse|dip|bat)?sh[i*]t(?!ake)\w*|(?:dumb|jack|smart)?"
    r"ass(?:es|holes?|hats?)?|(?:re|lib|fuck)tard(?:ed|s)?|(?:cunt|twat|wanker|whore|slut|bastard|fag|faggot|dickhead"
    r"|douche|douchebag)s?|(?-i:dicks?)|piss(?:ed|ing|y)?|(?:god)?damn(?:it)?|crap(?:py)?|wtf|stfu|gtfo)\b"
)


@cache
def known_names(language: str) -> frozenset[str]:
    return frozenset(_NAMES.get(language, "").split())


@lru_cache(maxsize=200_000)
def syllables(word: str) -> int:
    """Count English syllables by textstat: the CMU dictionary, and hyphenation for words not in it."""
    import textstat

    spoken = re.sub(r"-|(?<=[a-z])\.", " ", word)  # the letters of U.S. are said one by one
    return max(1, textstat.syllable_count(spoken))


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return spaCy's list for the language, or nothing. Running its file saves importing all of spaCy."""
    spacy = importlib.util.find_spec("spacy")
    if not spacy or not spacy.origin:
        return frozenset()
    file = Path(spacy.origin).parent / "lang" / language / "stop_words.py"
    words = runpy.run_path(str(file))["STOP_WORDS"] if file.is_file() else ()
    return frozenset(map(normalise, words))


@cache
def pronoun_persons(language: str) -> dict[str, int]:
    """Return each personal pronoun with its person, 1 to 3."""
    lists = _PRONOUNS.get(language, ())
    return {word: person for person, words in enumerate(lists, 1) for word in words.split()}
