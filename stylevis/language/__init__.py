"""Text in, tokens or annotations out."""
