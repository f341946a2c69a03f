"""The tokens that similarity, word counts and diffs share. They need no tagger.

A token is a run of letters, marks and digits, which an inner apostrophe, hyphen or zero-width
non-joiner does not break, or any other single non-space character. Scripts written without spaces
go by character. Where words are counted, a number such as 3.50 and an abbreviation such as U.S. stay whole.
"""

import re
import unicodedata

import regex

_UNIFIED = str.maketrans(dict.fromkeys("’‘ʼ`´", "'") | {"ي": "ی", "ى": "ی", "ك": "ک"})
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_RUN = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+"
_TOKEN = regex.compile(rf"{_RUN}(?:['’‘ʼ`´\-‐‑\u200c]{_RUN})*|\S", regex.VERSION1)
# The same rule for folded ASCII, where the standard library is several times faster.
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:['-][a-z0-9]+)*|\S", re.ASCII)
_WHOLE = r"\d+(?:[.,:٫٬]\d+)+\p{L}*|(?:(?:ph|\p{L})\.)+\p{L}(?![\p{L}\p{M}\p{N}'])"
_WORD_OR_MARK = regex.compile(rf"(?!{_UNSPACED})(?:{_WHOLE})(?:\.?-{_RUN})*|{_TOKEN.pattern}", regex.VERSION1)
# Web and e-mail addresses, handles and tags, which are several tokens each and must stay whole.
ADDRESS = r"(?:https?://|www\.)\S*[\w/]|(?<![\w.+-])[\w.+-]+@[\w.-]*\w|[@#]\w+"


def normalise(text: str) -> str:
    """Return the text in NFC, with folded case, one apostrophe, and Persian yeh and kaf."""
    if text.isascii():
        return text.lower().replace("`", "'")
    return unicodedata.normalize("NFC", text.casefold()).translate(_UNIFIED)


def letters_and_digits(text: str) -> str:
    """Return what is left of a text however it is cased, tokenised or cut into subwords."""
    return "".join(filter(str.isalnum, normalise(text)))


def tokenize(text: str) -> list[str]:
    folded = normalise(text)
    if folded.isascii():
        return _ASCII_TOKEN.findall(folded)
    return _TOKEN.findall(folded)


def words_and_marks(text: str) -> list[str]:
    """Return the tokens, but with numbers and dotted abbreviations whole."""
    if re.search(r"\w[.,:٫٬]\w", text):
        return _WORD_OR_MARK.findall(normalise(text))
    return tokenize(text)


def words(text: str) -> list[str]:
    return [token for token in words_and_marks(text) if is_word(token)]


def spans(text: str) -> list[tuple[int, int]]:
    """Return each token's character offsets in the original text."""
    return [match.span() for match in _TOKEN.finditer(text)]


def is_word(token: str) -> bool:
    return token[0].isalnum()


def spelling_pattern(text: str) -> str:
    """Return a pattern for this literal text, with any apostrophe, yeh or kaf that `normalise` unifies."""
    spellings: dict[str, str] = {}
    for code, usual in _UNIFIED.items():
        spellings[usual] = spellings.get(usual, usual) + chr(code)
    pattern = ""
    for character in unicodedata.normalize("NFC", text).translate(_UNIFIED):
        if character in spellings:
            pattern += f"[{spellings[character]}]"
        elif character.isascii() and not character.isspace():
            pattern += re.escape(character)
        else:
            pattern += character
    return pattern
