"""A feature group of one letter."""

from stylevis.analysis.features.base import FeatureGroup

LETTERS = FeatureGroup(
    "Let", "Letters", "How often a text has a v.", lambda text: {"vees": text.typed.count("v")}, {"vees": ()}
)
