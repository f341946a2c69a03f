"""The analyses of a dataset. Each computes a result, or reads it from the cache."""
