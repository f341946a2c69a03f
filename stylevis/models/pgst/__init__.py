"""PGST: style transfer between two labels, by swapping single words."""
