"""How a PGST model is trained: by default within a laptop's half hour, or as in the paper's section 4.1."""

from dataclasses import dataclass

ROWS = 400_000


@dataclass(frozen=True)
class PgstRecipe:
    rows: int | None = ROWS  # at most this many of the train split
    epochs: int = 3
    shared_embedding: bool = True  # one table for the three channels, begun from the word vectors
    dimensions: int = 100  # of the word vectors
    subwords: bool = False  # fastText's character 5-grams, which find neighbours by spelling
    vectors_file: str = ""


PAPER = PgstRecipe(rows=None, epochs=10, shared_embedding=False, dimensions=300, subwords=True)
