"""A formal sentence as somebody might type it in a chat. The lists are model-written."""

import random
import re

from recipes.noise import lowered
from stylevis.models.gpt2.data import Pair

_CONTRACTED = {
    "(w)ill not": r"\1on't",
    "(c)annot": r"\1an't",
    "(do|does|did|is|are|was|were|has|have|had|would|could|should) not": r"\1n't",
    "(I|you|we|they|he|she|it) will": r"\1'll",
    "(I|you|we|they|he|she) would": r"\1'd",
    "(I) am": r"\1'm",
    "(you|we|they) are": r"\1're",
    "(he|she|it|that|there|here|what|where|who|how) is": r"\1's",
    "(I|you|we|they) have been": r"\1've been",
    "(let) us": r"\1's",
}
_SHORTENED = {
    "thank you": "thx|thanks|ty|thnx",
    "by the way": "btw",
    "to be honest": "tbh",
    "in my opinion": "imo",
    "I do not know": "idk|dunno|I dunno",
    "as soon as possible": "asap",
    "right now": "rn",
    "let me know": "lmk|lemme know",
    "let me": "lemme",
    "give me": "gimme",
    "want to": "wanna",
    "have to": "gotta|hafta",
    "somewhat": "kinda|sorta",
    "please": "pls|plz",
    "you": "u|u|ya",
    "your": "ur",
    "are": "r",
    "because": "cuz|bc|coz|cause",
    "tomorrow": "tmrw|2moro|tmr|2morrow|tomoz",
    "tonight": "tonite|2nite",
    "today": "2day",
    "before": "b4",
    "later": "l8r",
    "with": "w/",
    "without": "w/o",
    "about": "abt|bout",
    "people": "ppl",
    "probably": "prob|prolly",
    "definitely": "def|defo",
    "something": "smth",
    "though": "tho",
    "through": "thru",
    "until": "til|till",
    "minutes": "mins",
    "message": "msg",
    "birthday": "bday",
    "them": "em",
    "very": "super|sooo",
}
_OPENINGS = {
    "": "hey|dude|bro|yo|omg|lol|ugh|man|haha|lmao",
    "By the way, ": "btw",
    "To be honest, ": "tbh|ngl",
    "For your information, ": "fyi",
    "In my opinion, ": "imo",
    "Yes, ": "yeah|yep|yup|yea",
    "No, ": "nah|nope",
}
_NEGATIVE_QUESTION = re.compile(
    r"^(Do|Does|Did|Is|Are|Was|Were|Has|Have|Would|Could|Should) (I|you|he|she|it|we|they|there) (?!not)"
)


def casual(formal: str, rng: random.Random, shortens: float = 0.45) -> Pair:
    """Return a chat's version and the formal one. `shortens` is the chance that a phrase is abbreviated."""
    typed = formal
    if formal.endswith("?") and rng.random() < 0.25:
        typed, formal = (_NEGATIVE_QUESTION.sub(form, formal) for form in (r"\1n't \2 ", r"\1 \2 not "))
    for long, short in _SHORTENED.items():
        if rng.random() < shortens:
            typed = re.sub(rf"(?i)\b{long}\b(?!')", rng.choice(short.split("|")), typed)
    for long, short in _CONTRACTED.items():
        typed = re.sub(rf"(?i)\b{long}(?= )", short, typed)
    if re.match(r"(I|You|We|They|He|She|It|The|My|Our|Your|This|That) ", formal) and rng.random() < 0.3:
        opening = rng.choice(["", "", *_OPENINGS])
        typed = f"{rng.choice(_OPENINGS[opening].split('|'))}{rng.choice(('', '', ','))} {lowered(typed)}"
        formal = opening + lowered(formal) if opening else formal
    if rng.random() < 0.75:
        typed = re.sub(r"\bI\b", "i", lowered(typed)).removesuffix(rng.choice(".?."))
    return typed, formal
