"""The feature groups. A new one is a `FeatureGroup` in a file of this folder."""
