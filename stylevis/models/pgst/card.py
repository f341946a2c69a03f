"""A PGST model's card."""

from dataclasses import asdict, dataclass
from typing import Any

from stylevis.evaluation.classifier_accuracy import Accuracies
from stylevis.models.card import Card
from stylevis.models.pgst.recipe import Recipe


@dataclass(frozen=True)
class PgstCard(Card):
    recipe: Recipe
    rows: int  # that it was trained on
    groups: int  # such as authors, among those rows
    classifier: Accuracies
    seconds: float

    def caution(self) -> str:
        return (
            f"This model knows only how the wording of the texts labelled {self.styles[0]} and {self.styles[1]} "
            f"tends to differ in one corpus, {self.dataset}. Its scores are no fact about you or anybody else."
        )

    def accuracy(self) -> str:
        usual, unseen = self.classifier.usual, self.classifier.unseen_groups
        if unseen is None:
            return f"Its classifier is right on {usual:.1%} of held-out texts; chance is 50%."
        return (
            f"Its classifier is right on {usual:.1%} of new texts by the {self.groups} authors that it was trained "
            f"on, and on {unseen:.1%} by authors that it has not seen; chance is 50%."
        )

    def readme(self) -> str:
        recipe = self.recipe
        vectors = f"from {recipe.vectors_file}" if recipe.vectors_file else "trained on those texts"
        return (
            f"{self.name}: between {self.styles[0]} and {self.styles[1]}\n\n"
            f"A PGST model, trained for {recipe.epochs} epoch(s) on {self.rows:,} texts of {self.dataset}, with "
            f"word vectors {vectors}. It holds weights, words and counts of repeated n-grams.\n"
            f"{self.data_line}\n"
            f"{self.accuracy()}\n{self.caution()}\n"
        )

    def to_dict(self) -> dict[str, Any]:
        unseen = self.classifier.unseen_groups
        scores = {
            "accuracy": self.classifier.usual.value,
            "accuracy_unseen_groups": unseen.value if unseen else None,
        }
        return {"model": self.name, "classifier": scores, "settings": asdict(self.recipe), "rows": self.rows}
