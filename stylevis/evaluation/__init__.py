"""Scoring systems' outputs. It knows no model: `models` hands it outputs."""
