"""Workflows that train and score transfer models."""
