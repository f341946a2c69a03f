"""`stylevis train pgst`: train every part on a dataset's train split, and score the classifier."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stylevis.datasets.dataset import SPLITS, Dataset, Info
from stylevis.errors import StyleVisError
from stylevis.evaluation.classifier_accuracy import SCORED_ROWS, Accuracies, Labelled
from stylevis.language import taggers
from stylevis.models.options import Option
from stylevis.models.pgst.card import PgstCard
from stylevis.models.pgst.recipe import PAPER, ROWS, Recipe
from stylevis.models.training import Training
from stylevis.progress import Progress


class PgstTraining(Training):
    kind = "pgst"
    help = "Train PGST on a dataset with two styles."
    example = "eltec --as novels --rows 100000"
    options = (
        Option("rows", "Rows", f"At most this many training rows. By default {ROWS:,}.", holds=int, least=1),
        Option(
            "epochs",
            "Epochs",
            f"Of the sentence classifier. By default {Recipe.epochs}.",
            holds=int,
            least=1,
            page_default=Recipe.epochs,
        ),
        Option(
            "vectors",
            "A fastText file",
            "A fastText .bin or .vec. By default, trained on the corpus.",
            holds=Path,
            may_be_path=True,
        ),
        Option(
            "subwords",
            "Subwords",
            "Train the vectors with fastText's character n-grams.",
            default=False,
            holds=bool,
            on_page=False,
        ),
        Option(
            "paper_settings",
            "The PGST paper's settings",
            "Every row, 10 epochs, and the paper's vectors and embeddings.",
            default=False,
            holds=bool,
            on_page=False,
        ),
        Option("citation", "Citation", "The data's source, for the card.", on_page=False),
        Option("licence", "Licence", "The data's licence, for the card.", on_page=False),
    )

    @classmethod
    def page_options(cls, dataset: Dataset, others: Sequence[Info]) -> list[Option]:
        available = max(1, dataset.info.splits["train"])
        rows, *rest = cls.options
        return [replace(rows, most=available, page_default=min(ROWS, available)), *rest]

    @property
    def recipe(self) -> Recipe:
        settings = self.settings
        usual = PAPER if settings["paper_settings"] else Recipe()
        return replace(
            usual,
            rows=settings["rows"] or usual.rows,
            epochs=settings["epochs"] or usual.epochs,
            subwords=settings["subwords"] or usual.subwords,
            vectors_file=settings["vectors"] or "",
        )

    def check(self) -> None:
        vectors = self.settings["vectors"]
        if vectors and not Path(vectors).is_file():
            raise StyleVisError(f"There is no file {vectors}. Give --vectors a fastText .bin or .vec file.")
        for split in SPLITS:
            if len(set(Labelled.of(self.dataset, split).sides)) < 2:
                raise StyleVisError(
                    f"The {split} split of {self.dataset.name} lacks one of the two styles, and all three splits "
                    "need both. Add its files again with --resplit, and with more rows if there are few."
                )

    def train(self, progress: Progress) -> None:
        from stylevis.models.pgst import parts

        began = time.monotonic()
        dataset, recipe, fields = self.dataset, self.recipe, self.card_fields()
        language, credit = dataset.info.language, dataset.info.credit
        if not (tagger := taggers.obtain(language, progress=progress)):
            raise StyleVisError(f"PGST needs parts of speech. {taggers.how_to_get(language)}")
        rows = Labelled.of(dataset, "train", recipe.rows)
        dev = Labelled.of(dataset, "dev", SCORED_ROWS)
        trained = parts.train(rows, dev, fields["styles"], tagger, recipe, progress)

        progress("Saving and scoring")
        fields["credit"] = replace(
            credit,
            citation=self.settings["citation"] or credit.citation,
            licence=self.settings["licence"] or credit.licence,
        )
        with self.saving() as folder:
            parts.save(trained, folder)
            saved = parts.load(
                folder, language, fields["styles"]
            )  # the scores are of the weights as users get them
            card = PgstCard(
                **fields,
                recipe=replace(recipe, vectors_file=Path(recipe.vectors_file).name),
                rows=len(rows.texts),
                groups=dataset.select("train")["group"].nunique() if dataset.has_groups else 0,
                classifier=Accuracies.measure(saved.classifier.probabilities, dataset),
                seconds=round(time.monotonic() - began),
            )
            card.write(folder)
