"""The usual names of fields and files, and the roles that they stand for. A new name is one word in `ROLES`."""

import re
from collections.abc import Iterable
from functools import cache

ROLES = {
    "source": "source src input original orig before from",
    "target": "target tgt trg output rewrite rewritten after to paraphrase",
    "reference": "ref refs reference references",
    "text": "text texts sentence sentences sent utterance content review tweet body",
    "label": "label style class category gender sex sentiment polarity",
    "group": "group author speaker user writer poet",
    "split": "split set partition subset fold",
    "prompt": "prompt instruction human",  # a source, but only beside a target or a completion
    "completion": "completion response answer assistant",  # a target, but only beside a source or a prompt
    "language": "lang language locale lng",
    "id": "id idx index uid uuid",
    "metadata": "no nr unnamed url date time timestamp score",
    "comment": "note notes comment comments remark remarks",
    "heading": "version form english column name number type date score",  # no role, but no data either
    # The splits:
    "train": "train training trn",
    "dev": "dev devel development val valid validation tune",
    "test": "test testing tst eval",
    # Only in a file of a system's outputs:
    "output": "output outputs prediction predictions predict predicted pred preds system hyp hypo hypothesis "
    "generated generation rewrite rewritten response completion content answer",
    "input": "prompt instruction target gold",  # given to a system or a metric, so not its outputs
    "gold": "gold label",
    "system": "system model name",  # if it is the same in every row, it is the system's name or prompt
    "key": "row key",
    "status": "at label tokens reason status error",
}
# The field nearly always transfers these styles in this direction, so they order the files of a folder.
STYLE_PAIRS = [
    ("informal", "formal"),
    ("toxic", "neutral"),
    ("biased", "neutral"),
    ("disfluent", "fluent"),
    ("complex", "simple"),
    ("comp", "simp"),
    ("archaic", "modern"),
]
# These name a side only where they are the whole name, since any phrase may contain one.
_PREPOSITIONS = {"from", "to", "before", "after"}


@cache
def vocabulary(*roles: str) -> frozenset[str]:
    return frozenset(word for role in roles for word in ROLES[role].split())


SPLIT_NAMES = {word: split for split in ("train", "dev", "test") for word in ROLES[split].split()}
# These words mark a row as a header.
HEADINGS = vocabulary("source", "target", "reference", "text", "label", "group") - _PREPOSITIONS
HEADINGS = HEADINGS.union({"split", "id"}, *STYLE_PAIRS)


def words(name: str) -> list[str]:
    """Split a name into words: `targetText_2` gives target, text and 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def field_words(name: str) -> set[str]:
    """Return the words of a field's name, without numbers and without the fields that it is nested in."""
    parts = [part for part in name.split(".") if not part.isdigit()]
    return {word for word in words(parts[-1]) if not word.isdigit()} if parts else set()


def _consists_of(name: str, known: frozenset[str]) -> bool:
    found = field_words(name)
    return bool(found & known) and found <= known | vocabulary("text") | {"name", "id"}


def denotes(name: str, *roles: str) -> bool:
    """Say whether the whole name stands for one of the roles, as `src`, `pair.source` and `source_text` do."""
    return _consists_of(name, vocabulary(*roles))


def mentions(name: str, *roles: str) -> bool:
    """Say whether a word for one of the roles occurs anywhere in the name."""
    return bool(set(words(name)) & (vocabulary(*roles) - _PREPOSITIONS))


def is_heading(name: str, *more_roles: str) -> bool:
    return _consists_of(name, HEADINGS | vocabulary(*more_roles))


def select(candidates: Iterable[str], *roles: str) -> list[str]:
    """Return the candidates that denote one of the roles."""
    return [name for name in candidates if denotes(name, *roles)]


def only(candidates: list[str]) -> str | None:
    """Return the one candidate, or None if there is none or there are several."""
    return candidates[0] if len(candidates) == 1 else None


def stem(name: str) -> str:
    """Return the name without a final number, so that `neutral1` and `neutral2` have the same stem."""
    return re.sub(r"[\s._-]*\d+$", "", name).strip().casefold()


def split_of(file: str) -> str | None:
    """Return the split that a file's name, or else its folder's, gives."""
    return next((SPLIT_NAMES[word] for word in reversed(words(file)) if word in SPLIT_NAMES), None)


def split_order(split: str | None) -> int:
    return [None, "train", "dev", "test"].index(split)


def distinctive(paths: Iterable[object]) -> list[str]:
    """Return what is left of each path without its split, and without what all the paths share."""
    boundary = re.compile(rf"[\W_]+|(?:{'|'.join(SPLIT_NAMES)})(?=\d)")
    ignored = {"", "txt", "csv", "tsv", *SPLIT_NAMES}
    split_paths = [boundary.split(str(path).casefold()) for path in paths]
    ignored |= set.intersection(*map(set, split_paths))
    return [".".join(part for part in parts if part not in ignored) for parts in split_paths]
