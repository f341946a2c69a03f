"""What the usual names of columns and files tell of their roles."""

import re

SOURCE = {"source", "src", "input", "original", "orig", "before", "from"}
TARGET = {"target", "tgt", "trg", "output", "rewrite", "rewritten", "after", "to", "paraphrase"}
REFERENCE = {"ref", "refs", "reference", "references"}
TEXT = {"text", "sentence", "sent", "utterance", "content", "review", "tweet", "body"}
LABEL = {"label", "style", "class", "category", "gender", "sex", "sentiment", "polarity"}
GROUP = {"group", "author", "speaker", "user", "writer", "poet"}
SPLIT = {"split", "set", "partition", "subset", "fold"}
NOT_TEXT = {
    "id",
    "idx",
    "index",
    "uid",
    "uuid",
    "no",
    "nr",
    "unnamed",
    "url",
    "date",
    "time",
    "timestamp",
    "score",
}
REMARK = {"note", "notes", "comment", "comments", "remark", "remarks"}
# Styles that the field nearly always transfers in this direction. They order files, which have no order.
USUAL_PAIRS = [
    ("informal", "formal"),
    ("toxic", "neutral"),
    ("biased", "neutral"),
    ("disfluent", "fluent"),
    ("complex", "simple"),
    ("archaic", "modern"),
]
KNOWN = (
    SOURCE - {"from", "before"}
    | TARGET - {"to", "after"}
    | REFERENCE
    | TEXT
    | LABEL
    | GROUP
    | {"split", "id"}
)
KNOWN |= {style for pair in USUAL_PAIRS for style in pair}
HEADING_WORDS = (
    KNOWN | REMARK | {"version", "form", "english", "column", "name", "number", "type", "date", "score"}
)


def words(name: str) -> list[str]:
    """`targetText_2` gives target, text, 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def tells(name: str, role: set[str]) -> bool:
    """Whether a name is one of the role's words, give or take a number, a parent's name or `_text`."""
    last = [part for part in name.split(".") if not part.isdigit()][-1:]
    core = {word for word in words("".join(last)) if not word.isdigit()}
    return bool(core & role) and core <= role | TEXT | {"name", "id"}


def stem(name: str) -> str:
    """The name without a closing number, so that `neutral1` and `neutral2` are one family."""
    return re.sub(r"[\s._-]*\d+$", "", name).strip().casefold()
