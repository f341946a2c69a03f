"""The feature groups of the datasets paper's Table 4, which lie in `groups/`."""

from stylevis import registry
from stylevis.analysis.features.base import MISSING, FeatureGroup, Resource, Text, Values, missing_resources
from stylevis.analysis.features.groups.lexical import BOW
from stylevis.analysis.features.groups.parts_of_speech import TAG_NAMES
from stylevis.language.taggers import Parse

__all__ = [
    "FULL",
    "GROUPS",
    "NAMED",
    "NAMES",
    "NO_PARSE",
    "SUMMARIES",
    "TITLES",
    "features_of",
    "label",
    "missing",
    "missing_notes",
    "missing_resources",
]

GROUPS = registry.instances(f"{__name__}.groups", FeatureGroup, "name")
FULL = "FF"
NAMES = (FULL, *GROUPS)
TITLES = {FULL: "All features"} | {name: group.title for name, group in GROUPS.items()}
NAMED = {name: f"{title} ({name})" for name, title in TITLES.items()}  # with the paper's code second
SUMMARIES = {FULL: "Every group together."} | {name: group.summary for name, group in GROUPS.items()}
NO_PARSE = Parse([], [], [], [], [])


def features_of(typed: str, language: str, parse: Parse, lacking: dict[Resource, str]) -> dict[str, Values]:
    """Return every feature of one text, by group. What cannot be computed is NaN."""
    text = Text(typed, language, parse, lacking)
    values = {name: dict.fromkeys(group.features, MISSING) for name, group in GROUPS.items()}
    for name, group in GROUPS.items():
        if all(map(text.has, group.needs)):
            values[name] |= group.compute(text)
    return values


def label(group: str, name: str) -> str:
    """Return a feature's display name."""
    if group == BOW.name:
        return f"“{name}”"
    if not GROUPS[group].counts:
        return GROUPS[group].labels.get(name, name.replace("_", " "))
    if name in TAG_NAMES and not name[0].isalpha():  # the tagger's spelling of a punctuation mark
        return TAG_NAMES[name]
    return f"{TAG_NAMES.get(name, 'tag')} ({name})"


def missing_notes(reasons: dict[str, str]) -> list[str]:
    """Return the result of `missing` as a sentence for each reason."""
    labels = NAMED | {name: label(group.name, name) for group in GROUPS.values() for name in group.features}
    names = {
        reason: ", ".join(labels[name] for name in reasons if reasons[name] == reason)
        for reason in reasons.values()
    }
    return [f"Missing {features}: {reason}" for reason, features in names.items()]


def missing(lacking: dict[Resource, str]) -> dict[str, str]:
    """Return each group or feature that cannot be computed, with the reason."""
    return {name: reason for group in GROUPS.values() for name, reason in group.missing(lacking).items()}
