"""Models that rewrite a text in another style, and their scores."""
