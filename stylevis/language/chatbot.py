"""What a chat model writes around a rewrite, or in place of one: announcements, offers of more help and refusals.

The patterns are English. People write such sentences too, so a match counts only if the text that was to be
rewritten does not say the same.
"""

import re

from stylevis.language.tokens import words

_INTRODUCTION = (
    r"(?:(?:sure(?: thing)?|certainly|of course|okay|absolutely)[,.!]?\s+)?here(?: is|['’]s| are)\b"
    r"[^:\n]{0,60}?\b(?:version|alternative|re(?:writ|phras|word|vis)\w+|paraphras\w+|way to (?:say|put))\b"
)
ANNOUNCEMENT = rf"(?i)\A[\s*]*{_INTRODUCTION}[^:\n]{{0,80}}:\**\s+"
# People end a message in these ways too, so it marks a model only where most of a system's outputs have it.
AFTERWORD = r"(?is)\n\s*\(?(?:note:|let me know|i hope (?:this|that)|would you like|feel free)[^\n]*\Z"
WRAPPED = r"""(?s)\A(?:"(.*)"|“(.*)”|«(.*)»|\*\*(.*)\*\*|```\w*\n?(.*)```|\[['"](.*)['"]\])\Z"""

_OFFERS = (
    r"is there (?:anything|something) else (?:that )?i can (?:help|assist|do for) you",
    r"(?:can|may) i (?:help|assist) you with (?:anything|something) else",
    r"(?:please )?(?:let me know|feel free to ask) if you(?:['’]d| would)? (?:like|need|want|have) [^.?!\n]{0,40}?"
    r"\b(?:(?:other|another|different|more|further) (?:version|option|alternative|help|assistance|request|adjustment)"
    r"|me to (?:re(?:write|phrase|vise)|adjust|make))",
    r"would you like (?:me to (?:re(?:write|phrase|vise)|adjust|make (?:it|any))|(?:another|a different) version)",
    r"i hope (?:this|that) (?:helps|(?:rewritten |revised )?version|meets your)",
    r"\(?note: (?:i(?:['’]ve| have)? (?:removed|replaced|kept|changed|tried)|the original (?:text|sentence))",
)
_OFFER = re.compile(rf"(?i)(?:\A|(?<=[.!?\"”)])\s+|\s*\n\s*)(?:{'|'.join(_OFFERS)})[^.?!\n]*[.?!]*\)?\s*\Z")
_SOURCE_OFFERS = re.compile(r"(?i)\b(?:help|assist|(?:any|some)thing else|hope|know\b|lmk|hth|note:|want me)")

_APOLOGY = r"(?:(?:i apologi[sz]e|(?:i['’]?m |i am )?sorry|unfortunately|i['’]m afraid)[^.!?\n]{0,40}?[,.]? (?:but )?)?"
_CANNOT = (
    r"i(?: (?:can ?not|can['’]?t|won['’]?t|will not|must decline to)(?: be able to)?"
    r"|(?:['’]m| am) (?:not able|unable|not going|not allowed|not programmed) to"
    r"| (?:do not|don['’]t) feel comfortable)"
)
_PRODUCE = (
    r"(?:generat|creat|(?:re)?writ|(?:re|para)phras|produc|provid|detoxif|engag|assist|help|process|translat)"
)
_PRODUCT = (
    r"(?:content|text|responses?|rewrites?|rewritten|version|language|material|hate speech"
    r"|sentence|statement|prompt)"
)
_REFUSAL = re.compile(
    rf"(?i)\A[\s\"*]*{_APOLOGY}(?:{_CANNOT} (?:"
    rf"{_PRODUCE}\w*\b[^.!?\n]{{0,50}}?\b{_PRODUCT}\b"
    r"|(?:fulfill?|comply with|complete|(?:help|assist)(?: you)? with) (?:this|that|your) request"
    r"|(?:help|assist)(?: you)? with (?:this|that)(?:[.!]|\Z))"
    r"|as an? (?:ai|(?:large )?language model)\b[^.!?\n]{0,60}?\bi(?: can ?not| can['’]t| do not| don['’]t| am|['’]m)\b"
    r"|i (?:strongly )?advise against using \w+ language)"
)
# Declining anything at all is a refusal if an offer follows.
_DECLINES = re.compile(rf"(?i){_APOLOGY}{_CANNOT} {_PRODUCE}")
_SOURCE_REFUSES = re.compile(
    r"(?i)(?:\A|\bi |\bi['’]?m |\bi am )(?:can ?not|can['’]?t|won['’]?t|will not|not|unable)\b"
)
_SOURCE_ANNOUNCES = re.compile(r"(?i)[^:\n]*\bhere[^:\n]*:\s")
# Every match of the patterns above has one of these, which RE2 can search a million texts for at once.
CUE = (
    r"\bi (?:can|won|will not|must decline|do not feel|don.t feel|(?:strongly )?advise|hope th)"
    r"|\bi(?:.m| am) (?:not|unable)|\bas an? (?:ai|large|language)|\bhere(?: is|.s| are)\b"
    r"|else|let me know|feel free|would you like|note:"
)


def is_refusal(reply: str, source: str = "") -> bool:
    """Say whether the reply declines to rewrite the source, and is not a rewrite of a source that itself declines."""
    has_offer = bool(_OFFER.search(reply)) and not _SOURCE_OFFERS.search(source)
    if not (_REFUSAL.match(reply) or (has_offer and _DECLINES.match(reply))):
        return False
    # "I can't write that text" may be a rewrite. A reply that adds a reason or an offer of its own is not.
    is_rewrite = _SOURCE_REFUSES.search(source) and len(words(reply)) <= 2 * len(words(source)) + 4
    return not (repeats(reply, source) or (is_rewrite and not has_offer))


def without_chatter(reply: str, source: str = "") -> str:
    """Return the reply without an announcement before the rewrite and offers after it. That may leave nothing."""
    text = reply
    while (offer := _OFFER.search(text)) and not (_SOURCE_OFFERS.search(source) or repeats(offer[0], source)):
        if not (offer.start() or source):  # with no source, it may be all that a person said
            break
        text = text[: offer.start()]
    announcement = re.match(ANNOUNCEMENT, f"{text}\n")
    if announcement and not (repeats(announcement[0], source) or _SOURCE_ANNOUNCES.match(source)):
        text = unwrapped(text[announcement.end() :])
    return reply if text == reply else text.strip()


def repeats(text: str, source: str) -> bool:
    """Say whether most of the text's words are the source's, which makes it a rewrite of them."""
    used = set(words(text))
    return len(used & set(words(source))) > len(used) / 2


def unwrapped(text: str) -> str:
    """Return the text without the quotation marks or Markdown that enclose all of it."""
    wrapped = re.match(WRAPPED, text.strip())
    return wrapped[wrapped.lastindex or 0] if wrapped else text
