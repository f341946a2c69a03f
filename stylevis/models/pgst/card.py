"""A PGST model's card, and the settings with which it is trained and run."""

from dataclasses import asdict, dataclass
from typing import Any

from stylevis.evaluation.classifier_accuracy import Accuracies
from stylevis.models.store import Card

ROWS = 400_000
STRENGTH = 0.6
CONTENT = ("ADJ", "ADV", "VERB", "NOUN")


@dataclass(frozen=True)
class PgstRecipe:
    """How a model is trained. The defaults take half an hour on a laptop, and `PAPER` is the paper's section 4.1."""

    rows: int | None = ROWS  # at most this many of the train split
    epochs: int = 3
    shared_embedding: bool = True  # one table for the three channels, begun from the word vectors
    dimensions: int = 100  # of the word vectors
    subwords: bool = False  # fastText's character 5-grams, which find neighbours by spelling
    vectors_file: str = ""


PAPER = PgstRecipe(rows=None, epochs=10, shared_embedding=False, dimensions=300, subwords=True)


@dataclass(frozen=True)
class Approach:
    """How a text is transferred. The paper compares approaches that differ in the last two fields."""

    mode: str = "careful"
    strength: float = STRENGTH  # for careful mode
    tags: tuple[str, ...] = CONTENT
    word_classifier: str = "character"  # or "word", for paper mode


GENDERS = {"female", "male", "woman", "man", "women", "men", "feminine", "masculine", "f", "m", "زن", "مرد"}
ENOUGH_ROWS = 20_000


@dataclass(frozen=True)
class PgstCard(Card):
    recipe: PgstRecipe
    rows: int  # that it was trained on
    groups: int  # such as authors, among those rows
    classifier: Accuracies
    seconds: float

    def cautions(self) -> list[str]:
        found = []
        if {style.casefold() for style in self.styles} <= GENDERS:
            found.append(
                f"This model knows only how the wording of the texts labelled {self.styles[0]} and {self.styles[1]} "
                f"tends to differ in one corpus, {self.dataset}. Its scores are no fact about you or anybody else."
            )
        if self.rows < ENOUGH_ROWS:
            found.append(
                f"It was trained on only {self.rows:,} texts, and under {ENOUGH_ROWS:,} its idea of which words are "
                "alike is poor. Expect odd swaps, or none."
            )
        return found

    def accuracy(self) -> str:
        usual, unseen = self.classifier.usual, self.classifier.unseen_groups
        if unseen is None:
            return f"Its classifier is right on {usual:.1%} of held-out texts; chance is 50%."
        authors = self.classifier.whole_groups
        by_author = (
            f" From all of such an author's texts, it is right on {authors:.0%} of authors."
            if authors
            else ""
        )
        return (
            f"Its classifier is right on {usual:.1%} of new texts by the {self.groups} authors that it was trained "
            f"on, and on {unseen:.1%} by authors that it has not seen; chance is 50%.{by_author}"
        )

    def readme(self) -> str:
        recipe = self.recipe
        vectors = f"from {recipe.vectors_file}" if recipe.vectors_file else "trained on those texts"
        return (
            f"{self.name}: between {self.styles[0]} and {self.styles[1]}\n\n"
            f"A PGST model, trained for {recipe.epochs} epoch(s) on {self.rows:,} texts of {self.dataset}, with "
            f"word vectors {vectors}. It holds weights, words and counts of repeated n-grams.\n"
            f"{self.data_line}\n"
            f"{self.accuracy()}\n"
        ) + "".join(f"{caution}\n" for caution in self.cautions())

    def to_dict(self) -> dict[str, Any]:
        unseen = self.classifier.unseen_groups
        scores = {
            "accuracy": self.classifier.usual.value,
            "accuracy_unseen_groups": unseen.value if unseen else None,
            "accuracy_by_group": self.classifier.whole_groups.value if self.classifier.whole_groups else None,
        }
        return {"model": self.name, "classifier": scores, "settings": asdict(self.recipe), "rows": self.rows}
