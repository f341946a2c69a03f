"""What the usual names of columns and files tell of their roles."""

import re
from collections.abc import Collection

from stylevis.datasets.splits import SPLIT_NAMES

SOURCE = {"source", "src", "input", "original", "orig", "before", "from"}
TARGET = {"target", "tgt", "trg", "output", "rewrite", "rewritten", "after", "to", "paraphrase"}
# What a system's outputs are called, beside their sources and references.
OUTPUT = {"output", "outputs", "prediction", "predictions", "predict", "predicted", "pred", "preds", "system"}
OUTPUT |= {"hyp", "hypo", "hypothesis", "generated", "generation", "rewrite", "rewritten"}
OUTPUT |= {"response", "completion", "content", "answer"}
REFERENCE = {"ref", "refs", "reference", "references"}
TEXT = {"text", "sentence", "sent", "utterance", "content", "review", "tweet", "body", "texts", "sentences"}
LABEL = {"label", "style", "class", "category", "gender", "sex", "sentiment", "polarity"}
GROUP = {"group", "author", "speaker", "user", "writer", "poet"}
SPLIT = {"split", "set", "partition", "subset", "fold"}
_IDENTIFIER = {"id", "idx", "index", "uid", "uuid", "no", "nr", "unnamed"}
NOT_TEXT = _IDENTIFIER | {"url", "date", "time", "timestamp", "score"}
REMARK = {"note", "notes", "comment", "comments", "remark", "remarks"}
# Styles that the field nearly always transfers in this direction. They order files, which have no order.
USUAL_PAIRS = [
    ("informal", "formal"),
    ("toxic", "neutral"),
    ("biased", "neutral"),
    ("disfluent", "fluent"),
    ("complex", "simple"),
    ("comp", "simp"),
    ("archaic", "modern"),
]
# These name a side only where they are the whole name, since any phrase may hold one.
_PREPOSITIONS = {"from", "to", "before", "after"}
KNOWN = (
    set().union(SOURCE, TARGET, REFERENCE, TEXT, LABEL, GROUP, {"split", "id"}, *USUAL_PAIRS) - _PREPOSITIONS
)
HEADING_WORDS = (
    KNOWN | REMARK | {"version", "form", "english", "column", "name", "number", "type", "date", "score"}
)


def words(name: str) -> list[str]:
    """`targetText_2` gives target, text, 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def denotes(name: str, role: set[str]) -> bool:
    """Say whether a name is one of the role's words, give or take a number, a parent's name or `_text`."""
    parts = [part for part in name.split(".") if not part.isdigit()]
    if not parts:
        return False
    core = {word for word in words(parts[-1]) if not word.isdigit()}
    return bool(core & role) and core <= role | TEXT | {"name", "id"}


def mentions(name: str, role: set[str]) -> bool:
    """Say whether one of the role's words stands anywhere in a name."""
    return bool(set(words(name)) & (role - _PREPOSITIONS))


def only(candidates: list[str]) -> str | None:
    """Return the one candidate, or None if there is none or there are several."""
    return candidates[0] if len(candidates) == 1 else None


def usual_pair(styles: Collection[str]) -> tuple[str, str] | None:
    return next((pair for pair in USUAL_PAIRS if set(pair) == set(styles)), None)


def split_of(file: str) -> str | None:
    """Return the split that a file's name, or else its folder's, gives."""
    return next((SPLIT_NAMES[word] for word in reversed(words(file)) if word in SPLIT_NAMES), None)


def split_order(split: str | None) -> int:
    return [None, "train", "dev", "test"].index(split)


def in_natural_order(file: str) -> str:
    """Return a key that sorts ref2 before ref10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), file)


def distinctive(paths: list[str]) -> list[str]:
    """Return what is left of each path without its split, and without what all the paths share."""
    cut = re.compile(rf"[\W_]+|(?:{'|'.join(SPLIT_NAMES)})(?=\d)")
    ignored = {"", "txt", "csv", "tsv", *SPLIT_NAMES}
    parts = [[part for part in cut.split(path.casefold()) if part not in ignored] for path in paths]
    shared = set.intersection(*map(set, parts))
    return [".".join(part for part in own if part not in shared) for own in parts]


def stem(name: str) -> str:
    """Return the name without a closing number, so that `neutral1` and `neutral2` are one family."""
    return re.sub(r"[\s._-]*\d+$", "", name).strip().casefold()
