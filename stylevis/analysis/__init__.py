"""Workflows: each computes a result for a dataset, or reads it from the cache."""
