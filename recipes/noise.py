"""A text as people type or say it: with slips, odd capitals, loose punctuation, insults or repetitions.

The lists are model-written.
"""

import random
import re

from stylevis.language.tokens import words
from stylevis.models.gpt2.data import Pair

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


def misspelt(word: str, rng: random.Random) -> str:
    """Return the word with one letter left out, doubled, swapped with the next, or typed on a neighbouring key."""
    at = rng.randrange(1, len(word) - 1)
    row = next(row for row in _KEY_ROWS if word[at] in row)
    neighbour = row[row.index(word[at]) - 1] if word[at] != row[0] else row[1]
    start, letter, following, rest = word[:at], word[at], word[at + 1], word[at + 2 :]
    return (
        start
        + rng.choice([following, 2 * letter + following, following + letter, neighbour + following])
        + rest
    )


def with_typo(text: str, rng: random.Random, among: frozenset[str]) -> tuple[str, str, str]:
    """Misspell one of those words if the text has one. Return the text, the word and its misspelling."""
    found = [word for word in re.findall(r"(?<![\w'’])[a-z]{4,}(?![\w'’])", text) if word in among]
    if not found:
        return text, "", ""
    word = rng.choice(found)
    slip = misspelt(word, rng)
    return re.sub(rf"\b{word}\b", slip, text, count=1), word, slip


def carelessly(text: str, rng: random.Random) -> str:
    """Vary the text's apostrophes, capitals and punctuation."""
    text = text.replace("'", rng.choice(("'", "'", "’", "’", "")) if "s'" not in text else "'")
    chance = rng.random()
    if chance < 0.05:
        text = text.upper()
    elif chance < 0.13 and (plain := re.findall(r"\b[a-z]{3,}\b(?!['’])", text)):
        text = re.sub(rf"\b{rng.choice(plain)}\b", lambda match: match[0].upper(), text, count=1)
    elif chance < 0.3:
        text = text.lower()
    elif chance < 0.6:
        text = text[0].upper() + text[1:]
    if rng.random() < 0.2:
        text = text.replace(", ", rng.choice((" ", " ", "... ", " - ")), 1)
    if text[-1] not in "?" and rng.random() < 0.35:
        text = text.rstrip(".") + rng.choice(("!", "!", "!", "!!!", "...", " lol", " lmao"))
    return text


def joined(first: Pair, second: Pair, rng: random.Random) -> Pair:
    """Join two pairs as the clauses of one sentence, so that a model learns to rewrite each apart from the other."""
    link = rng.choice((", but ", ", but ", ", and ", ", and ", ", so ", " because ", ", though ", "; "))
    source, target = (
        before.rstrip(".!?") + link + lowered(after) for before, after in zip(first, second, strict=True)
    )
    return source, target


def lowered(sentence: str) -> str:
    """Lower the first letter of a sentence, unless it opens with I."""
    return sentence if re.match(r"I\b", sentence) else sentence[0].lower() + sentence[1:]


_OPENINGS = ("and", "and", "but", "so", "and so", "and then", "because", "now", "or", "then")
_FILLERS = ("uh", "um", "uh", "you know", "you know", "i mean")
_CONFUSED = (
    "i we you they he she it there that",
    "i'm we're you're they're he's she's it's there's that's",
    "the a my our their this that",
    "in on at for to with of from",
)


def spoken(sentence: str, rng: random.Random) -> Pair:
    """Return a transcript with no capitals or punctuation, with repetitions and restarts and without them."""
    fluent = [*rng.choice(_OPENINGS).split() * (rng.random() < 0.5), *words(sentence)]
    said = list(fluent)
    places = {rng.choice((0, 1, rng.randrange(len(fluent)), rng.randrange(len(fluent)))) for _ in range(3)}
    for at in sorted(
        rng.sample(sorted(places), min(len(places), rng.choice((0, 1, 1, 1, 2, 3)))), reverse=True
    ):
        phrase, chance = fluent[at : at + rng.choice((1, 1, 1, 2, 2, 3, 4))], rng.random()
        others = next((each.split() for each in _CONFUSED if fluent[at] in each.split()), None)
        if chance < 0.12:
            said[at:at] = [rng.choice(_FILLERS)]
        elif chance < 0.4 and others:
            said[at:at] = [rng.choice(others), *phrase[1:2]]
        elif chance < 0.5 and len(phrase) > 1:
            following = fluent[at + len(phrase) - 1]
            said[at:at] = [*phrase[:-1], following[: max(2, len(following) // 2)]]
        else:
            said[at:at] = phrase * rng.choice((1, 1, 1, 1, 1, 2, 3))
    return " ".join(said), " ".join(fluent)


_INSULTS = """idiot moron imbecile cretin dumbass jackass asshole arsehole asshat asswipe dipshit shithead
    dickhead dick prick cunt twat wanker bastard bitch fucker motherfucker fuckwit fuckface douche
    douchebag scumbag loser clown retard libtard snowflake creep freak nutjob halfwit dimwit numbskull
    bootlicker neckbeard incel degenerate sicko psycho weirdo pig parasite cuck simp shill bigot faggot
    pussy slut whore tosser buffoon dunce cocksucker turd"""
_ABUSIVE = """stupid dumb idiotic moronic pathetic retarded braindead brainless ignorant worthless deranged
    delusional whiny clueless spineless shitty crappy dumbass fucking fucking goddamn"""
_INTENSIFIERS = (
    "fucking fucking fucking fuckin fuckin' fking effing f*cking f***ing damn goddamn bloody motherfucking"
)
_INTERJECTIONS = (
    "Holy shit|Holy fuck|Fuck|Shit|Damn|God damn|Wtf|Ffs|Jesus fuck|Fucking hell|Fuck me|Goddammit"
)


def abusive(neutral: str, rng: random.Random) -> str:
    """Add an insult or a swear word to a sentence, in a way that adds nothing else to its meaning."""
    insult = f"{rng.choice(_ABUSIVE.split())} " * (rng.random() < 0.4) + rng.choice(_INSULTS.split())
    body, end = re.fullmatch(r"(?s)(.*?)([.!?]*)", neutral).groups()  # type: ignore[union-attr]
    plural = re.sub(r"(?<=[^aeo])y$", "ie", insult) + ("es" if insult.endswith(("s", "ch")) else "s")
    ways = [
        f"{body}{rng.choice((', you ', ' you ', ', ', ', ', ' '))}{insult}{end}",
        f"{rng.choice(_INTERJECTIONS.split('|'))}{rng.choice((', ', ' '))}{lowered(neutral)}",
    ]
    for pattern, addition in (
        (r"\b(?:the|my|your|this|these|their|his|our) (?=[a-z]{3})", rng.choice(_ABUSIVE.split())),
        (
            r"\b(?:the|your|so|is|are|not|to|just|never|can't|don't) (?=[a-z]{3})",
            rng.choice(_INTENSIFIERS.split()),
        ),
        (
            r"(?i)^(?:what|why|who|how|where) (?=is|are|do|did|would|was)",
            rng.choice(("the fuck", "the hell", "tf")),
        ),
    ):
        if places := [match.end() for match in re.finditer(pattern, neutral)]:
            at = rng.choice(places)
            ways += 2 * [f"{neutral[:at]}{addition} {neutral[at:]}"]
    if re.search(r"\bpeople\b", neutral):
        ways += 8 * [re.sub(r"\bpeople\b", plural, neutral, count=1)]
    if re.search(r"\bperson\b", neutral):
        ways += 8 * [re.sub(r"\bperson\b", insult, neutral, count=1)]
    return rng.choice(ways)


_ELIDED = {
    r"\b[Ii]t is\b": "'tis",
    r"\b[Ii]t was\b": "'twas",
    r"\b[Ii]t will\b": "'twill",
    r"\bover\b": "o'er",
    r"\bnever\b": "ne'er",
    r"\bever\b": "e'er",
    r"\btaken\b": "ta'en",
    r"\bin the\b": "i' the",
    r"\bof the\b": "o' the",
    r"\b(in|for|to) it\b": r"\1't",
    r"\boften\b": "oft",
    r"\bbetween\b": "betwixt",
    r"\b[Pp]erhaps\b": "perchance",
    r"\bYes\b": "Ay",
    r"\bI think\b": "methinks",
    r"\b([a-z]{3,}[lnrsvwy])ed\b": r"\1'd",
    r"\b([Ii]f (?:he|she|it|this|that|there)) is\b": r"\1 be",
    r"\b[Ii]f (?=you|he|it|I|they)\b": "an ",
    r"\bI wish\b": "I would",
    r"\b(I|[Ww]e|[Yy]ou|[Tt]hey) will\b": r"\1 shall",
    r"\b(I|[Ww]e|[Tt]hey) (?=(?:think|love|believe|fear|hope|know|remember|see|feel|hear) )": r"\1 do ",
    r"\b[Ll]et's\b": "let us",
    r"\blikely to\b": "like to",
    r"\b(take|do|see|have|swear|give|bear|make|is|was) it\b": r"\1't",
    r"\bof (?=my|your|his|her|that|this)\b": "o' ",
    r"\bto the\b": "to th'",
    r"\bsoon\b": "anon",
    r"\bbefore (?=I|he|she|we|you|they|it)\b": "ere ",
    r"\bwhile (?=I|he|she|we|you|they|it)\b": "whilst ",
    r"\bimmediately\b": "forthwith",
    r"\bquickly\b": "apace",
    r"\bgladly\b": "fain",
    r"\b[Mm]aybe\b": "haply",
    r"\b[Pp]robably\b": "belike",
    r"\bnothing\b": "naught",
    r"\banything\b": "aught",
    r"\bagain and again\b": "many a time",
    r"\btomorrow\b": "on the morrow",
    r"\b([Cc]ome|came) here\b": r"\1 hither",
    r"\b([Gg]o|went) there\b": r"\1 thither",
    r"\bfrom here\b": "hence",
    r"\bamong\b": "'mongst",
    r"\bagainst\b": "'gainst",
    r"\beven\b": "e'en",
    r"\bwhatever\b": "whate'er",
    r"\bhowever\b": "howe'er",
    r"\bspoke\b": "spake",
    r"\bwritten\b": "writ",
    r"\bforgotten\b": "forgot",
    r"\bmy (?=[aeio])": "mine ",
}
_OATHS = {
    "By my troth": "Honestly",
    "I' faith": "Truly",
    "In faith": "Truly",
    "Faith": "Truly",
    "In sooth": "In truth",
    "Forsooth": "Indeed",
    "Marry": "Indeed",
    "Alack": "Oh no",
    "Alas": "Sadly",
    "Hark": "Listen",
    "Lo": "Look",
    "Nay": "No",
    "Ay": "Yes",
    "O": "Oh",
    "Good morrow": "Good morning",
    "Good den": "Good evening",
    "I warrant": "I am sure",
}


def elided(text: str, rng: random.Random) -> str:
    """Give a text some of the elisions and words of Early Modern English verse."""
    for full, short in _ELIDED.items():
        if rng.random() < 0.5:
            text = re.sub(full, short, text, count=1)
    return re.sub(r"[A-Za-z]", lambda match: match[0].upper(), text, count=1)


def exclaimed(pair: Pair, rng: random.Random) -> Pair:
    """Open an archaic sentence and its modern form with an oath or a greeting."""
    old, modern = rng.choice(list(_OATHS.items()))
    return f"{old}, {lowered(pair[0])}", f"{modern}, {lowered(pair[1])}"


def as_verse(text: str, rng: random.Random) -> str:
    """Capitalise a grammatical word here and there, as where lines of verse have been run together."""
    opening = r"(?<=[a-z,] )(?:and|but|that|which|to|of|with|for|than|as|is|the|in|when|or)\b"
    return re.sub(opening, lambda match: match[0].title() if rng.random() < 0.15 else match[0], text)
