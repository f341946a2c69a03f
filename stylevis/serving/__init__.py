"""Serving transfers to many people at once. One thread owns each loaded model."""
