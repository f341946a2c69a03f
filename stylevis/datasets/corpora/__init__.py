"""Readers for the corpora of the catalogue: their files in, raw rows out."""
