"""`stylevis train pgst`: train every part on a dataset's train split, and score the classifier."""

import time
from dataclasses import replace
from pathlib import Path

from stylevis import progress
from stylevis.datasets.dataset import SPLITS
from stylevis.errors import StyleVisError
from stylevis.evaluation.classifier_accuracy import SCORED_ROWS, Accuracies, Labelled
from stylevis.language import taggers
from stylevis.models.base import Training
from stylevis.models.pgst.card import PgstCard
from stylevis.models.pgst.recipe import PAPER, ROWS, PgstRecipe
from stylevis.options import Options, option


class PgstTrainingOptions(Options):
    rows: int | None = option(None, "Rows", f"At most this many training rows. By default {ROWS:,}.", ge=1)
    epochs: int | None = option(
        None,
        "Epochs",
        f"The classifier's epochs. By default {PgstRecipe.epochs}.",
        ge=1,
        start=PgstRecipe.epochs,
    )
    vectors: Path | None = option(
        None,
        "A fastText file",
        "A fastText .bin or .vec. By default, trained on the corpus.",
        may_be_path=True,
    )
    subwords: bool = option(False, "Subwords", "Train the vectors with character n-grams.", on_page=False)
    paper_settings: bool = option(
        False,
        "As published",
        "Use every row, 10 epochs, and the paper's vectors and embeddings.",
        on_page=False,
    )
    citation: str | None = option(None, "Citation", "The data's source, for the card.", on_page=False)
    licence: str | None = option(None, "Licence", "The data's licence, for the card.", on_page=False)


class PgstTraining(Training):
    kind = "pgst"
    help = "Train PGST on a dataset with two styles."
    example = "eltec --as novels --rows 100000"
    options = PgstTrainingOptions

    @property
    def recipe(self) -> PgstRecipe:
        settings = self.settings
        usual = PAPER if settings["paper_settings"] else PgstRecipe()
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

    def train(self) -> None:
        from stylevis.models.pgst import parts

        began = time.monotonic()
        dataset, recipe, fields = self.dataset, self.recipe, self.card_fields()
        language, credit = dataset.info.language, dataset.info.credit
        if not (tagger := taggers.obtain(language)):
            raise StyleVisError(f"PGST needs parts of speech. {taggers.how_to_get(language)}")
        rows = Labelled.of(dataset, "train", recipe.rows)
        dev = Labelled.of(dataset, "dev", SCORED_ROWS)
        trained = parts.train(rows, dev, fields["styles"], tagger, recipe)

        progress.report("Saving and scoring")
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
